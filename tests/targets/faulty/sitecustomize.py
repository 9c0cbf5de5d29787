"""With this folder on PYTHONPATH, the route `aot` is Dynamo plus the fault that FAULT names."""

import os
import signal

import torch

real_compile = torch.compile


def faulty_backend(graph, _):
    class Faulty(torch.fx.Interpreter):
        def run_node(self, node):
            result = super().run_node(node)
            if node.op != "call_method" or node.target not in ("clone", "reshape", "permute"):
                return result
            if os.environ["FAULT"] == "crash":
                os.kill(os.getpid(), signal.SIGSEGV)
            return result + 1 if node.target == "clone" and result.is_floating_point() else result

    return Faulty(graph).run


def faulty_compile(function=None, backend="inductor", **options):
    return real_compile(
        function, backend=faulty_backend if backend == "aot_eager" else backend, **options
    )


torch.compile = faulty_compile
