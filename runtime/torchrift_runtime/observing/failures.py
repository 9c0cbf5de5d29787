"""Describes an exception by its root cause."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from ..frames import Message

LIBRARIES = ("torch", "pyro")
# The compiler stack wraps what went wrong in these.
WRAPPERS = {
    "BackendCompilerFailed",
    "ConversionError",
    "InductorError",
    "InternalTorchDynamoError",
    "LoweringException",
    "TorchRuntimeError",
}
WRAPPER_MESSAGES = ("Dynamo failed to run FX node", "Failed running ")
# Frames that only pass a call or an error on.
PLUMBING = re.compile(
    r":(_check\w*|__call__|_?redispatch|_op_dk|decompose|wrap\w*|inner|_fn)$|/utils/_device\.py:"
)
REPEATS_OF_A_CYCLE = 40
LONGEST_TEXT = 20_000


def _wrapped(error: BaseException) -> BaseException | None:
    name = type(error).__name__
    if not (name in WRAPPERS or "Observed" in name or str(error).startswith(WRAPPER_MESSAGES)):
        return None
    return getattr(error, "inner_exception", None) or error.__cause__ or error.__context__


def _innermost_frame(error: BaseException) -> str:
    if type(error).__name__ == "KernelFault":
        return ""  # every kernel is launched from the same place
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, RecursionError):
        # Where the stack runs out is chance; where the cycle was entered is not.
        # By identity, since code that Dynamo has written may hold constants without a hash.
        counts = Counter(map(id, codes))
        codes = list(takewhile(lambda code: counts[id(code)] < REPEATS_OF_A_CYCLE, codes))
    folders = {
        name: os.path.dirname(sys.modules[name].__file__ or "")
        for name in LIBRARIES
        if name in sys.modules
    }
    frames = [
        f"{name}{code.co_filename[len(folder) :]}:{code.co_name}"
        for code in codes
        for name, folder in folders.items()
        if code.co_filename.startswith(folder + os.sep)
    ]
    return next((frame for frame in reversed(frames) if not PLUMBING.search(frame)), "")


@contextlib.contextmanager
def suppressed() -> Iterator[list[BaseException]]:
    """Collects the errors that Dynamo swallows under `suppress_errors`."""
    swallowed: list[BaseException] = []
    converter: Any = sys.modules.get("torch._dynamo.convert_frame")
    format_it = getattr(converter, "format_error_msg", None)
    if format_it is None:
        yield swallowed
        return

    def note(error: BaseException, *args: Any, **kwargs: Any) -> Any:
        is_graph_break = {"Unsupported", "UserError"} & {c.__name__ for c in type(error).__mro__}
        if converter.config.suppress_errors and not is_graph_break:
            swallowed.append(error)
        return format_it(error, *args, **kwargs)

    converter.format_error_msg = note
    try:
        yield swallowed
    finally:
        converter.format_error_msg = format_it


def describe(error: BaseException) -> Message:
    chain = [error]
    while (inner := _wrapped(chain[-1])) is not None and inner not in chain:
        chain.append(inner)
    root = chain[-1]
    below_the_catcher = error.__traceback__ and (error.__traceback__.tb_next or error.__traceback__)
    text = "".join(traceback.format_exception(type(error), error, below_the_catcher))
    return {
        "type": type(root).__name__,
        "caught_as": sorted({base.__name__ for link in chain for base in type(link).__mro__}),
        "message": str(root)[:LONGEST_TEXT],
        "frame": _innermost_frame(root),
        "traceback": text[-LONGEST_TEXT:],
    }
