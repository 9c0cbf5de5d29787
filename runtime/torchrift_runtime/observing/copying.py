"""Deep copies of what people really have, which `copy.deepcopy` alone refuses."""

from __future__ import annotations

import copy
import traceback
from typing import Any, TypeVar

import torch
from torch.overrides import TorchFunctionMode

Value = TypeVar("Value")


class _CuttingHistory(TorchFunctionMode):
    """A tensor that autograd has computed, such as `weight_norm`'s weight, becomes a leaf."""

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone().requires_grad_()
        return func(*args, **(kwargs or {}))


def copy_of(value: Value) -> Value:
    """What cannot be copied at all, such as a lock or an open file, is shared."""
    shared: dict[int, object] = {}
    while True:
        try:
            with _CuttingHistory():
                return copy.deepcopy(value, dict(shared))
        except TypeError as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            refused = [f.f_locals["x"] for f in frames if f.f_code is copy.deepcopy.__code__][-1]
            if isinstance(refused, (torch.Tensor, torch.nn.Module)) or id(refused) in shared:
                raise
            shared[id(refused)] = refused
