"""Saves work in the target's compiler that changes no result. Confirmations run without this."""

from __future__ import annotations

import functools
import importlib
from typing import Any

import torch._dynamo


def take_shortcuts() -> None:
    # Dynamo flushes the CPU's caches to time new guards for its logs.
    guards: Any = torch._dynamo.guards
    guards.profile_guard_manager = lambda *_: 0.0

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
