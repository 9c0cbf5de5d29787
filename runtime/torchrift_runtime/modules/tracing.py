"""Which lines of a module Python runs itself, and at which Dynamo gives up."""

from __future__ import annotations

from collections.abc import Iterable
from types import CodeType
from typing import Any

import torch._dynamo.exc
from torch._dynamo.utils import orig_code_map

from ..frames import Message

FILE_NAME = "<program>"

_interpreted: set[int] = set()
_stopping: set[int] = set()


def note_line(code: CodeType, line: int) -> None:
    if code not in orig_code_map:  # Dynamo's own code keeps the lines of what it replaces
        _interpreted.add(line)


def note_stop(error: BaseException) -> None:
    stack: Iterable[Any] = getattr(error, "real_stack", None) or ()
    _stopping.update(frame.lineno for frame in stack if frame.filename == FILE_NAME)


def watch_graph_breaks() -> None:
    unsupported: Any = torch._dynamo.exc.Unsupported
    initialize = unsupported.__init__

    def noting(error: BaseException, *args: Any, **kwargs: Any) -> None:
        initialize(error, *args, **kwargs)
        note_stop(error)

    unsupported.__init__ = noting


def take() -> Message:
    lines = {"interpreted_lines": sorted(_interpreted), "stopping_lines": sorted(_stopping)}
    _interpreted.clear()
    _stopping.clear()
    return lines
