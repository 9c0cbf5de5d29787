"""Notes, in an eager run, when a call asks whether it is being compiled. It can also say yes."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from types import FunctionType
from typing import Any

from . import origins
from .recorder import Recorder

COMPILED = {"dynamo", "aot", "inductor", "inference", "backend"}
EXPORTED = {"export", "aoti"}
EVERY_STAGE = COMPILED | EXPORTED | {"jit", "fx"}
# Eager's fused transformer zeroes padded positions and rounds otherwise. Tracers mostly bypass it.
FAST_PATH = "torch.backends.mha.get_fastpath_enabled"
# The stages under which each has another answer.
QUESTIONS = {
    "torch.compiler.is_compiling": COMPILED | EXPORTED,
    "torch.compiler.is_dynamo_compiling": COMPILED,
    "torch.compiler.is_exporting": EXPORTED,
    "torch._dynamo.is_compiling": COMPILED | EXPORTED,
    "torch._utils.is_compiling": COMPILED | EXPORTED,
    "torch.jit.is_scripting": {"jit"},
    "torch.jit.is_tracing": {"jit"},
    "torch.fx._symbolic_trace.is_fx_tracing": {"fx"},
    FAST_PATH: EVERY_STAGE,
}


def install(
    recorder: Recorder, says_yes: bool, heard: Mapping[str, Collection[str]] = QUESTIONS
) -> ExitStack:
    """Closing the result undoes it."""
    originals: dict[str, Any] = {}
    undo = ExitStack()

    def answer(question: str) -> Any:
        step, asker = recorder.current, sys._getframe(2).f_code.co_filename
        is_asked = step is not None and step.head["stage"] in heard[question]
        is_foreign = not origins.library_of(asker) and not asker.startswith(origins.OWN_FOLDER)
        is_telling = is_foreign or question == FAST_PATH
        if step is None or not is_asked or not is_telling or recorder.is_tracing:
            return originals[question]()
        step.head["asks_if_compiled"] = True
        return question != FAST_PATH if says_yes else originals[question]()

    vars(builtins)["__torchrift_answer__"] = answer
    undo.callback(delattr, builtins, "__torchrift_answer__")
    for question in heard:
        module, _, name = question.rpartition(".")
        try:
            function = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):  # an older PyTorch
            continue
        while isinstance(function, FunctionType) and function.__closure__:  # a deprecated one
            function = getattr(function, "__wrapped__", None)
        if isinstance(function, FunctionType):
            originals[question] = FunctionType(function.__code__, function.__globals__)
            # Its code and not its name, since tracers know it by its identity.
            source = f"lambda: __torchrift_answer__({question!r})"
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = eval(compile(source, __file__, "eval")).__code__
    return undo
