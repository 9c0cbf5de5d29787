"""Triton's interpreter, switched on for good, with the arithmetic of a GPU where it differs."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import threading
from typing import Any

import numpy as np
import torch

from ..checked_kernels import KernelFault
from . import library
from .library import interpreter, tl
from .memory import Array, Memory

Handle = interpreter.TensorHandle
# NumPy has none of these, so the interpreter holds their bits.
AS_BITS = {
    tl.bfloat16: (torch.bfloat16, torch.uint16),
    tl.float8e4nv: (torch.float8_e4m3fn, torch.uint8),
    tl.float8e5: (torch.float8_e5m2, torch.uint8),
}
ATOMICS = {
    "ADD": np.add,
    "FADD": np.add,
    "MAX": np.maximum,
    "UMAX": np.maximum,
    "MIN": np.minimum,
    "UMIN": np.minimum,
    "AND": np.bitwise_and,
    "OR": np.bitwise_or,
    "XOR": np.bitwise_xor,
    "XCHG": None,
}


class Place(threading.local):
    """Where the running program of a launch stands."""

    memory: Memory
    index: tuple[int, ...]
    grid: tuple[int, ...]
    barrier: threading.Barrier
    # Of the load in hand. Triton tests its truth, and so drops a block of one zero.
    has_other = False


place = Place()


def _numbers(handle: Any) -> Array:
    if handle.dtype.scalar not in AS_BITS:
        return handle.data
    return (
        torch.from_numpy(np.array(handle.data))
        .view(AS_BITS[handle.dtype.scalar][0])
        .float()
        .numpy()
    )


def handle_of(numbers: Array, dtype: Any) -> Any:
    if dtype not in AS_BITS:
        return Handle(numbers.astype(interpreter._get_np_dtype(dtype)), dtype)
    real, bits = AS_BITS[dtype]
    return Handle(torch.from_numpy(np.array(numbers)).to(real).view(bits).numpy(), dtype)


def _full_mask(pointers: Any, mask: Any) -> Array:
    return np.broadcast_to(mask.data.astype(bool), pointers.data.shape)


class Builder:
    """Its methods replace those of the interpreter's builder."""

    def cast_impl(self, source: Any, dtype: Any, _rounding: object = None) -> Any:
        return handle_of(_numbers(source), dtype.scalar)

    create_fp_to_fp = cast_impl

    def get_bf16(self, value: float) -> Any:
        return handle_of(np.array([value], np.float32), tl.bfloat16)

    def binary_op(self, first: Any, second: Any, operator: Any) -> Any:
        dtype = first.dtype.scalar
        if dtype == tl.int1 and operator in (np.add, np.subtract):
            operator = np.bitwise_xor  # one bit wraps
        result = operator(_numbers(first), _numbers(second))
        if result.dtype == bool:
            return Handle(result, tl.int1)
        return handle_of(result, dtype)

    def create_minnumf(self, first: Any, second: Any) -> Any:
        return self.binary_op(first, second, np.fmin)

    def create_maxnumf(self, first: Any, second: Any) -> Any:
        return self.binary_op(first, second, np.fmax)

    def create_ashr(self, first: Any, second: Any) -> Any:
        signed = interpreter._get_signed_np_dtype(first.data.dtype)
        return handle_of(
            first.data.astype(signed) >> second.data.astype(signed), first.dtype.scalar
        )

    def create_fma(self, x: Any, y: Any, z: Any) -> Any:
        return handle_of(_numbers(x).astype(np.float64) * _numbers(y) + _numbers(z), z.dtype.scalar)

    def create_get_program_id(self, axis: int) -> Any:
        return Handle(np.array([place.index[axis]], np.int32), tl.int32)

    def create_get_num_programs(self, axis: int) -> Any:
        return Handle(np.array([place.grid[axis]], np.int32), tl.int32)

    def create_assert(self, condition: Any, message: str) -> None:
        if not condition:
            raise KernelFault(f"device-side assert: {message}")

    def create_masked_load(self, pointers: Any, mask: Any, other: Any, *_: object) -> Any:
        dtype = pointers.get_element_ty()
        held = interpreter._get_np_dtype(dtype)
        # What a GPU gives for a masked element without `other` is not defined.
        byte = 0 if place.has_other else 0x7B
        rest = np.full(held.itemsize, byte, np.uint8).view(held) if other is None else other.data
        mask = mask if isinstance(mask, Handle) else Handle(mask, tl.int1)
        loaded = place.memory.load(pointers.data, _full_mask(pointers, mask), rest.astype(held))
        return Handle(loaded, dtype)

    def create_masked_store(self, pointers: Any, values: Any, mask: Any, *_: object) -> None:
        held = values.data.astype(interpreter._get_np_dtype(pointers.get_element_ty()))
        mask = mask if isinstance(mask, Handle) else Handle(mask, tl.int1)
        place.memory.store(pointers.data, _full_mask(pointers, mask), held)

    def create_atomic_rmw(
        self, kind: Any, pointers: Any, values: Any, mask: Any, *_: object
    ) -> Any:
        if values.dtype.scalar in AS_BITS:
            raise NotImplementedError("atomics on a type that NumPy lacks")
        before = self.create_masked_load(pointers, mask, None)
        held = values.data.astype(before.data.dtype)
        place.memory.store(pointers.data, _full_mask(pointers, mask), held, ATOMICS[kind.name])
        return before


def _combine(scan: Any, blocks: Any, first: list[Array], second: list[Array]) -> list[Array]:
    dtypes = [block.dtype for block in blocks]
    operands = [scan.to_tensor(part, dtype) for part, dtype in zip(first + second, dtypes * 2)]
    result = scan.combine_fn(*operands)
    parts = result if isinstance(result, (tuple, tl.tuple)) else (result,)
    return [np.broadcast_to(part.handle.data, first[0].shape) for part in parts]


def _reduce(reduction: Any, blocks: Any) -> list[Any]:
    """By halves, as a GPU does. The interpreter would combine one element at a time."""
    blocks, axis = reduction.unravel(blocks, reduction.axis)
    axis = int(getattr(axis, "value", axis))
    parts = [np.moveaxis(block.handle.data, axis, 0) for block in blocks]
    while len(parts[0]) > 1:
        parts = _combine(reduction, blocks, [p[::2] for p in parts], [p[1::2] for p in parts])
    kept = [np.moveaxis(part, 0, axis) if reduction.keep_dims else part[0] for part in parts]
    return [reduction.to_tensor(part, block.dtype) for part, block in zip(kept, blocks)]


def _scan(scan: Any, blocks: Any) -> list[Any]:
    axis = int(getattr(scan.axis, "value", scan.axis))
    parts = [np.array(np.moveaxis(block.handle.data, axis, 0)) for block in blocks]
    reach = 1
    while reach < len(parts[0]):
        joined = _combine(scan, blocks, [np.roll(part, reach, 0) for part in parts], parts)
        parts = [np.concatenate([own[:reach], rest[reach:]]) for own, rest in zip(parts, joined)]
        reach *= 2
    return [scan.to_tensor(np.moveaxis(p, 0, axis), b.dtype) for p, b in zip(parts, blocks)]


@functools.lru_cache(maxsize=512)
def interpreted(function: Any) -> Any:
    return interpreter.FunctionRewriter(function).rewrite_ast()


def install() -> None:
    jit: Any = importlib.import_module("triton.runtime.jit")
    helpers: Any = importlib.import_module("torch._inductor.runtime.triton_helpers")
    builder = interpreter.interpreter_builder
    for name, method in vars(Builder).items():
        if not name.startswith("__"):
            setattr(type(builder), name, method)
    builder.options = dataclasses.replace(builder.options, debug=True, sanitize_overflow=False)
    load = interpreter.TritonSemantic.load

    def noting_other(semantic: Any, pointers: Any, mask: Any, other: Any, *rest: Any) -> Any:
        place.has_other = other is not None
        return load(semantic, pointers, mask, other, *rest)

    interpreter.TritonSemantic.load = noting_other
    interpreter.ReduceOps.generic_reduce = _reduce
    interpreter.ScanOps.generic_scan = _scan
    for module in (tl.standard, helpers):
        interpreter._patch_lang(
            next(v for v in vars(module).values() if isinstance(v, jit.JITFunction)).fn
        )
    tl.tensor.__index__ = lambda self: int(self.handle.data.item())
    jit.JITFunction.__call__ = lambda self, *args, **kwargs: interpreted(self.fn)(*args, **kwargs)
    helpers.set_driver_to_cpu = helpers.set_driver_to_gpu = lambda: None
    helpers.x_grid_barrier = lambda _: place.barrier.wait()
    helpers.constexpr_next_power_of_2 = lambda n: 1 << (int(n) - 1).bit_length()
    helpers.if_mask = lambda mask, value: value if mask is not None else None
    library.install()
