"""The claims of a whole flow, for `check_flow`. Each layer gets what the one before it gives."""

from __future__ import annotations

import contextlib
from typing import Any

import torch
from torch import Tensor

from ..frames import Message
from ..observing import origins
from ..observing.copying import copy_of
from .laws import Sides, claim, claims_of, in_float64, slack
from .layers import Layer, layers_of


class Unusable(Exception):
    """With a message for the user."""


def _base_points(distribution: Any, layers: list[Layer], x: Tensor) -> Tensor:
    """Where the data comes from. A flow that runs only forward gets draws of its base."""
    with contextlib.suppress(Exception):
        for layer in reversed(layers):
            assert layer.inverse is not None
            x = layer.inverse(x).detach()
        if x.isfinite().all():
            return x
    torch.manual_seed(0)
    draws: Tensor = distribution.base_dist.sample((8,))
    return draws


def _density(original: Any, layers: list[Layer], x: Tensor, starts_at_base: bool) -> Sides:
    """The change of variables, with the log-determinants that the layers declare."""
    distribution = copy_of(original)
    base = distribution.base_dist if starts_at_base else distribution.base
    start = x

    def terms(x: Tensor) -> tuple[Tensor, Tensor]:
        first, log_dets = x, []
        for layer in layers:
            if layer.log_det is None:
                raise NotImplementedError
            y = layer.forward(x)
            log_dets.append(torch.as_tensor(layer.log_det(x, y)) * (-1 if starts_at_base else 1))
            x = y
        actual = distribution.log_prob(x if starts_at_base else first).detach()
        parts = [base.log_prob(first if starts_at_base else x), *log_dets]
        summed = (p.flatten(actual.dim()).sum(-1) if p.dim() > actual.dim() else p for p in parts)
        return actual, sum(summed, torch.zeros_like(actual)).detach()

    actual, expected = terms(start)
    allowed = slack(lambda x: torch.sub(*terms(x)), start, actual - expected)
    return ("log_prob(x)", actual), ("the change of variables", expected), ("slack", allowed)


def claims(flow: Any, x: object) -> list[Message]:
    if not isinstance(x, Tensor) or not x.is_floating_point() or x.numel() == 0:
        raise Unusable("x must be a floating-point tensor with at least one element")
    is_distribution = isinstance(flow, torch.distributions.Distribution)
    # Otherwise its `transform` leads from the data to its `base`, as in zuko.
    starts_at_base = is_distribution and hasattr(flow, "transforms")
    try:
        leads_to_base = is_distribution and not starts_at_base and hasattr(flow, "base")
        layers = layers_of(flow.transform if leads_to_base else flow)
    except TypeError as error:
        raise Unusable(str(error)) from None
    found: list[Message] = []
    with in_float64():
        start = x.detach().double()
        value = start = _base_points(flow, layers, start) if starts_at_base else start
        for layer in layers:
            try:
                own, value = claims_of(layer, value)
            except Exception as error:
                name = f"{layer.name} ({layer.type})" if layer.name else layer.type
                raise Unusable(f"{name} raises {type(error).__name__}: {error}") from error
            found += own
        if is_distribution:
            kind = type(flow)
            whole = Layer("", kind.__name__, origins.is_users_class(kind), lambda x: x, None, None)
            found += claim("density", whole, lambda: _density(flow, layers, start, starts_at_base))
    return found
