"""Feedback for libFuzzer: which lines of PyTorch's compiler stack and of Pyro a run reached."""

from __future__ import annotations

import re
import sys
import zlib
from inspect import CO_OPTIMIZED
from types import CodeType
from typing import Any

from . import tracing

TOOL_ID = 3
TRACKED = re.compile(
    r"/torch/(_dynamo|_functorch|_inductor|_decomp|_refs|_prims|_subclasses|fx|_meta_reg"
    r"|_?export|jit|nn).*"
    r"|/(torch/distributions|pyro)/.*"
)
# What these run depends on the caches, the clock or the collector, and not on the program.
UNREPEATABLE = re.compile(
    r"cache|cpp_builder|cpu_vec_isa|async_compile|compile_worker|/runtime/|metrics|logging|debug"
)

monitoring: Any = getattr(sys, "monitoring", None)
has_line_coverage = monitoring is not None
_features: set[int] = set()
# By file and line, the names of those that report each time that they are reached.
watched: dict[tuple[str, int], str] = {}
_watched_reached: set[str] = set()


def note(feature: str) -> None:
    _features.add(zlib.crc32(feature.encode()))


def _on_line(code: CodeType, line: int) -> Any:
    if code.co_filename == tracing.FILE_NAME:
        tracing.note_line(code, line)
    if watched and (name := watched.get((code.co_filename, line))):
        _watched_reached.add(name)
        note(name)
        return None
    path = TRACKED.search(code.co_filename)
    if path and code.co_flags & CO_OPTIMIZED and not UNREPEATABLE.search(path[0]):
        note(f"{path[0]}:{line}")
    return monitoring.DISABLE  # each line reports once in a process, and is free from then on


def start() -> None:
    if has_line_coverage and monitoring.get_tool(TOOL_ID) is None:
        monitoring.use_tool_id(TOOL_ID, "torchrift")
        monitoring.register_callback(TOOL_ID, monitoring.events.LINE, _on_line)
        monitoring.set_events(TOOL_ID, monitoring.events.LINE)


def take_watched() -> list[str]:
    reached = sorted(_watched_reached)
    _watched_reached.clear()
    return reached


def take() -> list[int]:
    features = sorted(_features)
    _features.clear()
    return features
