"""The caller's own model on the routes, in the same trial as a campaign's programs."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from . import _core

DEFAULT_ROUTES = ("dynamo", "aot", "inductor")
RUNTIME = str(Path(__file__).parent / "share/torchrift/runtime")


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


@dataclass(frozen=True)
class Comparison:
    """What `compare` found, by route. It is true when a route ran and none differs."""

    routes: dict[str, RouteResult]

    @property
    def stage(self) -> str | None:
        """The first route that differs."""
        return next((name for name, r in self.routes.items() if r.verdict == "discrepancy"), None)

    @property
    def consistent(self) -> bool:
        return self.stage is None and any(result.ran for result in self.routes.values())

    def __bool__(self) -> bool:
        return self.consistent

    def __repr__(self) -> str:
        lines = ["no route differs from eager" if self else "no route ran, so nothing was compared"]
        if self.stage:
            lines = [f"{self.stage} differs from eager"]
        for name, result in self.routes.items():
            verdict = f"{result.verdict} ({result.kind})" if result.kind else result.verdict
            lines.append(f"  {name:<10} {verdict}{': ' if result.detail else ''}{result.detail}")
            left_out = (part for part in result.not_compared if part != result.detail)
            lines += (f"{'':<13}not compared: {part}" for part in left_out)
        return "\n".join(lines)


def compare(
    model: Callable[..., Any], *inputs: Any, routes: Iterable[str] = DEFAULT_ROUTES
) -> Comparison:
    """Runs a function or a module in eager and on each route, and compares all that it does.

    The routes are dynamo, aot, inductor, inference, export, aoti, fx, jit, copy and backend:NAME.
    Each run gets its own copy of the module and the inputs; what a function reaches through a
    closure or a global is not copied. Dynamo's caches are reset. An exception of the eager run is
    raised.
    """
    if RUNTIME not in sys.path:
        sys.path.append(RUNTIME)
    from torchrift_runtime.models import Model

    names = routes.split(",") if isinstance(routes, str) else list(routes)
    live = Model(model, inputs)

    def run(request: str) -> bytes:
        reply = live.run(json.loads(request))
        return json.dumps(reply, ensure_ascii=False).encode(errors="replace")

    results = json.loads(_core.compare(json.dumps(live.facts()), names or [""], run))
    return Comparison(
        {
            name: RouteResult(**result | {"not_compared": tuple(result["not_compared"])})
            for name, result in results
        }
    )


def assert_consistent(
    model: Callable[..., Any], *inputs: Any, routes: Iterable[str] = DEFAULT_ROUTES
) -> None:
    """Raises AssertionError, with the explanation of `compare`, unless that is true."""
    __tracebackhide__ = True
    comparison = compare(model, *inputs, routes=routes)
    if not comparison:
        traceback = comparison.routes[comparison.stage].traceback if comparison.stage else ""
        raise AssertionError(f"{comparison}\n\n{traceback}".strip())
