"""Records a Pyro model as the straight line of sample sites that it ran."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

import pyro.distributions
import torch

from . import recipes

MOST_EVENT_ELEMENTS = 64


def _one_event(tensor: torch.Tensor, event_rank: int) -> str:
    """Plates broadcast the first member of a batch to the rest."""
    first = tensor.detach()[(0,) * max(tensor.dim() - event_rank, 0)]
    return recipes.literal(first, MOST_EVENT_ELEMENTS, 7)


def _distribution(site: str, fn: Any, extra_rank: int = 0) -> str:
    if isinstance(fn, torch.distributions.Independent):
        rank = fn.reinterpreted_batch_ndims
        return f"{_distribution(site, fn.base_dist, extra_rank + rank)}.to_event({rank})"
    name = type(fn).__name__
    if name in ("ExpandedDistribution", "MaskedDistribution"):
        return _distribution(site, fn.base_dist, extra_rank)
    if not hasattr(pyro.distributions, name):
        raise recipes.NoRecipe
    parameters = inspect.signature(getattr(torch.distributions, name, type(fn))).parameters
    arguments = []
    for key, parameter in parameters.items():
        is_optional = parameter.default is None
        if key == "validate_args" or (is_optional and key not in ("probs", "scale_tril")):
            continue
        value = getattr(fn, key, NotImplemented)
        if not isinstance(value, torch.Tensor):
            arguments.append(f"{key}={recipes.plain(value)}")
            continue
        text = _one_event(value, value.dim() - len(fn.batch_shape) + extra_rank)
        text = f"pyro.param('{site}.{key}', {text})" if value.requires_grad else text
        is_next = len(arguments) == list(parameters).index(key) and "=" not in "".join(arguments)
        arguments.append(text if is_next else f"{key}={text}")
    return f"dist.{name}({', '.join(arguments)})"


def _function(name: str, trace: Any) -> Iterator[str]:
    sites = [site for site in trace.nodes.values() if site["type"] == "sample"]
    plates = {f.name: f for site in sites for f in site["cond_indep_stack"] if f.vectorized}
    yield f"def {name}():"
    for index, frame in enumerate(plates.values()):
        yield f"    plate{index or ''} = pyro.plate({frame.name!r}, {frame.size}, dim={frame.dim})"
    for site in sites:
        arguments = [repr(site["name"]), _distribution(site["name"], site["fn"])]
        if site["is_observed"]:
            arguments.append(f"obs={_one_event(site['value'], len(site['fn'].event_shape))}")
        infer = {k: v for k, v in site["infer"].items() if k in ("enumerate", "num_samples") and v}
        arguments += [f"infer={infer}"] if infer else []
        inside = [list(plates).index(f.name) for f in site["cond_indep_stack"] if f.vectorized]
        context = ", ".join(f"plate{index or ''}" for index in inside)
        yield f"    {f'with {context}: ' if context else ''}pyro.sample({', '.join(arguments)})"
    yield "    pass"


def script_of(elbo: Any, method: str, model_trace: Any, guide_trace: Any) -> list[str]:
    """One script, or none when a site cannot be spelled."""
    is_bounded = elbo.max_plate_nesting != float("inf")
    nesting = f"max_plate_nesting={elbo.max_plate_nesting}" if is_bounded else ""
    try:
        lines = [
            "import pyro\nimport pyro.distributions as dist\nimport torch",
            *_function("model", model_trace),
            *_function("guide", guide_trace),
            f"pyro.infer.{type(elbo).__name__}({nesting}).{method}(model, guide)\n",
        ]
    except (recipes.NoRecipe, AttributeError, IndexError):
        return []
    return ["\n".join(lines)]
