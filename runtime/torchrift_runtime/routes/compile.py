"""Stands between a script and `torch.compile`: observes it, or lowers it to an earlier stage."""

from __future__ import annotations

import functools
from typing import Any

import torch
import torch._dynamo
import torch._dynamo.output_graph

from ..observing import compiler_state, origins
from ..observing.recorder import Function, Thing
from ..scripts import wrappers
from ..scripts.watching import observed, recorder, stand_in


def _stage_of(backend: object) -> str:
    if isinstance(backend, str) and backend.startswith("aot_eager"):
        return "aot"
    named = (name for name, stage in recorder.stages.items() if stage["backend"] == backend)
    return next(named, "backend")


def _lowered(real: Function, subject: Any, options: dict[str, Any], stage: str, to: str) -> Any:
    if to != stage:
        options = {key: value for key, value in options.items() if key not in ("mode", "options")}
        options["backend"] = recorder.stages[to]["backend"]
    return real(subject, **options)


def _compile(real: Function, subject: Any, options: dict[str, Any]) -> Any:
    stage = _stage_of(options.get("backend") or "inductor")
    recorder.stages_used.add(stage)
    real_stage = recorder.real_stage(stage)
    is_module = isinstance(subject, torch.nn.Module)
    if not real_stage:
        with compiler_state.validation_kept():
            real(lambda: None, **options)  # wrong options are the script's mistake
        if is_module:
            return wrappers.EagerModule(subject, stage, options)
        compiled = subject
    else:
        compiled = _lowered(real, subject, options, stage, real_stage)
    if isinstance(subject, type):
        return compiled
    if is_module:
        return wrappers.watch_compiled(compiled, stage, options)
    thing = Thing(stage, subject, subject, options)
    function = observed(thing, compiled)
    stand_in(function, thing)
    return function


def _watch_backends() -> None:
    """A backend of the script's own may count its graphs or their runs."""
    graph: Any = torch._dynamo.output_graph.OutputGraph
    real = graph.call_user_compiler

    @functools.wraps(real)
    def call_user_compiler(*args: Any, **kwargs: Any) -> Any:
        if recorder.current is None or recorder.current.head["stage"] != "backend":
            return real(*args, **kwargs)
        with recorder.in_backend():
            compiled = real(*args, **kwargs)
        code = getattr(compiled, "__code__", None)
        is_users = origins.is_users_class(type(compiled)) or (
            code is not None and origins.is_users_file(code.co_filename)
        )
        return recorder.in_backend()(compiled) if is_users else compiled

    graph.call_user_compiler = call_user_compiler


def install() -> None:
    real_compile: Function = torch.compile
    real_optimize: Function = torch._dynamo.optimize

    @functools.wraps(real_compile)
    def compile_(model: Any = None, **options: Any) -> Any:
        if origins.is_called_by_pytorch() or recorder.is_tracing or options.get("disable"):
            return real_compile(model, **options)
        if model is None:
            return lambda subject: _compile(real_compile, subject, options)
        return _compile(real_compile, model, options)

    @functools.wraps(real_optimize)
    def optimize(backend: Any = "inductor", **options: Any) -> Any:
        if origins.is_called_by_pytorch() or recorder.is_tracing:
            return real_optimize(backend, **options)

        def real(subject: Any, **given: Any) -> Any:
            return real_optimize(**given)(subject)

        return lambda subject: _compile(real, subject, {"backend": backend, **options})

    def compile_layer(whole: Thing, layer: Function, *_: Any) -> Any:
        to = recorder.stage_for_layers(whole.stage)
        return _lowered(real_compile, layer, whole.options, whole.stage, to) if to else layer

    recorder.layer_makers |= dict.fromkeys(("dynamo", "aot", "inductor", "backend"), compile_layer)
    vars(torch)["compile"] = compile_
    vars(torch._dynamo)["optimize"] = optimize
    wrappers.install()
    _watch_backends()
