"""The caller's own model on the routes, in the same trial as a campaign's programs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Callable

from . import _core
from ._runtime import import_runtime

DEFAULT_ROUTES = ("dynamo", "aot", "inductor")
OWN_BACKENDS = {"eager": "dynamo", "aot_eager": "aot", "inductor": "inductor"}
GIVEN_BACKEND = "backend:torchrift_runtime.models:given_backend"
SETTINGS = ("dynamic", "fullgraph", "mode", "options")


@dataclass(frozen=True)
class RouteResult:
    """`verdict` is "agree", "discrepancy" or "skip". `kind` and `path` say what differs."""

    verdict: str
    detail: str = ""
    kind: str | None = None
    traceback: str = ""
    path: str = ""
    # Whether it was compared with eager. A skip that ran differs only by rounding.
    ran: bool = True
    not_compared: tuple[str, ...] = ()
    # Of the first route that differs: the submodule that goes wrong, and the line that calls it.
    module: str | None = None
    module_place: str | None = None


@dataclass(frozen=True)
class Comparison:
    """What `compare` found, by route. It is true when a route ran and none differs."""

    routes: dict[str, RouteResult]

    @property
    def stage(self) -> str | None:
        """The first route that differs."""
        return next((name for name, r in self.routes.items() if r.verdict == "discrepancy"), None)

    @property
    def module(self) -> str | None:
        """The first submodule that goes wrong on eager's own inputs. A fused group has ` + `."""
        return self.routes[self.stage].module if self.stage else None

    @property
    def consistent(self) -> bool:
        return self.stage is None and any(result.ran for result in self.routes.values())

    def __bool__(self) -> bool:
        return self.consistent

    def __repr__(self) -> str:
        lines = ["no route differs from eager" if self else "no route ran, so nothing was compared"]
        if self.stage:
            lines = [f"{self.stage} differs from eager"]
            if self.module:
                lines[0] += f", first in {self.module}"
            if place := self.routes[self.stage].module_place:
                lines.append(f"  called at {place}")
        for name, result in self.routes.items():
            verdict = f"{result.verdict} ({result.kind})" if result.kind else result.verdict
            lines.append(f"  {name:<10} {verdict}{': ' if result.detail else ''}{result.detail}")
            left_out = (part for part in result.not_compared if part != result.detail)
            lines += (f"{'':<13}not compared: {part}" for part in left_out)
        return "\n".join(lines)


def _route_through(backend: object) -> str:
    if callable(backend):
        return GIVEN_BACKEND
    if not isinstance(backend, str):
        raise _core.Error(f"backend must be a name or a function, not {type(backend).__name__}")
    return OWN_BACKENDS.get(backend, f"backend:{backend}")


def compare(
    model: Callable[..., Any],
    *inputs: Any,
    routes: Iterable[str] | None = None,
    backend: str | Callable[..., Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Comparison:
    """Runs a function or a module in eager and on each route, and compares all that it does.

    The routes are dynamo, aot, inductor, inference, export, aoti, fx, jit, copy and backend:NAME;
    by default the first three, or only that of `backend`. `dynamic`, `fullgraph`, `mode` and
    `options` go to `torch.compile`. Other keywords go to the model, and so does `kwargs`.

    Each run gets its own copy of the module and the inputs; what a function reaches through a
    closure or a global is not copied. Dynamo's caches are reset. An exception of the eager run is
    raised.
    """
    models = import_runtime("models")
    if not callable(model):
        raise _core.Error(f"the model must be a module or a function, not {type(model).__name__}")
    settings = {name: keywords.pop(name) for name in SETTINGS if name in keywords}
    names = routes.split(",") if isinstance(routes, str) else list(routes or ())
    if backend is not None:
        names.append(_route_through(backend))
    elif routes is None:
        names = list(DEFAULT_ROUTES)
    try:
        models.require_valid(backend, settings)
    except Exception as error:
        raise _core.Error(f"torch.compile refuses these settings: {error}") from None
    live = models.Model(model, inputs, {**keywords, **(kwargs or {})}, settings)

    def run(request: str) -> bytes:
        reply = live.run(json.loads(request))
        return json.dumps(reply, ensure_ascii=False).encode(errors="replace")

    models.given_backend = backend
    try:
        results = json.loads(_core.compare(json.dumps(live.facts()), names or [""], run))
    finally:
        models.given_backend = None
    label = f"backend:{getattr(backend, '__name__', type(backend).__name__)}"
    return Comparison(
        {
            label if name == GIVEN_BACKEND else name: RouteResult(
                **result | {"not_compared": tuple(result["not_compared"])}
            )
            for name, result in results
        }
    )


def assert_consistent(model: Callable[..., Any], *inputs: Any, **keywords: Any) -> None:
    """Raises AssertionError, with the explanation of `compare`, unless that is true."""
    __tracebackhide__ = True
    comparison = compare(model, *inputs, **keywords)
    if not comparison:
        traceback = comparison.routes[comparison.stage].traceback if comparison.stage else ""
        raise AssertionError(f"{comparison}\n\n{traceback}".strip())
