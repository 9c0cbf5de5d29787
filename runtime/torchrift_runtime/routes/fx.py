"""Stands between a script and FX's tracers."""

from __future__ import annotations

from typing import Any

import torch
import torch.fx

from ..observing.recorder import Function
from ..scripts import twins
from ..scripts.watching import recorder

_proxy_tensor = twins.module_named("torch.fx.experimental.proxy_tensor")


def _symbolic_trace(real: Function, root: Any, *args: Any, **kwargs: Any) -> Any:
    tensors = twins.tensors_of(root).values()
    versions = [tensor._version for tensor in tensors]
    module = twins.make("fx", "symbolic_trace", lambda: real(root, *args, **kwargs), root)
    excuse = ""
    if recorder.steps[-1]["draws_random"] or versions != [tensor._version for tensor in tensors]:
        excuse = "FX runs a random draw or a write that depends on no input once, while it traces"
    return twins.route_graph(module, "fx", twins.twin_of(root, module), excuse=lambda *_: excuse)


def _make_fx(real: Function, function: Any, *settings: Any, **options: Any) -> Any:
    is_symbolic = "symbolic" in (options.get("tracing_mode"), *settings[1:2])

    def baked_in(arguments: Any) -> list[object]:
        def form(x: torch.Tensor) -> object:
            return x.dtype, [min(size, 2) if is_symbolic else size for size in x.shape]

        nodes = twins.walked(arguments).nodes
        return [
            form(n.numbers) if torch.is_tensor(n.numbers) else (n.text, repr(n.numbers))
            for n in nodes
        ]

    def trace(*examples: Any) -> Any:
        tracer = real(function, *settings, **options)
        if recorder.is_busy:
            return tracer(*examples)
        baked = baked_in(examples)

        def excuse(args: Any, _: Any) -> str:
            return (
                "" if baked_in(args) == baked else "make_fx keeps its examples' sizes and numbers"
            )

        module = twins.make("fx", "make_fx", lambda: tracer(*examples), function)
        return twins.route_graph(module, "fx", function, excuse=excuse)

    return trace


def install() -> None:
    twins.intercept(torch.fx, "symbolic_trace", _symbolic_trace)
    twins.intercept(_proxy_tensor, "make_fx", _make_fx)
