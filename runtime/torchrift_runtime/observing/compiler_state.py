"""The state of the process that compiling reads or changes."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import torch
import torch._dynamo


def compiled_graphs() -> int:
    return int(torch._dynamo.utils.counters["stats"]["unique_graphs"])


def matching(is_on: bool) -> contextlib.AbstractContextManager[Any]:
    """Has Inductor draw eager's random numbers, and round half precision as eager does."""
    if not is_on:
        return contextlib.nullcontext()
    config: Any = importlib.import_module("torch._inductor.config")
    options = [
        key for key in ("fallback_random", "emulate_precision_casts") if hasattr(config, key)
    ]
    patch: contextlib.AbstractContextManager[Any] = config.patch(dict.fromkeys(options, True))
    return patch


@contextlib.contextmanager
def validation_kept() -> Iterator[None]:
    """The first `torch.compile` of a process turns off the validation of distributions for good."""
    distribution: Any = torch.distributions.Distribution
    validates = distribution._validate_args
    try:
        yield
    finally:
        if distribution._validate_args != validates:
            distribution.set_default_validate_args(validates)
            # So that the next one is the first again.
            patcher: Any = torch._dynamo.eval_frame.TorchPatcher
            patcher.patch.cache_clear()
