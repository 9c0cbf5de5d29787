"""Python expressions that make a value again, or one like it."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.overrides

LONGEST_SEQUENCE = 8
LONGEST_TEXT = 60
SMALL_TENSOR = 12


class NoRecipe(Exception):
    """The value cannot be spelled."""


def function_name(function: Any) -> str:
    name = getattr(function, "__name__", "")
    for prefix in ("", ".nn.functional", ".linalg", ".special", ".fft"):
        module: Any = torch
        for part in prefix.split(".")[1:]:
            module = getattr(module, part)
        for alias in (name, name.replace("_", ""), name.partition("_")[2]):
            if alias and vars(module).get(alias) is function:
                return f"torch{prefix}.{alias}"
    if isinstance(function, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        return f"torch.ops.{function}"
    raise NoRecipe


def plain(value: Any, longest: int = LONGEST_SEQUENCE) -> str:
    """For what a literal can say."""
    if type(value) is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or value is ... or type(value) in (bool, int, float):
        return "..." if value is ... else repr(value)
    if type(value) is str and len(value) <= LONGEST_TEXT:
        return repr(value)
    if isinstance(value, (torch.dtype, torch.memory_format, torch.layout)):
        return str(value)
    if isinstance(value, torch.device):
        return repr(str(value))
    if type(value) in (list, tuple, torch.Size) and len(value) <= longest:
        return sequence(value, [plain(item, longest) for item in value])
    raise NoRecipe


def sequence(like: object, items: list[str]) -> str:
    if isinstance(like, list):
        return f"[{', '.join(items)}]"
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _options(tensor: torch.Tensor, usual: tuple[torch.dtype, ...], with_grad: bool) -> str:
    dtype = "" if tensor.dtype in usual else f", dtype={tensor.dtype}"
    return dtype + ", requires_grad=True" * (with_grad and tensor.requires_grad)


def _sizes(shape: Any) -> str:
    return ", ".join(map(str, shape)) or "()"


def ones(tensor: torch.Tensor) -> str:
    name = "ones" if tensor.is_floating_point() or tensor.dtype == torch.bool else "zeros"
    return f"torch.{name}({_sizes(tensor.shape)}{_options(tensor, (torch.float32,), False)})"


def similar(tensor: torch.Tensor) -> str:
    """Random elements of the same range, in the same order of dimensions."""
    strides = tensor.stride()
    order = sorted(range(tensor.dim()), key=lambda dim: -strides[dim])
    order = list(range(tensor.dim())) if tensor.is_contiguous() else order
    shape = tuple(tensor.shape[dim] for dim in order)
    if tensor.is_floating_point() or tensor.is_complex():
        name = "randn" if tensor.is_complex() or (tensor < 0).any() else "rand"
        text = f"torch.{name}({_sizes(shape)}{_options(tensor, (torch.float32,), True)})"
    else:
        bound = max(int(tensor.max()), 0) + 1 if tensor.numel() else 1
        text = f"torch.randint({bound}, {shape}{_options(tensor, (torch.int64,), False)})"
    if order == sorted(order):
        return text
    return f"{text}.permute({_sizes(order.index(dim) for dim in range(len(order)))})"


def literal(tensor: torch.Tensor, most_elements: int, digits: int = 9) -> str:
    def spell(item: Any) -> str:
        if isinstance(item, list):
            return f"[{', '.join(map(spell, item))}]"
        return plain(float(f"{item:.{digits}g}") if isinstance(item, float) else item)

    if not 0 < tensor.numel() <= most_elements:
        raise NoRecipe
    usual = (torch.float32, torch.int64, torch.bool)
    return f"torch.tensor({spell(tensor.tolist())}{_options(tensor, usual, True)})"


def alternatives(value: Any) -> list[str]:
    """The simplest first; none for a value that cannot be spelled."""
    try:
        if type(value) in (torch.Tensor, torch.nn.Parameter):
            # A parameter's values are the user's weights, which a reproducer does not give away.
            if value.numel() in range(1, SMALL_TENSOR + 1) and type(value) is torch.Tensor:
                return [ones(value), similar(value), literal(value, SMALL_TENSOR, 4)]
            return [ones(value), similar(value)]
        if type(value) is float and value != round(value, 2) and math.isfinite(value):
            return [plain(float(f"{value:.2g}")), plain(value)]
        is_function = type(value).__name__ in ("function", "builtin_function_or_method")
        return [function_name(value) if is_function else plain(value)]
    except (NoRecipe, RuntimeError, TypeError):
        return []
