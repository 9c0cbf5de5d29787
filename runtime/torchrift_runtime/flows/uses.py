"""The transforms that a script makes, each with its last input, and their claims."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections import deque
from types import FrameType
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Transform

from ..frames import Message
from ..observing import origins, parts
from ..scripts import recipes
from .laws import Sides, claim, claims_of, in_float64
from .layers import of_transform

MOST_TRANSFORMS = 200
# Of one class from one line, as a training loop makes them. The last ones are kept.
MOST_ALIKE = 32
MOST_LITERAL_ELEMENTS = 256
MOST_SEARCHED = 5000
ASSERTIONS = {
    "inverse": "torch.testing.assert_close(t.inv(t(x).clone()), x, rtol=1e-3, atol=1e-3)",
    "jacobian": "jacobian = torch.autograd.functional.jacobian(t, x).reshape(x.numel(), -1)\n"
    "log_det = t.log_abs_det_jacobian(x, t(x)).expand(x.shape[: x.dim() - t.domain.event_dim])\n"
    "torch.testing.assert_close(log_det.sum(), jacobian.slogdet()[1], rtol=1e-3, atol=1e-3)",
    "codomain": "assert t.codomain.check(t(x)).all()",
    "layer-shape": "assert t.forward_shape(x.shape) == t(x).shape\n"
    "shape = t.log_abs_det_jacobian(x, t(x)).shape\n"
    "assert shape == x.shape[: x.dim() - t.domain.event_dim], shape",
}

_made: dict[tuple[type, int], deque[Transform]] = {}
_inputs: dict[int, Tensor | None] = {}
_has_dropped = False


def _line_that_makes(transform: Transform) -> int | None:
    """None for one that PyTorch or Pyro makes for its own ends."""
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and (
        frame.f_locals.get("self") is transform or "/transforms/" in frame.f_code.co_filename
    ):
        frame = frame.f_back
    if frame is None or origins.library_of(frame.f_code.co_filename):
        return None
    return next((script.f_lineno for script in origins.script_frames()), 0)


def watch(with_inputs: bool) -> None:
    base: Any = Transform
    construct, call, call_inverse = base.__init__, base.__call__, base._inv_call

    @functools.wraps(construct)
    def made(self: Transform, *args: Any, **kwargs: Any) -> None:
        global _has_dropped
        construct(self, *args, **kwargs)
        if (line := _line_that_makes(self)) is not None:
            alike = _made.setdefault((type(self), line), deque())
            alike.append(self)
            _inputs[id(self)] = None
            if len(alike) > MOST_ALIKE:
                _has_dropped |= _inputs.pop(id(alike.popleft()), None) is not None

    def note(transform: Transform, x: Any) -> Any:
        is_plain = type(x) in (Tensor, torch.nn.Parameter) and x.is_floating_point() and x.numel()
        if id(transform) in _inputs and is_plain:
            _inputs[id(transform)] = x.detach().clone()
        return x

    base.__init__ = made
    if with_inputs:
        base.__call__ = lambda self, x: call(self, note(self, x))
        base._inv_call = lambda self, y: note(self, call_inverse(self, y))


def are_any() -> bool:
    return bool(_made)


def _paths() -> dict[int, str]:
    """By id, an expression for what the script's variables lead to."""
    variables = vars(sys.modules["__main__"]).items()
    waiting = deque((name, value) for name, value in variables if not name.startswith("__"))
    paths: dict[int, str] = {}
    while waiting and len(paths) < MOST_SEARCHED:
        path, value = waiting.popleft()
        if paths.setdefault(id(value), path) != path:
            continue
        if isinstance(value, (list, tuple, torch.nn.ModuleList)):
            waiting += ((f"{path}[{index}]", item) for index, item in enumerate(value))
        elif isinstance(value, (torch.nn.Module, Transform, torch.distributions.Distribution)):
            fields = vars(value) | vars(value).get("_modules", {})
            waiting += ((parts.attribute(path, key), item) for key, item in fields.items())
    return paths


def _assertion(law: str, path: str | None, x: Tensor) -> str:
    with contextlib.suppress(recipes.NoRecipe):
        if path is not None:
            literal = recipes.literal(x, MOST_LITERAL_ELEMENTS)
            return f"import torch\nt, x = {path}, {literal}\n{ASSERTIONS[law]}\n"
    return ""


def claims() -> list[Message]:
    used = [
        (line, transform, x)
        for (_, line), alike in _made.items()
        for transform in alike
        if (x := _inputs[id(transform)]) is not None
    ]
    paths = _paths()
    found: list[Message] = []
    for line, transform, x in used[:MOST_TRANSFORMS]:
        path = paths.get(id(transform))
        layer = of_transform(path or "", transform)
        with in_float64():
            try:
                own = claims_of(layer, x)[0]
            except Exception as error:
                own = list(claim("inverse", layer, functools.partial(_raise, error)))
        found += (o | {"line": line, "assertion": _assertion(o["law"], path, x)} for o in own)
    if _has_dropped or len(used) > MOST_TRANSFORMS:
        why = f"only {MOST_TRANSFORMS} are examined, and of one line's the last {MOST_ALIKE}"
        found.append({"law": "inverse", "layer": "more", "type": "transforms", "left_out": why})
    return found


def _raise(error: Exception) -> Sides:
    raise error
