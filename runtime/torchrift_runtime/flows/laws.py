"""Both sides of each law of a layer, at the user's inputs, for trial/laws.cpp to judge."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any, Callable

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map

from ..frames import Message
from ..observing.snapshots import Snapshot
from ..observing.values import Node
from .layers import Layer

# What float32 would lose of a value. The laws are computed in float64.
ROUNDING = 1e-7
# A Jacobian takes a backward pass for each element of an event.
LARGEST_EVENT = 4096
MOST_JACOBIAN_ELEMENTS = 1 << 25
# Below this ratio of a Jacobian's singular values, a layer has flattened out.
FLATTEST = 1e-6

# The actual value, the expected one, and how far rounding may move each element.
Sides = tuple[tuple[str, object], ...]


class NotTried(Exception):
    """With the reason."""


class _InFloat64(TorchFunctionMode):
    """Reaches the weights that a function closes over, which no copy does."""

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        def widened(value: Any) -> Any:
            return value.double() if torch.is_tensor(value) and value.is_floating_point() else value

        name = getattr(func, "__name__", "")
        is_write = name.startswith("__set") or (name.endswith("_") and not name.endswith("__"))
        kept = len(args) if name == "__get__" else int(is_write)
        args = (*args[:kept], *tree_map(widened, tuple(args[kept:])))
        return func(*args, **tree_map(widened, kwargs or {}))


@contextlib.contextmanager
def in_float64() -> Iterator[None]:
    dtype = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.random.fork_rng([]),
            _InFloat64(),
        ):
            yield
    finally:
        torch.set_default_dtype(dtype)


def slack(function: Callable[[Tensor], Tensor], x: Tensor, value: Tensor) -> Tensor:
    """How far the value moves when x is rounded either way."""
    step = ROUNDING * x.abs().clamp(min=ROUNDING**0.5)
    moves = [(function(x + sign * step) - value).abs() for sign in (1, -1)]
    return torch.maximum(*moves).nan_to_num(math.inf, math.inf)


class Laws:
    def __init__(self, layer: Layer, x: Tensor) -> None:
        self._layer = layer
        self._x = x.detach().double().clone()
        self.y = layer.forward(self._x.clone()).detach()
        declared = layer.transform.domain.event_dim if layer.transform else max(x.dim() - 1, 1)
        self._event_rank = min(declared, x.dim())
        # Whole rows where that is cheap, which also shows an event that is declared too small.
        is_cheap = x.dim() > 1 and math.prod(x.shape[1:]) ** 2 <= LARGEST_EVENT
        rank = max(self._event_rank, x.dim() - 1) if is_cheap else self._event_rank
        self._batch = x.shape[: x.dim() - rank]

    def _rows(self, tensor: Tensor) -> Tensor:
        return tensor.reshape(self._batch.numel(), -1)

    def _jacobians(self, x: Tensor) -> Tensor:
        size = self._rows(x).size(1)
        if self.y.numel() != x.numel():
            raise NotTried("it changes the number of elements")
        if size > LARGEST_EVENT or size * x.numel() > MOST_JACOBIAN_ELEMENTS:
            raise NotTried(
                f"the Jacobians of {x.numel()} elements in events of {size} are too large"
            )
        self._require_separate_members()
        x, y = self._followed(x)
        if not y.requires_grad:
            raise NotTried("autograd cannot follow it")
        return torch.stack([self._gradient(column.sum(), x) for column in y.unbind(1)], 1)

    def _followed(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x = x.clone().requires_grad_()
        return x, self._rows(self._layer.forward(x.clone()))

    def _gradient(self, part: Tensor, x: Tensor) -> Tensor:
        return self._rows(torch.autograd.grad(part, x, retain_graph=True)[0])

    def _require_separate_members(self) -> None:
        x, y = self._followed(self._x)
        last = y[-1] @ torch.arange(y.size(1)).cos()
        if last.requires_grad and self._gradient(last, x)[:-1].nan_to_num().any():
            raise NotTried("it mixes the members of a batch, as a batch norm does in training")

    @functools.cached_property
    def _jacobian(self) -> Tensor:
        return self._jacobians(self._x)

    @functools.cached_property
    def _is_flat(self) -> Tensor:
        singular = torch.linalg.svdvals(self._jacobian.nan_to_num(0, 0, 0))
        is_flat: Tensor = singular[:, -1] <= FLATTEST * singular[:, 0].clamp(min=1)
        return is_flat

    def _declared(self, x: Tensor) -> Tensor:
        if self._layer.log_det is None:
            raise NotImplementedError
        x = x.clone()
        return torch.as_tensor(self._layer.log_det(x, self._layer.forward(x))).detach().double()

    def _declared_by_row(self, x: Tensor) -> Tensor:
        declared = self._declared(x)
        events = x.shape[: x.dim() - self._event_rank]
        if self._layer.transform is None and declared.dim() > len(events):
            return self._rows(declared).sum(1)  # one for each element, or with a last size of 1
        return self._rows(declared.expand(events)).sum(1)

    def shape(self) -> Sides:
        if (transform := self._layer.transform) is None:
            raise NotImplementedError
        declared, actual = tuple(transform.forward_shape(self._x.shape)), tuple(self.y.shape)
        if declared != actual:
            return ("forward_shape(x.shape)", declared), ("the result's shape", actual)
        batch = tuple(self.y.shape[: self.y.dim() - transform.codomain.event_dim])
        shape = tuple(self._declared(self._x).shape)
        fits = len(shape) <= len(batch) and all(
            size in (1, wanted) for size, wanted in zip(shape[::-1], batch[::-1])
        )
        return ("the log-determinant's shape", batch if fits else shape), ("the batch's", batch)

    def inverse(self) -> Sides:
        if (inverse := self._layer.inverse) is None:
            raise NotImplementedError
        back = inverse(self.y.clone()).detach()  # a copy, which no cache knows
        if back.shape != self._x.shape:
            raise NotTried("it broadcasts its input")
        self._require_separate_members()
        allowed = slack(lambda y: inverse(y).detach(), self.y, back)
        # Where the forward pass has lost x, any point with the same result is right.
        again = self._layer.forward(back.clone()).detach()
        is_same = self._rows((again - self.y).abs() <= ROUNDING * self.y.abs()).all(1, True)
        gap = self._rows((back - self._x).abs())
        allowed = gap.where(is_same, self._rows(allowed))
        return ("inverse(forward(x))", back.double()), ("x", self._x), ("slack", allowed)

    def jacobian(self) -> Sides:
        declared, exact = self._declared_by_row(self._x), self._jacobian.slogdet()[1]
        allowed = slack(self._declared_by_row, self._x, declared)
        allowed += slack(lambda x: self._jacobians(x).slogdet()[1], self._x, exact)
        allowed[self._is_flat] = math.inf
        return (
            ("its log-determinant", declared),
            ("that of its Jacobian", exact),
            ("slack", allowed),
        )

    def codomain(self) -> Sides:
        if (transform := self._layer.transform) is None:
            raise NotImplementedError
        inside = transform.codomain.check(self.y)
        if not inside.all() and (self._is_flat.any() or not self.y.isfinite().all()):
            raise NotTried("it is ill-conditioned at these inputs")
        outside = int(inside.logical_not().sum())
        return (f"the number of results outside {transform.codomain}", outside), ("allowed", 0)


def claim(law: str, layer: Layer, sides: Callable[[], Sides]) -> Iterator[Message]:
    """Nothing for a law that the layer does not promise."""
    head = {"law": law, "layer": layer.name or layer.type, "type": layer.type}
    try:
        values = sides()
    except NotImplementedError:
        return
    except Exception as error:
        reason = f"it raises {type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        yield head | {"left_out": str(error) if isinstance(error, NotTried) else reason}
        return
    nodes = [
        Node("output", name, numbers=value)
        if isinstance(value, Tensor)
        else Node("output", name, "str", str(value))
        for name, value in values
    ]
    snapshots = [Snapshot(node).encoded() for node in nodes]
    yield head | {"is_users": layer.is_users, "outcome": "returned", "snapshots": snapshots}


def claims_of(layer: Layer, x: Tensor) -> tuple[list[Message], Tensor]:
    """With the layer's result. What its forward pass raises is raised."""
    laws = Laws(layer, x)
    transform = layer.transform
    if transform is not None and not transform.domain.check(x).all():

        def outside() -> Sides:
            raise NotTried(f"its input lies outside {transform.domain}")

        return list(claim("inverse", layer, outside)), laws.y
    by_name = {
        "layer-shape": laws.shape,
        "inverse": laws.inverse,
        "jacobian": laws.jacobian,
        "codomain": laws.codomain,
    }
    return [one for law, sides in by_name.items() for one in claim(law, layer, sides)], laws.y
