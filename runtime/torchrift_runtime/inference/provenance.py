"""Follows which variables each tensor was computed from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

TO_PYTHON = {"__bool__", "__index__", "__int__", "__float__", "item", "tolist", "numpy", "equal"}
IN_PLACE = {"__setitem__", "__ior__", "__iand__", "__ixor__"}
# They take only a dtype or a shape from their first argument.
FROM_SCRATCH = {"new_zeros", "new_ones", "new_full", "new_tensor", "zeros_like", "ones_like"}


def _tensors(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _tensors(item)


class Provenance(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        # Variables that have reached Python, which may branch on them.
        self.escaped: set[str] = set()
        # The tensors stay alive, so that no id is used twice.
        self._sources: dict[int, tuple[frozenset[str], torch.Tensor]] = {}

    def of(self, *tensors: torch.Tensor) -> frozenset[str]:
        keys = [id(part) for tensor in tensors for part in (tensor, tensor._base)]
        return frozenset().union(*(self._sources[key][0] for key in keys if key in self._sources))

    def add(self, tensor: torch.Tensor, names: Iterable[str]) -> None:
        self._sources[id(tensor)] = self.of(tensor).union(names), tensor

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        if name == "__get__" and not isinstance(result, torch.Tensor):
            return result
        inputs = list(_tensors([args[name in FROM_SCRATCH :], list((kwargs or {}).values())]))
        if not (names := self.of(*inputs)):
            return result
        if name in TO_PYTHON:
            self.escaped |= names
        elif name in IN_PLACE or (name.endswith("_") and not name.endswith("__")):
            self.add(inputs[0] if inputs[0]._base is None else inputs[0]._base, names)
        elif name != "__get__" or func.__self__.__name__ != "_base":
            for output in _tensors(result):
                # An argument that comes back as it is, as from `broadcast_tensors`, is no result.
                if all(output is not given for given in inputs):
                    self.add(output, names)
        return result
