"""Makes Inductor's C++ kernels show what would mostly go unseen in a run of theirs."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import shlex
from pathlib import Path
from typing import Any
from unittest import mock

import torch

MARK = "// checked\n"
# Not overflow or casts out of range, which eager's kernels rely on too.
TRAPS = (
    "-fsanitize=integer-divide-by-zero,shift-exponent,bounds,null,unreachable,return,vla-bound",
    "-fsanitize-undefined-trap-on-error",
)
GUARD_BYTES = 256

_patches = contextlib.ExitStack()


class KernelFault(RuntimeError):
    """What a generated kernel does wrong, whatever its result."""


def poison_for(dtype: torch.dtype) -> int:
    """A byte that makes NaN, True or a large integer, and so spoils a result that it reaches."""
    if dtype == torch.bool:
        return 1
    return 0xFF if dtype.is_floating_point or dtype.is_complex else 0x7B


def bytes_of(tensor: torch.Tensor) -> Any:
    """Its whole storage, as an array that PyTorch knows nothing of."""
    np: Any = importlib.import_module("numpy")
    storage = tensor.untyped_storage()
    if storage.nbytes() == 0:
        return np.empty(0, np.uint8)
    return np.frombuffer((ctypes.c_uint8 * storage.nbytes()).from_address(storage.data_ptr()), "u1")


def poisoned(tensor: torch.Tensor) -> torch.Tensor:
    bytes_of(tensor)[:] = poison_for(tensor.dtype)
    return tensor


def _guarded(kernel: Any, *args: Any) -> None:
    """Runs it on copies of its buffers that have poison on both sides."""
    np: Any = importlib.import_module("numpy")
    copies: dict[int, tuple[Any, Any, int]] = {}

    def moved(tensor: torch.Tensor) -> torch.Tensor:
        start = tensor.untyped_storage().data_ptr()
        if start not in copies:
            own, poison = bytes_of(tensor), poison_for(tensor.dtype)
            guard = np.full(GUARD_BYTES, poison, np.uint8)
            copies[start] = (own, np.concatenate([guard, own, guard]), poison)
        offset = GUARD_BYTES + int(tensor.storage_offset()) * tensor.element_size()
        return torch.from_numpy(copies[start][1][offset:])

    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        kernel(*(moved(value) if isinstance(value, torch.Tensor) else value for value in args))
    for own, copy, poison in copies.values():
        if (copy[:GUARD_BYTES] != poison).any() or (copy[-GUARD_BYTES:] != poison).any():
            raise KernelFault("a C++ kernel writes outside its buffer")
        own[:] = copy[GUARD_BYTES:-GUARD_BYTES]


def check_kernels() -> None:
    """From now on they trap undefined behaviour, and their buffers are guarded and poisoned."""
    stop_checking()
    compiling: Any = importlib.import_module("torch._inductor.async_compile").AsyncCompile
    builder: Any = importlib.import_module("torch._inductor.cpp_builder")
    guards: Any = torch._C._dynamo.guards
    bind, build, allocate = (
        compiling.cpp_pybinding,
        builder.run_compile_cmd,
        guards._empty_strided_cpu,
    )

    def bind_guarded(self: Any, types: list[str], source: str) -> Any:
        kernel = bind(self, types, MARK + source)
        return functools.partial(_guarded, kernel.result() if hasattr(kernel, "result") else kernel)

    def build_with_traps(command: str, cwd: str) -> None:
        sources = [Path(word) for word in shlex.split(command) if word.endswith(".cpp")]
        is_checked = any(source.read_text().startswith(MARK) for source in sources)
        build(" ".join([command, *TRAPS]) if is_checked else command, cwd)

    for owner, name, stand_in in (
        (compiling, "cpp_pybinding", bind_guarded),
        (builder, "run_compile_cmd", build_with_traps),
        (guards, "_empty_strided_cpu", lambda *args: poisoned(allocate(*args))),
    ):
        _patches.enter_context(mock.patch.object(owner, name, stand_in))


def stop_checking() -> None:
    _patches.close()
