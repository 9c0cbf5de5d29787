"""Facts about the PyTorch under test."""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
import inspect
import os
import pkgutil
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch

from . import habits
from .frames import Message
from .modules import coverage

_INDUCTOR_SETTINGS = (
    "aggressive_fusion",
    "combo_kernels",
    "constant_and_index_propagation",
    "conv_1x1_as_mm",
    "cpp.enable_loop_tail_vec",
    "cpp.enable_tiling_heuristics",
    "cpp.fallback_scatter_reduce_sum",
    "cpp.max_horizontal_fusion_size",
    "cpp.simdlen",
    "cpp.threads",
    "cpp_wrapper",
    "emulate_precision_casts",
    "enable_auto_functionalized_v2",
    "force_layout_optimization",
    "freezing",
    "joint_graph_constant_folding",
    "loop_ordering_after_fusion",
    "max_autotune",
    "max_autotune_gemm_backends",
    "max_fusion_size",
    "memory_planning",
    "pattern_matcher",
    "permute_fusion",
    "post_grad_fusion_options",
    "pre_grad_fusion_options",
    "realize_opcount_threshold",
    "triton.cudagraphs",
    "triton.force_cooperative_reductions",
    "triton.persistent_reductions",
    "triton.prefer_nd_tiling",
    "triton.use_block_ptr",
    "unroll_reductions_threshold",
)
# What routes/ spells that an older PyTorch may lack: a name, or a call that it must accept.
CAPABILITIES = (
    "torch._dynamo.mark_dynamic",
    "torch._dynamo.decorators.mark_unbacked",
    "torch._dynamo.compiled_autograd._enable",
    "torch._dynamo.config.capture_dynamic_output_shape_ops",
    "torch._dynamo.config.specialize_float",
    "torch._dynamo.config.automatic_dynamic_shapes",
    "torch._dynamo.config.nested_graph_breaks",
    "torch._dynamo.config.trace_autograd_ops",
    "torch._dynamo.eval_frame._get_or_add_example_inputs",
    "torch._functorch.config.activation_memory_budget",
    "torch._functorch.config.view_replay_for_aliased_outputs",
    "torch._functorch.config.cse",
    "torch._inductor.cpp_builder.run_compile_cmd",
    "torch._C._dynamo.guards._empty_strided_cpu",
    "torch.nn.Module.compile",
    "torch.export.export(model, args, strict=...)",
    "torch.export.Dim.AUTO",
    "torch.export.draft_export",
    "torch._inductor.aoti_compile_and_package(program, inductor_configs=...)",
    *(f"torch._inductor.config.{setting}" for setting in _INDUCTOR_SETTINGS),
)
PASSES = {
    "move_reshape_out_of_split_stack_pass": "split_cat.py",
    "move_view_after_cat_aten_pass": "split_cat.py",
    "batch_clamp": "group_batch_fusion.py",
}
PACKAGES = ("numpy", "onnx and onnxscript and onnxruntime", "triton")


@functools.cache
def _probe(capability: str) -> bool:
    name, _, arguments = capability.rstrip(")").partition("(")
    try:
        found = pkgutil.resolve_name(name)
        if arguments:
            words = arguments.split(", ")
            keywords = {word.partition("=")[0]: ... for word in words if "=" in word}
            inspect.signature(found).bind(*(word for word in words if "=" not in word), **keywords)
    except (ImportError, AttributeError, TypeError):
        return False
    return True


def _has_pass(name: str) -> bool:
    """By its source, since importing it would load all of Inductor."""
    source = Path(torch.__file__).with_name("_inductor") / "fx_passes" / PASSES[name]
    return source.is_file() and name.encode() in source.read_bytes()


@functools.cache
def capabilities() -> dict[str, bool]:
    probed = {capability: _probe(capability) for capability in CAPABILITIES}
    probed |= {name: _has_pass(name) for name in PASSES}
    return probed | {packages: has(packages) for packages in PACKAGES}


def _compiler() -> str:
    command = os.environ.get("CXX", "g++")
    try:
        result = subprocess.run([command, "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return result.stdout.partition("\n")[0]


def _pyro_version() -> str:
    try:
        return importlib.metadata.version("pyro-ppl")
    except importlib.metadata.PackageNotFoundError:
        return ""


def _gpu() -> str:
    """Empty without one."""
    if not torch.cuda.is_available():
        return ""
    triton = importlib.import_module("triton").__version__ if has_module("triton") else "missing"
    return f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, Triton {triton}"


def compile_in_one_thread() -> None:
    """A fork would wait forever for Inductor's pool. PyTorch 2.0 reads no variable for this."""
    config: Any = importlib.import_module("torch._inductor.config")
    config.compile_threads = 1


def divide_as_eager() -> None:
    """Triton's own division is off by two ulps. This holds for the children started from now on."""
    os.environ["TORCHINDUCTOR_EMULATE_DIVISION_ROUNDING"] = "1"


def choose_gpu(job: int) -> None:
    """Jobs take the visible GPUs in turn. This holds for the children started from now on."""
    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count))))
    os.environ["CUDA_VISIBLE_DEVICES"] = visible.split(",")[job % count]


def describe(with_gpu: bool = False) -> Message:
    if with_gpu and not _gpu():
        cause = "its driver finds none" if torch.version.cuda else "it is built without CUDA"
        return {"error": f"PyTorch {torch.__version__} has no GPU: {cause}"}
    return {
        "python_version": platform.python_version(),
        "torch_version": str(torch.__version__),
        "pyro_version": _pyro_version(),
        "compiler": f"{_compiler()}; {_gpu()}" if with_gpu else _compiler(),
        "has_line_coverage": coverage.has_line_coverage,
        "capabilities": capabilities(),
        "switches": habits.switches(),
    }


def has(need: str) -> bool:
    """A capability, module, overload or version such as `Python 3.10`, or several with ` and `."""
    if " and " in need:
        return all(map(has, need.split(" and ")))
    if need.startswith("Python 3."):
        return sys.version_info >= (3, int(need.removeprefix("Python 3.")))
    if need.startswith("torch.ops.aten."):
        name, _, overload = need.removeprefix("torch.ops.aten.").partition(".")
        return hasattr(getattr(torch.ops.aten, name, None), overload)
    return _probe(need) if need.startswith("torch.") else has_module(need)


def has_module(name: str) -> bool:
    try:
        return importlib.util.find_spec(name) is not None
    except ImportError:  # of a package on the way to it
        return False


def compiler_operators() -> list[str]:
    """Public ATen names that Inductor lowers or decomposes, an in-place form as its plain one."""
    from torch._inductor.decomposition import decompositions
    from torch._inductor.lowering import lowerings

    paths = (str(op).split(".") for op in [*lowerings, *decompositions])
    names = {path[1] for path in paths if len(path) > 1 and path[0] == "aten"}
    return sorted({name.rstrip("_") for name in names if not name.startswith("_")})
