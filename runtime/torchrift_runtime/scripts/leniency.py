"""Keeps a script's own checks from ending a run whose numbers are moved on purpose."""

from __future__ import annotations

import ast
import builtins
import functools
import sys
import unittest
from typing import Any

import torch

from ..observing import origins
from ..observing.recorder import Function

# Where the checks stand that have failed.
failed_lines: set[int] = set()


def _note_failure() -> None:
    failed_lines.update(frame.f_lineno for frame in origins.script_frames()[:1])


def _lenient(check: Function) -> Function:
    @functools.wraps(check)
    def call(*args: Any, **kwargs: Any) -> None:
        try:
            check(*args, **kwargs)
        except AssertionError:
            _note_failure()

    return call


class _Asserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        note = ast.Call(ast.Name("__torchrift_failed__", ast.Load()), [], [])
        either = ast.Expr(ast.BoolOp(ast.Or(), [node.test, note]))
        return ast.fix_missing_locations(ast.copy_location(either, node))


def without_checks(tree: ast.Module) -> ast.Module:
    vars(builtins)["__torchrift_failed__"] = _note_failure
    owners: list[Any] = [torch.testing, unittest.TestCase]
    if "numpy" in sys.modules:
        owners.append(sys.modules["numpy"].testing)
    for owner in owners:
        for name, check in list(vars(owner).items()):
            is_context = any(word in name.lower() for word in ("raise", "warn", "log"))
            if name.startswith("assert") and callable(check) and not is_context:
                setattr(owner, name, _lenient(check))
    _Asserts().visit(tree)
    return tree
