"""Describes an exception that a script met, with the place in the user's code."""

from __future__ import annotations

import linecache
import os
import sys
import traceback
from collections import Counter

from ..frames import Message
from ..observing import failures, origins

# A frame that shows this often in one traceback is part of the recursion.
REPEATS = 5
PRINTED_FRAMES = 30


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    return chain


def places(error: BaseException) -> list[tuple[str, str, int]]:
    """File, function and line of each frame, the innermost last, without torchrift's own."""
    return [
        (frame.f_code.co_filename, frame.f_code.co_name, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(origins.OWN_FOLDER)
    ]


def _recursing_function(error: BaseException) -> str:
    counts = Counter(name for file, name, _ in places(error) if origins.is_users_file(file))
    return min((name for name, count in counts.items() if count >= REPEATS), default="")


def describe(error: BaseException) -> Message:
    # Dynamo reports a recursion as something that it declines.
    recursion = next((e for e in _causes(error) if isinstance(e, RecursionError)), None)
    if recursion is None:
        return failures.describe(error)
    # Printing a thousand frames would take longer than the run.
    recursion.__suppress_context__ = True
    sys.tracebacklimit = PRINTED_FRAMES
    function = _recursing_function(recursion)
    message = "maximum recursion depth exceeded" + (f" in {function}" if function else "")
    return {**failures.describe(recursion), "message": message}


def describe_ending(error: BaseException) -> Message:
    """Of a missing attribute, what matters is who asked: else any look-up would do to keep it."""
    failure = describe(error)
    if failure["frame"].endswith(":__getattr__") and isinstance(error, AttributeError):
        file, function, _ = [place for place in places(error) if place[1] != "__getattr__"][-1]
        if origins.library_of(file):
            failure["frame"] = f"{origins.library_of(file)}:{function}"
    return failure


def locate(error: BaseException) -> Message:
    """The innermost line of the user's that led to the error."""
    for file, _, line in reversed(places(error)):
        if origins.is_users_file(file):
            return {
                "file": "" if file == origins.script_path else os.path.basename(file),
                "line": line,
                "text": linecache.getline(file, line).strip(),
            }
    return {}
