"""Stands between a script and AOTInductor."""

from __future__ import annotations

import copy
import os
from typing import Any

import torch

from ..observing.recorder import Function
from ..scripts import twins
from ..scripts.watching import observed, recorder, route_calls, stand_in

_inductor = twins.module_named("torch._inductor")
# What each package was made from, by its path.
_programs: dict[object, Any] = {}


def _package(real: Function, program: Any, *args: Any, **kwargs: Any) -> Any:
    if id(program) not in twins.known:
        return real(program, *args, **kwargs)

    def make() -> Any:
        if recorder.enables("aoti"):
            return real(program, *args, **kwargs)
        path = kwargs.get("package_path") or f"package{len(_programs)}.pt2"
        if isinstance(path, (str, os.PathLike)):
            open(path, "wb").close()
        return path

    twin = copy.deepcopy(twins.known[id(program)])  # a package holds its own weights
    path = twins.make("aoti", "aoti_compile_and_package", make, twin)
    twins.known[twins.key_of(path)], _programs[twins.key_of(path)] = twin, program
    return path


def _load_package(real: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
    key = twins.key_of(path)
    if key not in _programs:
        return real(path, *args, **kwargs)
    twin = copy.deepcopy(twins.known[key])
    thing = twins.thing_of("aoti", twin, None)

    def load() -> Any:
        if recorder.enables("aoti"):
            return real(path, *args, **kwargs)
        return copy.deepcopy(_programs[key].module()) if recorder.enables("export") else twin

    model = twins.make("aoti", "aoti_load_package", load, twin)
    if recorder.enables("aoti"):
        route_calls(model, thing, None)
        return model
    model = twins.Unmade(observed(thing, torch.no_grad()(model.__call__)))
    stand_in(model, thing)
    return model


def install() -> None:
    twins.intercept(_inductor, "aoti_compile_and_package", _package)
    twins.intercept(_inductor, "aoti_load_package", _load_package)
