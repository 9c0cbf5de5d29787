"""Has Inductor take for the CPU the choices that it takes for a GPU."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from typing import Any

# As an A100's, since reductions and scans are split by these.
GPU = {
    "multi_processor_count": 108,
    "cc": 80,
    "major": 8,
    "regs_per_multiprocessor": 65536,
    "max_threads_per_multi_processor": 2048,
    "warp_size": 32,
}
# These go another way when a device's type is "cpu".
ASK_FOR_THE_CPU = (
    "torch._inductor.lowering:cat",
    "torch._inductor.lowering:div_prim",
    "torch._inductor.lowering:use_two_step_variance",
    "torch._inductor.choices:InductorChoices.should_use_cooperative_reduction",
)

simd: Any = importlib.import_module("torch._inductor.codegen.simd")
_fits_32_bits = simd.SIMDScheduling.can_use_32bit_indexing


def _never_meet_the_cpu(name: str) -> None:
    function = inspect.unwrap(pkgutil.resolve_name(name))
    constants = tuple("no device" if c == "cpu" else c for c in function.__code__.co_consts)
    function.__code__ = function.__code__.replace(co_consts=constants)


def index_with_64_bits(is_on: bool) -> None:
    """As for tensors of more than 2**31 elements."""
    fits = (lambda *_: False) if is_on else _fits_32_bits
    simd.SIMDScheduling.can_use_32bit_indexing = staticmethod(fits)


def install() -> None:
    # Also for what a program compiles by itself: the C++ back end cannot take these choices.
    config: Any = importlib.import_module("torch._inductor.config")
    config.cpu_backend = "triton"
    hints: Any = importlib.import_module("torch._inductor.runtime.hints")
    properties = hints.DeviceProperties
    properties.create = lambda device: properties(type=device.type, index=device.index, **GPU)
    scheduler: Any = importlib.import_module("torch._inductor.scheduler")
    scheduler.has_triton = lambda: True
    scheduler.BaseSchedulerNode.is_cpu = lambda _: False
    utilities: Any = importlib.import_module("torch.utils._triton")
    utilities.triton_hash_with_backend = lambda: "interpreter"
    for name in ASK_FOR_THE_CPU:
        _never_meet_the_cpu(name)
