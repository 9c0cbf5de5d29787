"""One shape for the layers of a flow, whichever library they are from."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass
from typing import Any, Callable

import torch
from torch import Tensor
from torch.distributions import Transform

from ..observing import origins
from ..observing.copying import copy_of


@dataclass
class Layer:
    name: str
    type: str
    is_users: bool
    forward: Callable[[Tensor], Tensor]
    inverse: Callable[[Tensor], Tensor] | None
    log_det: Callable[[Tensor, Tensor], Any] | None
    # A `Transform`, which declares its domain, its codomain and its shapes.
    transform: Any = None


def _is_one_to_one(transform: Transform) -> bool:
    """A user's class that has not said so is taken for one, as its callers take it."""
    owner = next(base for base in type(transform).__mro__ if "bijective" in vars(base))
    is_unsaid = owner is Transform and "bijective" not in vars(transform)
    return bool(transform.bijective) or (is_unsaid and origins.is_users_class(type(transform)))


def of_transform(name: str, original: Transform) -> Layer:
    transform = copy_of(original)
    is_inverted = isinstance(transform, torch.distributions.transforms._InverseTransform)
    kind = type(transform.inv if is_inverted else transform)
    layer = Layer(
        name, kind.__name__, origins.is_users_class(kind), transform, None, None, transform
    )
    if _is_one_to_one(transform.inv if is_inverted else transform):
        layer.inverse, layer.log_det = transform.inv, transform.log_abs_det_jacobian
    return layer


def _of_callables(name: str, callables: tuple[Any, ...]) -> Layer:
    forward, inverse, log_det = copy_of(callables)
    owner = getattr(forward, "__self__", forward)
    label = getattr(owner, "__name__", type(owner).__name__)
    if log_det is None:
        return Layer(name, label, True, forward, inverse, None)
    parameters = (
        () if inspect.isbuiltin(log_det) else inspect.signature(log_det).parameters.values()
    )
    takes_both = sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters) == 2
    return Layer(
        name, label, True, forward, inverse, log_det if takes_both else lambda x, _: log_det(x)
    )


def _of_module(name: str, original: Any) -> Layer:
    """`forward` and `inverse` each return a value and a log-determinant."""
    module = copy_of(original)

    def part(index: int, function: Callable[[Tensor], Any], x: Tensor, *_: Tensor) -> Any:
        pair = function(x)
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            kind = type(pair).__name__
            raise TypeError(f"it returns a {kind}, and not a value with its log-determinant")
        return pair[index]

    kind = type(module)
    return Layer(
        name,
        kind.__name__,
        origins.is_users_class(kind),
        functools.partial(part, 0, module),
        functools.partial(part, 0, module.inverse),
        functools.partial(part, 1, module),
    )


def _is_triple(flow: Any) -> bool:
    is_plain = isinstance(flow, (tuple, list)) and len(flow) == 3 and callable(flow[0])
    return is_plain and not any(
        isinstance(part, (Transform, tuple, list)) or hasattr(part, "inverse") for part in flow
    )


def layers_of(flow: Any, name: str = "") -> list[Layer]:
    """Copies, in the order in which values meet them. Raises TypeError for what is no flow."""
    if _is_triple(flow):
        return [_of_callables(name, tuple(flow))]
    if isinstance(flow, (tuple, list, torch.nn.ModuleList, torch.nn.Sequential)):
        named = ((f"{name}.{index}".lstrip("."), part) for index, part in enumerate(flow))
        return [layer for path, part in named for layer in layers_of(part, path)]
    is_partial = isinstance(
        flow, (torch.distributions.CatTransform, torch.distributions.StackTransform)
    )
    for attribute in () if is_partial else ("parts", "transforms", "flows"):
        if isinstance(getattr(flow, attribute, None), (tuple, list, torch.nn.ModuleList)):
            return layers_of(list(getattr(flow, attribute)), name)
    if isinstance(flow, Transform):
        return [of_transform(name, flow)]
    if isinstance(flow, torch.nn.Module) and hasattr(flow, "inverse"):
        return [_of_module(name, flow)]
    raise TypeError(
        f"a {type(flow).__name__} is no flow: give a Transform, a transformed distribution, "
        "(forward, inverse, log_det), or a list of layers"
    )
