"""Results that PyTorch leaves open. A probe changes them, so that what follows is open too."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import torch


def _spoil(result: torch.Tensor, where: torch.Tensor, rival: torch.Tensor | None = None) -> bool:
    if not where.any():
        return False
    other = ~result if result.dtype == torch.bool else result + 1
    if rival is not None:
        other = rival.where(rival != result, other)
    result.data.copy_(other.where(where, result))
    return True


def _casts_out_of_range(source: torch.Tensor, result: torch.Tensor) -> bool:
    is_integer = not (result.is_floating_point() or result.is_complex())
    if not source.is_floating_point() or not is_integer or result.dtype == torch.bool:
        return False
    limits, whole = torch.iinfo(result.dtype), source.double().trunc()
    is_outside = ~((whole >= limits.min) & (whole <= limits.max)).expand_as(result)
    # Where eager wraps, vectorized code and GPUs saturate.
    saturated = torch.full_like(result, limits.max).where(whole > 0, limits.min)
    return _spoil(result, is_outside, saturated)


def _breaks_ties(operator: Any, args: Any, kwargs: Any, results: Any) -> bool:
    indices = results[1] if isinstance(results, tuple) else results
    if kwargs.get("stable") or not (isinstance(results, tuple) or "arg" in str(operator)):
        return False
    # Dense ranks, plus less than one by position, first rising and then falling.
    ranks = args[0].double().nan_to_num(torch.inf).unique(return_inverse=True)[1].double()
    ramp = torch.linspace(0, 0.5, ranks.numel(), dtype=torch.float64).view(ranks.shape)
    for untied in (ranks + ramp, ranks - ramp):
        other = operator(untied, *args[1:], **kwargs)
        other = other[1] if isinstance(other, tuple) else other
        if not torch.equal(other, indices):
            indices.data.copy_(other)
            return True
    return False


def _writes_twice(name: str, args: Any, kwargs: Any, result: torch.Tensor) -> bool:
    counts = torch.zeros(result.shape)
    if name == "index_put" and not (args[3:4] == (True,) or kwargs.get("accumulate")):
        if args[2].numel() > 1:
            torch.ops.aten.index_put_(counts, args[1], torch.ones(()), True)
    elif name == "scatter" and isinstance(args[3], torch.Tensor) and "reduce" not in kwargs:
        counts.scatter_add_(args[1], args[2], torch.ones(args[2].shape))
    elif name == "index_copy":
        counts.index_add_(args[1], args[2], torch.ones(args[3].shape))
    return _spoil(result, counts > 1)


def _overflows_in_some_order(args: Any, result: torch.Tensor) -> bool:
    """Threads and scans multiply parts first. An infinite part stays so, or is NaN beside a 0."""
    if not result.is_floating_point():
        return False
    logs, dim = args[0].double().abs().log(), args[1:2] or None
    rise = logs.nan_to_num(0, 0, 0).clamp_min(0).sum(dim, keepdim=True)
    most = torch.finfo(torch.promote_types(result.dtype, torch.float32)).max
    is_open = (rise > math.log(most)) & ((logs < 0).sum(dim, keepdim=True) > 0)
    if result.shape != logs.shape:
        is_open = is_open.view(result.shape)
    return _spoil(result, is_open, torch.full_like(result, torch.nan))


def _overlaps_itself(result: torch.Tensor) -> bool:
    if result.is_contiguous():
        return False
    extent = 1 + sum((size - 1) * step for size, step in zip(result.shape, result.stride()))
    offsets = torch.arange(extent).as_strided(result.shape, result.stride())
    shared = offsets.flatten().bincount(minlength=extent) > 1
    return _spoil(result.as_strided([extent], [1]), shared)


def blur(
    operators: dict[str, list[str]], operator: Any, args: Any, kwargs: Any, results: Any
) -> Iterator[str]:
    """Changes the open part of an operator's results in place, and yields the hazard's name.

    The names, and the `operators` that have each hazard, are those of program/hazard.h.
    """
    name = operator.overloadpacket.__name__.rstrip("_")
    with contextlib.suppress(RuntimeError, TypeError, IndexError):
        # Every conversion comes down to one of these.
        if name in ("_to_copy", "copy") and _casts_out_of_range(args[name == "copy"], results):
            yield "conversion"
        if name in operators["ties"] and _breaks_ties(operator, args, kwargs, results):
            yield "ties"
        if name in operators["duplicate-indices"] and _writes_twice(name, args, kwargs, results):
            yield "duplicate-indices"
        if name in operators["partial-product"] and _overflows_in_some_order(args, results):
            yield "partial-product"
        is_write = operator._schema.is_mutable and isinstance(results, torch.Tensor)
        if is_write and name not in ("fill", "zero") and _overlaps_itself(results):
            yield "self-overlap"
