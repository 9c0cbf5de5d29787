"""Notices a program that has asked for CUDA graphs, and has got none."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from unittest import mock

import torch


@contextlib.contextmanager
def replays_expected(source: str, not_compared: list[str]) -> Iterator[None]:
    """Inductor falls back silently, as it does for a write to an input."""
    if '"triton.cudagraphs": True' not in source:
        yield
        return
    graph = torch.cuda.CUDAGraph
    with mock.patch.object(graph, "replay", autospec=True, side_effect=graph.replay) as replay:
        yield
    if not replay.called:
        not_compared.append("no CUDA graph was replayed")
