"""What the routes through FX, TorchScript, export and AOTInductor share.

An eager run still makes the real artifact, since scripts print, save and edit it. Only its calls
go to a twin of what it was made from.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import os
from typing import Any, Callable

import torch
import torch.fx

from ..observing import origins, values
from ..observing.recorder import Function, Stop, Thing, digests_of
from ..observing.values import Walk
from .watching import keep_alive, recorder, route_calls

# The twin of each artifact, by its id, and of each saved one, by its path.
known: dict[object, Any] = {}


class Unmade:
    """In an eager run, stands for an artifact that the tracer failed to make."""

    def __init__(self, twin: Any) -> None:
        self._twin = twin

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._twin(*args, **kwargs)

    def module(self) -> Any:
        return self._twin

    def __getattr__(self, name: str) -> Any:
        raise Stop


def tensors_of(module: Any) -> dict[str, Any]:
    if not isinstance(module, torch.nn.Module):
        return {}
    return dict([*module.named_parameters(), *module.named_buffers()])


def twin_of(subject: Any, artifact: Any = None) -> Any:
    """Keeps a module's settings as they are now, as a trace does, and has the artifact's parts."""
    if not isinstance(subject, torch.nn.Module):
        return subject
    theirs = tensors_of(artifact)
    shared = {id(own): theirs.get(name, own) for name, own in tensors_of(subject).items()}
    if isinstance(artifact, torch.nn.Module):
        shared |= {id(part): part for part in artifact.modules()}
    with contextlib.suppress(Exception):
        return copy.deepcopy(subject, shared)
    return subject


def key_of(place: object) -> object:
    return os.path.abspath(place) if isinstance(place, (str, os.PathLike)) else id(place)


def remember(artifact: Any, twin: Any) -> Any:
    known[id(artifact)] = twin
    keep_alive.append(artifact)
    return artifact


def make(stage: str, label: str, make_it: Callable[[], Any], twin: Any) -> Any:
    recorder.stages_used.add(stage)
    recorder.is_tracing = True
    try:
        with recorder.step(label, stage):
            try:
                return make_it()
            except Exception:
                if recorder.enables(stage):
                    raise
                return remember(Unmade(twin), twin)
    finally:
        recorder.is_tracing = False


def walked(value: object) -> Walk:
    walk = Walk()
    walk.add("input", "self", value)
    return walk


def _python_state(twin: Any, stage: str) -> object:
    walk = walked(twin)
    # Only export follows the assignment of another tensor to a buffer.
    bindings = [id(tensor) for _, tensor in walk.tensors() if stage in ("fx", "jit")]
    walk.nodes = [node for node in walk.nodes if not isinstance(node.numbers, torch.Tensor)]
    return digests_of(walk), bindings


def thing_of(stage: str, twin: Any, holder: Any, **more: Any) -> Thing:
    """`holder` is the module whose tensors are its state."""
    thing = Thing(stage, twin, state=object(), is_traced=True, **more)
    values.stand_ins[id(thing.state)] = holder, True
    keep_alive.append(thing.state)
    if not recorder.enables(stage) and "untraced_state" not in more:
        thing.untraced_state = lambda: _python_state(twin, stage)
    return thing


def route(artifact: Any, stage: str, twin: Any, **more: Any) -> Any:
    if not isinstance(artifact, Unmade):
        is_real = recorder.enables(stage)
        thing = thing_of(stage, twin, artifact if is_real else twin, **more)
        route_calls(remember(artifact, twin), thing, None if is_real else twin)
    return artifact


def route_graph(module: Any, stage: str, twin: Any, **more: Any) -> Any:
    """Once the script has edited the graph, its eager meaning is what the interpreter does."""
    if isinstance(module, Unmade):
        return module
    code, recompile = module.code, type(module).recompile

    def interpreted(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            return module.forward(*args, **kwargs)
        return torch.fx.Interpreter(module).run(*args)

    def recompile_and_route(self: Any) -> Any:
        result = recompile(self)
        if self is module and self.code == code:
            route(self, stage, twin, **more)
        elif self is module:
            thing = thing_of(stage, self, self)
            thing.untraced_state = type(None)
            route_calls(self, thing, None if recorder.enables(stage) else interpreted)
        return result

    type(module).recompile = recompile_and_route  # each GraphModule has a class of its own
    return route(module, stage, twin, **more)


def intercept(owner: Any, name: str, handler: Function) -> None:
    real = getattr(owner, name, None)
    if real is None:  # an older PyTorch
        return

    @functools.wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        if recorder.is_busy or origins.is_called_by_pytorch():
            return real(*args, **kwargs)
        return handler(real, *args, **kwargs)

    setattr(owner, name, call)


def module_named(name: str) -> Any:
    """None for one that an older PyTorch lacks."""
    with contextlib.suppress(ImportError):
        return importlib.import_module(name)
    return None
