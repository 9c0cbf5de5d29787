"""Saves work in the target's compiler that changes no result. Confirmations run without this."""

from __future__ import annotations

import functools
import importlib
import linecache
import traceback
from typing import Any

import torch._dynamo

# By module of Dynamo's, what only its logs read, and what stands in for it.
FOR_LOGS: dict[str, dict[str, object]] = {
    "guards": {"profile_guard_manager": 0.0},  # it flushes the CPU's caches
    "exc": {"_extract_stack_with_positions": traceback.StackSummary()},
    "symbolic_convert": {"get_funcname": None},
    "utils": dict.fromkeys(
        (
            "_get_dynamo_config_for_logging",
            "_scrubbed_inductor_config_for_logging",
            "_functorch_config_for_logging",
        )
    ),
}


def take_shortcuts() -> None:
    _spare_the_logs()
    _remember_algebra()


def _plain_frame(_: object, frame: traceback.FrameSummary, **__: object) -> str:
    return f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}\n    {frame.line}\n'


def _spare_the_logs() -> None:
    for module, results in FOR_LOGS.items():
        for name, result in results.items():
            setattr(getattr(torch._dynamo, module), name, lambda *_, result=result: result)
    # Each node of a graph gets a formatted stack, for whose carets Python parses every line.
    setattr(traceback.StackSummary, "format_frame_summary", _plain_frame)  # noqa: B010
    linecache.checkcache = lambda filename=None: None


def _remember_algebra() -> None:
    # Inductor simplifies the same few index expressions for every kernel.
    sympy: Any = importlib.import_module("sympy")
    simplify = sympy.simplify
    remembered = functools.lru_cache(maxsize=1 << 14, typed=True)(simplify)

    def is_linear(expression: Any) -> bool:
        """Such as `3*x0 + x1`, which is as simple as can be."""
        terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(expression))
        return all(factor.is_Integer and (rest.is_Symbol or rest == 1) for factor, rest in terms)

    def simplify_once(expression: Any, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or not isinstance(expression, sympy.Expr):
            return simplify(expression, *args, **kwargs)
        return expression if is_linear(expression) else remembered(expression)

    sympy.simplify = simplify_once

    relational: Any = importlib.import_module("sympy.core.relational")
    relational.is_ge = functools.lru_cache(maxsize=1 << 14, typed=True)(relational.is_ge)

    # And it matches them against the same patterns, for seconds when it looks for blocks or tiles.
    match = functools.lru_cache(maxsize=1 << 12, typed=True)(sympy.Basic.match)

    def match_once(expression: Any, pattern: Any, old: bool = False) -> Any:
        found = match(expression, pattern, old)
        return found and dict(found)

    sympy.Basic.match = match_once
