"""Observes the modules that `torch.compile` returns, their copies, and methods reached by them."""

from __future__ import annotations

import dis
import functools
import inspect
import sys
from types import CodeType, FrameType
from typing import Any

import torch
import torch._dynamo

from ..observing import origins
from ..observing.recorder import Thing
from .watching import hidden, is_compiling, observed, recorder, stand_in

MARK = "_compiled_stage_and_options"


def _watch(wrapper: Any, forward: Any, stage: str, options: dict[str, Any]) -> None:
    module = wrapper._orig_mod
    thing = Thing(stage, module, module, options)
    stand_in(wrapper, thing)
    vars(wrapper)[MARK] = stage, options
    vars(wrapper)["forward"] = observed(thing, forward)


class EagerModule(torch.nn.Module):
    """Has the names of a compiled module, such as `_orig_mod`, and the ways of the plain one."""

    def __init__(self, module: torch.nn.Module, stage: str, options: dict[str, Any]) -> None:
        super().__init__()
        self.add_module("_orig_mod", module)
        del vars(self)["training"]
        _watch(self, module.__call__, stage, options)

    def __reduce__(self) -> Any:
        return EagerModule, (self._orig_mod, *vars(self)[MARK])

    def __getattr__(self, name: str) -> Any:
        if "_modules" not in vars(self):
            raise AttributeError(name)
        module = self._modules.get("_orig_mod")
        if name == "_orig_mod" and module is not None:
            return module
        return _reached(getattr(module, name), name, sys._getframe(1), module)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_orig_mod" in vars(self).get("_modules", ()) and name not in vars(self):
            setattr(self._orig_mod, name, value)
        else:
            super().__setattr__(name, value)

    def __bool__(self) -> bool:
        return bool(self._orig_mod)

    def __len__(self) -> int:
        return len(self._orig_mod)

    def __getitem__(self, key: Any) -> Any:
        return self._orig_mod[key]


def watch_compiled(wrapper: Any, stage: str, options: dict[str, Any]) -> Any:
    _watch(wrapper, wrapper.forward, stage, options)
    return wrapper


def _watched_copy(make: Any, arguments: Any, stage: str, options: dict[str, Any]) -> Any:
    return watch_compiled(make(*arguments), stage, options)


@functools.cache
def _uses(code: CodeType) -> dict[int, tuple[str, str]]:
    """By offset, the attribute that is loaded there, and whether it is called or looked into."""
    loads = ("LOAD_ATTR", "LOAD_METHOD")
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    uses = {}
    for step, following in zip(steps, steps[1:]):
        if step.opname == "LOAD_METHOD" or (step.opname in loads and "NULL|self" in step.argrepr):
            uses[step.offset] = step.argval, "called"
        elif step.opname in loads and following.opname in loads:
            uses[step.offset] = step.argval, "looked into"
    return uses


class _Passage:
    """Stands for a part of a compiled module during one look-up, and is never seen."""

    def __init__(self, part: object, module: object) -> None:
        object.__setattr__(self, "held", (part, module))

    def __getattribute__(self, name: str) -> Any:
        part, module = object.__getattribute__(self, "held")
        return _reached(getattr(part, name), name, sys._getframe(1), module)


def _reached(value: Any, name: str, frame: FrameType, module: object) -> Any:
    if recorder.is_busy or frame.f_code.co_filename != origins.script_path:
        return value
    loaded, use = _uses(frame.f_code).get(frame.f_lasti, ("", ""))
    if loaded != name or isinstance(value, torch.Tensor):
        return value
    if use == "looked into":
        return _Passage(value, module)
    if use == "called" and inspect.ismethod(value) and not hasattr(torch.nn.Module, name):
        return observed(Thing("dynamo", value, module), value)
    return value


def install() -> None:
    compiled: Any = torch._dynamo.eval_frame.OptimizedModule
    look_up = compiled.__getattr__

    if reduce := vars(compiled).get("__reduce__"):

        def reduce_and_watch(self: Any) -> Any:
            recipe = reduce(self)
            return (_watched_copy, (*recipe, *vars(self)[MARK])) if MARK in vars(self) else recipe

        compiled.__reduce__ = reduce_and_watch

    @functools.wraps(look_up)
    @hidden
    def look_up_and_watch(self: Any, name: str) -> Any:
        value = look_up(self, name)
        if is_compiling() or name == "_orig_mod":
            return value
        return _reached(value, name, sys._getframe(1), self._orig_mod)

    compiled.__getattr__ = look_up_and_watch
