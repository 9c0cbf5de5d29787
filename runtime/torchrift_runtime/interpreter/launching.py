"""Stands in for Inductor's autotuner, which needs a driver, and tries two block sizes."""

from __future__ import annotations

import functools
import importlib
import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from ..checked_kernels import KernelFault, poisoned
from .language import Handle, handle_of, interpreted, place
from .library import tl
from .memory import Memory

heuristics: Any = importlib.import_module("torch._inductor.runtime.triton_heuristics")
hints: Any = importlib.import_module("torch._inductor.runtime.hints")

KINDS = ("pointwise", "reduction", "persistent_reduction", "cooperative_reduction", "split_scan")
MOST_IN_A_BLOCK = 1 << 17
MOST_PROGRAMS = 2048
# A larger kernel runs once, with large blocks.
MOST_TO_RUN_TWICE = 1 << 15


class InterpreterGapError(Exception):
    """The interpreter cannot run the kernel, which says nothing about the kernel."""


class Launcher:
    def __init__(self, kind: str, kernel: Any, **given: Any) -> None:
        self._kernel = kernel
        self._sizes: dict[str, int] = given.get("size_hints") or {}
        self._types: dict[str, str] = given["triton_meta"]["signature"]
        self._meta = given["inductor_meta"]
        self._is_cooperative = kind == "cooperative_reduction"
        # Otherwise blocks decide the order of a sum, and the trial judges the rounding.
        self._is_exact = kind == "pointwise" and "atomic" not in kernel.src
        self._launches = itertools.count(len(kernel.src))

    def _blocks(self, divisor: int) -> dict[str, int]:
        """As the autotuner's, none is larger than its size's hint or than Inductor's limit."""
        blocks = {}
        room = MOST_IN_A_BLOCK
        for prefix, size in reversed(self._sizes.items()):
            name = f"{prefix.upper()}BLOCK"
            if name in self._kernel.arg_names:
                limit = hints.TRITON_MAX_BLOCK[prefix.upper()]
                blocks[name] = max(min(size // divisor, limit, room), 1)
            room //= blocks.get(name, size)
        return blocks | ({"RSPLIT": 2 if divisor == 1 else 3} if self._is_cooperative else {})

    def _argument(self, name: str, value: Any, memory: Memory) -> Any:
        if self._types[name] == "constexpr":
            return value
        dtype = tl.str_to_ty(self._types[name], None)
        if dtype.is_ptr():
            return tl.tensor(Handle(np.array([memory.address_of(value)], np.uint64), dtype), dtype)
        return tl.tensor(handle_of(np.array([value]), dtype), dtype)

    def _launch(self, given: dict[str, Any], blocks: dict[str, int], memory: Memory) -> None:
        numbers = {name: value for name, value in given.items() if isinstance(value, int)}
        grid = heuristics.GridExpr.from_meta(self._meta, blocks).eval_slow(numbers | blocks)
        if math.prod(grid) > MOST_PROGRAMS:
            raise InterpreterGapError("the grid is too large to interpret")
        arguments = {name: self._argument(name, value, memory) for name, value in given.items()}
        barrier = threading.Barrier(max(grid[0], 1))

        def run(z: int, y: int, x: int) -> None:
            place.memory, place.grid, place.index, place.barrier = memory, grid, (x, y, z), barrier
            try:
                with np.errstate(all="ignore"):
                    interpreted(self._kernel.fn)(**arguments, **blocks)
            except threading.BrokenBarrierError:
                pass  # the one that broke it raises
            except BaseException:
                barrier.abort()
                raise

        for z, y in itertools.product(range(grid[2]), range(grid[1])):
            if self._is_cooperative:
                with ThreadPoolExecutor(grid[0]) as threads:
                    list(threads.map(functools.partial(run, z, y), range(grid[0])))
            else:
                for x in range(grid[0]):
                    run(z, y, x)

    def _run_at_each_size(self, given: dict[str, Any]) -> None:
        is_small = math.prod(self._sizes.values()) <= MOST_TO_RUN_TWICE
        plans = [self._blocks(1), self._blocks(2 if len(self._sizes) > 1 else 4)]
        if not is_small or plans[0] == plans[1]:
            self._launch(given, plans[0], Memory(is_copy=False))
            return
        # Each takes its turn at giving the result.
        if next(self._launches) % 2:
            plans.reverse()
        copy, real = Memory(is_copy=True), Memory(is_copy=False)
        self._launch(given, plans[0], copy)
        self._launch(given, plans[1], real)
        if self._is_exact and not all(map(np.array_equal, copy.buffers, real.buffers)):
            raise KernelFault("a pointwise Triton kernel's result depends on its block size")

    def run(self, *args: Any, **_: Any) -> None:
        try:
            with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
                self._run_at_each_size(dict(zip(self._kernel.arg_names, args)))
        except (KernelFault, InterpreterGapError):
            raise
        except Exception as error:
            raise InterpreterGapError(f"{type(error).__name__}: {error}") from error


def _decorator(kind: str, **given: Any) -> Any:
    return functools.partial(Launcher, kind, **given)


def _load(_: object, name: str, source: str, device_str: str = "cpu") -> Any:
    caches: Any = importlib.import_module("torch._inductor.codecache")
    return getattr(caches.PyCodeCache.load(source), name)


def install() -> None:
    for kind in (*KINDS, "foreach"):
        setattr(heuristics, kind, functools.partial(_decorator, kind))
    compiling: Any = importlib.import_module("torch._inductor.async_compile")
    compiling.AsyncCompile.triton = _load
    guards: Any = torch._C._dynamo.guards
    allocate = guards._empty_strided_cpu
    guards._empty_strided_cpu = lambda *args: poisoned(allocate(*args))
