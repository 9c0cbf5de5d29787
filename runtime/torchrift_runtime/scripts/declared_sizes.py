"""Whether a call's arguments lie within what the script has declared to `torch.export`."""

from __future__ import annotations

import inspect
from typing import Any, Callable

import torch
from torch.utils._pytree import tree_map

Promise = Callable[[Any, Any], bool]


def _fits_dim(declared: Any, example: int, size: int, chosen: dict[str, int]) -> bool:
    if not hasattr(declared, "__name__"):  # fixed, or left for export to decide
        return size == example and not str(declared).count("AUTO") + str(declared).count("DYNAMIC")
    if hasattr(declared, "root"):  # such as 3 * n + 1
        size, rest = divmod(size - declared.fn(0), declared.fn(1) - declared.fn(0))
        return not rest and _fits_dim(declared.root, example, size, chosen)
    is_in_range = max(declared.min, 1) <= size <= declared.max
    return is_in_range and chosen.setdefault(declared.__name__, size) == size


def _fits(declared: Any, example: Any, value: Any, chosen: dict[str, int]) -> bool:
    if isinstance(example, torch.Tensor):
        if not torch.is_tensor(value) or (value.dim(), value.dtype) != (
            example.dim(),
            example.dtype,
        ):
            return False
        dims = declared if isinstance(declared, dict) else dict(enumerate(declared or ()))
        return all(
            _fits_dim(dims.get(dim, dims.get(dim - value.dim())), old, new, chosen)
            for dim, (old, new) in enumerate(zip(example.shape, value.shape))
        )
    if isinstance(example, (dict, list, tuple)):
        keys = list(example) if isinstance(example, dict) else range(len(example))
        return len(value) == len(example) and all(
            _fits(declared and declared[key], example[key], value[key], chosen) for key in keys
        )
    return type(example) in (int, float, bool, str, type(None)) and bool(example == value)


def promise_of(module: Any, args: Any, kwargs: Any, dynamic_shapes: Any) -> Promise:
    def outline(value: Any) -> Any:
        is_tensor = isinstance(value, torch.Tensor) and not value.is_nested
        return torch.empty(value.shape, dtype=value.dtype, device="meta") if is_tensor else value

    example_args, example_kwargs = tree_map(outline, (args, kwargs))

    def promises(given: Any, given_by_name: Any) -> bool:
        try:
            bind = inspect.signature(module.forward).bind
            examples = dict(bind(*example_args, **example_kwargs).arguments)
            declared = dynamic_shapes
            if isinstance(declared, (tuple, list)):
                declared = dict(zip(examples, declared))
            return _fits(declared, examples, dict(bind(*given, **given_by_name).arguments), {})
        except (AttributeError, KeyError, IndexError, TypeError):  # not even shaped like them
            return False

    return promises
