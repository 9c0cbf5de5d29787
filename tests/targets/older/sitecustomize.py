"""With this folder on PYTHONPATH, PyTorch lacks what older ones lack, whatever its version says."""

import torch._inductor.config
import torch.export


def aoti_compile_and_package(exported_program, args, kwargs=None, *, inductor_configs=None):
    raise AssertionError("never called with these arguments")


torch._inductor.aoti_compile_and_package = aoti_compile_and_package
del torch.export.Dim.AUTO
del torch.nn.Module.compile
