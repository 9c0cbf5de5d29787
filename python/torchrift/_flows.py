"""The laws of normalizing flows, on the caller's own."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Callable

from . import _core
from ._runtime import import_runtime


@dataclass(frozen=True)
class FlowCheck:
    """What `check_flow` found. It is true when a law was tried and none is broken."""

    # How many laws of layers hold, before the first that does not.
    held: int
    not_compared: tuple[str, ...]
    # The first layer that is wrong: its index in the flow, or the class of a lone one.
    layer: str | None = None
    law: str | None = None
    detail: str = ""

    def __bool__(self) -> bool:
        return self.law is None and self.held > 0

    def __repr__(self) -> str:
        verdict = f"{self.held} laws hold" if self else "no law could be tried"
        head = f"layer {self.detail}" if self.law else verdict
        return "\n".join([head, *(f"  not compared: {part}" for part in self.not_compared)])


def check_flow(
    flow: Any,
    x: Any,
    *,
    inverse: Callable[..., Any] | None = None,
    log_det: Callable[..., Any] | None = None,
) -> FlowCheck:
    """Holds each layer to its inverse, its Jacobian, its shapes and its codomain, at the points x.

    `flow` is a `Transform`; a transformed distribution, whose density is checked too and for which
    x is data; a module whose `forward` and `inverse` return a value and a log-determinant;
    `(forward, inverse, log_det)`; or a list of such layers. `log_det` takes x, or x and y.
    """
    whole = import_runtime("flows.whole")
    if inverse is not None or log_det is not None:
        flow = flow, inverse, log_det
    try:
        claims = whole.claims(flow, x)
    except whole.Unusable as error:
        raise _core.Error(str(error)) from error.__cause__
    result = json.loads(_core.check_flow(json.dumps(claims)))
    return FlowCheck(**result | {"not_compared": tuple(result["not_compared"])})
