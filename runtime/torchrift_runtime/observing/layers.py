"""Lists the submodules that a call runs, or has only some of them take a route."""

from __future__ import annotations

import contextlib
import functools
import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from types import FrameType, FunctionType
from typing import Any, Callable

import torch
from torch.nn import Module

from ..frames import Message
from . import origins, parts

Function = Callable[..., Any]
Variables = Iterable[tuple[str, object]]
# `Module.__call__` calls this in place of its own body, from PyTorch 2.1 on.
SEAM = "_compiled_call_impl"


def _named(variables: Variables) -> Iterator[tuple[str, Module]]:
    for variable, value in variables:
        if isinstance(value, Module):
            yield from value.named_modules(prefix=variable)


def _without_wrappers(name: str) -> str:
    return ".".join(part for part in name.split(".") if part != "_orig_mod")


class Family:
    """The submodules that a call of `subject` can reach, by their qualified names."""

    def __init__(self, subject: Any, arguments: Variables) -> None:
        owner = getattr(subject, "__self__", subject)
        # Empty, unless what is compiled is itself a part of one of the script's models.
        self.own_name = ""
        if isinstance(owner, Module):
            self.own_name = max(self._names_in_models(owner), key=len, default="")
            found = list(owner.named_modules(prefix=self.own_name))
        else:
            reached = parts.function_parts("", subject) if type(subject) is FunctionType else ()
            found = list(_named([*arguments, *reached]))
        names = {id(module): _without_wrappers(name) for name, module in reversed(found)}
        self.subject, self.owner = subject, owner
        self.members = {names[id(module)]: module for _, module in found if module is not owner}

    @staticmethod
    def _names_in_models(owner: Module) -> Iterator[str]:
        for frame in origins.script_frames():
            for value in {**frame.f_globals, **frame.f_locals}.values():
                for name, module in _named([("", value)]):
                    if module is owner:
                        yield _without_wrappers(name)


@contextlib.contextmanager
def _intercepting(handlers: Iterable[tuple[Module, Function | None]]) -> Iterator[None]:
    earlier = [(vars(module), vars(module).get(SEAM), handler) for module, handler in handlers]
    for attributes, _, handler in earlier:
        attributes[SEAM] = handler
    try:
        yield
    finally:
        for attributes, before, _ in earlier:
            attributes.pop(SEAM, None)
            if before is not None:
                attributes[SEAM] = before


def _place_of_call(module: Module) -> str:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        file = frame.f_code.co_filename
        is_machinery = origins.library_of(file) or file.startswith((origins.OWN_FOLDER, "<"))
        is_machinery = is_machinery or frame.f_globals.get("__package__") == "torchrift"
        if not is_machinery and frame.f_locals.get("self") is not module:
            name = file.rpartition("-packages/")[2] if "-packages/" in file else None
            code = linecache.getline(file, frame.f_lineno).strip()
            return f"{name or os.path.basename(file)}:{frame.f_lineno}: {code}"
        frame = frame.f_back
    return ""


class Listing:
    """Gives `Run::layers` of observations/run.h."""

    def __init__(self) -> None:
        self.layers: dict[str, Message] = {}

    def _add(self, name: str, module: Module, caller: str, follows: bool) -> None:
        facts = {"type": type(module).__name__, "caller": caller, "follows": follows}
        self.layers.setdefault(name, {"name": name, "place": _place_of_call(module), **facts})

    def run(self, family: Family, function: Function, args: Any, kwargs: Any) -> Any:
        callers = [family.own_name]
        # By caller, the result of its last layer, if that could start a chain.
        results: dict[str, object] = {}
        called: set[str] = set()

        def call(name: str, module: Module, /, *args: Any, **kwargs: Any) -> Any:
            is_link = len(args) == 1 and not kwargs and name not in called
            follows = is_link and args[0] is results.get(callers[-1], ...)
            self._add(name, module, callers[-1], follows)
            self.layers[name]["follows"] &= is_link
            called.add(name)
            callers.append(name)
            try:
                result = module._call_impl(*args, **kwargs)  # type: ignore[no-untyped-call]
            finally:
                callers.pop()
            results[callers[-1]] = result if is_link else ...
            return result

        if family.own_name:
            self._add(family.own_name, family.owner, "", follows=False)
        members = family.members.items()
        with _intercepting((m, functools.partial(call, name, m)) for name, m in members):
            return function(*args, **kwargs)


class Focus:
    """As in trial/runnable.h. `observe(layer, args, kwargs)` takes one call through the route."""

    def __init__(self, names: list[str], observe: Function) -> None:
        self._names = names
        self._observe = observe
        self._chains: dict[int, Module] = {}

    def run(self, family: Family, function: Function, args: Any, kwargs: Any) -> Any:
        if self._names == [family.own_name]:
            return self._observe(family.subject, args, kwargs)
        if not all(name in family.members for name in self._names):
            return function(*args, **kwargs)
        layer, *others = members = [family.members[name] for name in self._names]
        if others:
            layer = self._chains.setdefault(id(layer), torch.nn.Sequential(*members))

        def call(*args: Any, **kwargs: Any) -> Any:
            with _intercepting((member, None) for member in members):
                return self._observe(layer, args, kwargs)

        # The first does the work of the whole chain.
        with _intercepting([(members[0], call), *((other, lambda x: x) for other in others)]):
            return function(*args, **kwargs)
