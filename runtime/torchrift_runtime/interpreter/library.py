"""CUDA's libdevice, which the interpreter lacks, by PyTorch's functions of those names."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

tl: Any = importlib.import_module("triton.language")
interpreter: Any = importlib.import_module("triton.runtime.interpreter")

SAME_NAME = (
    "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh erf erfc erfinv exp exp2 expm1 "
    "floor fmod hypot isinf isnan lgamma log log10 log1p log2 nextafter pow rsqrt signbit sin sinh "
    "sqrt tan tanh trunc"
)
FUNCTIONS: dict[str, Callable[..., torch.Tensor]] = {
    **{name: getattr(torch, name) for name in SAME_NAME.split()},
    "cyl_bessel_i0": torch.special.i0,
    "cyl_bessel_i1": torch.special.i1,
    "erfcx": torch.special.erfcx,
    "fast_tanhf": torch.tanh,
    "finitef": torch.isfinite,
    "fma": lambda a, b, c: (a.double() * b.double() + c.double()).to(a.dtype),
    "ilogb": lambda x: torch.frexp(x)[1] - 1,
    "isfinited": torch.isfinite,
    "j0": torch.special.bessel_j0,
    "j1": torch.special.bessel_j1,
    "ldexp": lambda x, n: (x.double() * torch.exp2(n.double())).to(x.dtype),
    "llrint": lambda x: x.round().long(),
    "mul_rn": torch.mul,
    "nearbyint": torch.round,
    "y0": torch.special.bessel_y0,
    "y1": torch.special.bessel_y1,
}
RESULT_TYPES = {"bool": tl.int1}
# The most elements that one turn of a vectorized loop takes.
WIDEST_STEP = 64


def _in_whole_vectors(function: Callable[..., torch.Tensor], arrays: list[Any]) -> Any:
    """PyTorch rounds a loop's tail otherwise, which would make a result depend on the block."""
    arrays = list(np.broadcast_arrays(*arrays))
    size = arrays[0].size
    padded = (torch.from_numpy(np.resize(array, size + -size % WIDEST_STEP)) for array in arrays)
    return function(*padded).numpy()[:size].reshape(arrays[0].shape)


def _interpreted(function: Callable[..., torch.Tensor]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        blocks = [interpreter.interpreter_semantic.to_tensor(value) for value in arguments]
        if any(block.dtype.is_bf16() or block.dtype.is_fp8() for block in blocks):
            raise TypeError("libdevice takes no such type")
        result = _in_whole_vectors(function, [block.handle.data for block in blocks])
        dtype = RESULT_TYPES.get(result.dtype.name) or getattr(tl, result.dtype.name)
        is_block = any(block.type.is_block() for block in blocks)
        kind = tl.block_type(dtype, list(result.shape)) if is_block else dtype
        return tl.tensor(interpreter.TensorHandle(result, dtype), kind)

    return call


def install() -> None:
    helpers: Any = importlib.import_module("torch._inductor.runtime.triton_helpers")
    for name, function in FUNCTIONS.items():
        setattr(helpers.libdevice, name, _interpreted(function))
