"""Runs one emitted module and observes it."""

from __future__ import annotations

import itertools
import linecache
import sys
from array import array
from types import ModuleType

import torch
import torch._dynamo
from torch._dynamo.utils import counters

from . import coverage, failures
from .frames import Message

FILE_NAME = "<program>"
_serials = itertools.count()


def _snapshot(tensor: torch.Tensor) -> Message:
    if tensor._is_zerotensor():  # a gradient of zeros may have no storage
        tensor = torch.zeros(tensor.shape, dtype=tensor.dtype)
    values = tensor.detach().reshape(-1).tolist()
    key, code = ("reals", "d") if tensor.is_floating_point() else ("integers", "q")
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(tensor.shape),
        "requires_grad": tensor.requires_grad,
        "storage": tensor.untyped_storage().data_ptr() if values else 0,
        key: array(code, values).tobytes().hex(),
    }


def _load(source: str) -> ModuleType:
    """A real module with source lines, since the compiler looks both up."""
    name = f"program{next(_serials)}"  # Dynamo remembers modules by name, past a reset
    module = sys.modules[name] = ModuleType(name)
    linecache.cache[FILE_NAME] = (len(source), None, source.splitlines(True), FILE_NAME)
    module.__file__ = FILE_NAME
    exec(compile(source, FILE_NAME, "exec", dont_inherit=True), vars(module))
    return module


def execute(source: str) -> Message:
    """An observation, in the form of observations/wire.h."""
    snapshots: list[Message] = []

    def observe(step: int, **roles: dict[str, object]) -> None:
        for role, values in roles.items():
            for name, value in values.items():
                if isinstance(value, torch.Tensor):
                    snapshots.append({"step": step, "role": role, "name": name, **_snapshot(value)})
                elif type(value) is int:
                    count = {**_snapshot(torch.tensor(value)), "dtype": "int", "storage": 0}
                    snapshots.append({"step": step, "role": role, "name": name, **count})

    observation: Message = {"outcome": "returned", "snapshots": snapshots}
    try:
        _load(source).main(observe)
    except BaseException as error:
        observation.update(outcome="raised", failure=failures.describe(error))
    observation["compiled_graphs"] = counters["stats"]["unique_graphs"]
    # All the feedback there is from a Python without sys.monitoring.
    for group, counts in counters.items():
        for name in counts:
            if not coverage.UNREPEATABLE.search(str(name)):
                coverage.note(f"{group}:{str(name)[:40]}")
    if counters["frames"] or observation["compiled_graphs"]:
        torch._dynamo.reset()
    counters.clear()
    if "set_default_device" in source:
        torch.set_default_device(None)
    if hasattr(torch.jit._state, "_clear_class_state"):
        torch.jit._state._clear_class_state()
    return observation
