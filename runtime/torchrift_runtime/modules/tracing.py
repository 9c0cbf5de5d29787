"""Which lines of a module Python runs itself, and at which Dynamo gives up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

import torch._dynamo.exc
from torch._dynamo.utils import orig_code_map

from ..frames import Message

FILE_NAME = "<program>"

_interpreted: set[int] = set()
_stopping: set[int] = set()
# They end a call where no graph may break, and the program's own `except` may catch them.
refusals: list[BaseException] = []


def note_line(code: CodeType, line: int) -> None:
    if code not in orig_code_map:  # Dynamo's own code keeps the lines of what it replaces
        _interpreted.add(line)


def note_stop(error: BaseException) -> None:
    stack: Iterable[Any] = getattr(error, "real_stack", None) or ()
    _stopping.update(frame.lineno for frame in stack if frame.filename == FILE_NAME)


def _watch(kind: Any, note: Callable[[BaseException], None]) -> None:
    initialize = kind.__init__

    def noting(error: BaseException, *args: Any, **kwargs: Any) -> None:
        initialize(error, *args, **kwargs)
        note(error)

    kind.__init__ = noting


def watch_stops() -> None:
    _watch(torch._dynamo.exc.Unsupported, note_stop)
    if refusal := getattr(torch._dynamo.exc, "UncapturedHigherOrderOpError", None):
        _watch(refusal, refusals.append)


def take() -> Message:
    lines = {"interpreted_lines": sorted(_interpreted), "stopping_lines": sorted(_stopping)}
    refusals.clear()
    _interpreted.clear()
    _stopping.clear()
    return lines
