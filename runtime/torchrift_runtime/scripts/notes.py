"""Notes what each node of a script did in a run: whether it ran, its value, what it called."""

from __future__ import annotations

import ast
import builtins
from types import FunctionType, MethodType
from typing import Any

import torch

from ..frames import Message
from ..observing import origins
from ..observing.values import stand_ins
from . import recipes, syntax
from .watching import recorder

NOTED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.BoolOp),
    *(ast.Compare, ast.IfExp, ast.JoinedStr, ast.ListComp),
)
# Only certain forms are allowed here, or nothing is evaluated.
UNTOUCHED_FIELDS = {"annotation", "returns", "pattern", "format_spec", "type_params"}


def _call(function: str, *arguments: Any) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


def _is_preamble(node: ast.AST) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or (isinstance(node, ast.ImportFrom) and node.module == "__future__")


class Notebook:
    def __init__(self, source: str) -> None:
        self.tree = ast.parse(source)
        self._numbers = syntax.number_nodes(self.tree)
        self._functions = {
            (node.name, min([node.lineno, *(d.lineno for d in node.decorator_list)])): number
            for node, number in self._numbers.items()
            if isinstance(node, ast.FunctionDef)
        }
        self._ran: set[int] = set()
        self._notes: dict[int, Message] = {}
        self._instrument(self.tree)
        ast.fix_missing_locations(self.tree)
        vars(builtins).update(__torchrift_ran__=self._ran.add, __torchrift_note__=self._note)

    def report(self) -> Message:
        for note in self._notes.values():
            trees = [ast.parse(text, mode="eval").body for text in note["values"]]
            note["values"] = [syntax.encode(tree, {}) for tree in trees]
        return {"ran": sorted(self._ran), "nodes": list(self._notes.values())}

    def _instrument(self, parent: ast.AST) -> None:
        for name, value in ast.iter_fields(parent):
            if name not in UNTOUCHED_FIELDS and isinstance(value, list):
                setattr(parent, name, [new for item in value for new in self._noted(item)])
            elif name not in UNTOUCHED_FIELDS and isinstance(value, ast.AST):
                setattr(parent, name, self._noted(value)[0])

    def _noted(self, node: Any) -> list[Any]:
        if not isinstance(node, ast.AST):
            return [node]
        number = ast.Constant(self._numbers[node])
        if _is_preamble(node):
            self._ran.add(self._numbers[node])
            return [node]
        self._instrument(node)
        if isinstance(node, ast.stmt):
            return [ast.copy_location(ast.Expr(_call("__torchrift_ran__", number)), node), node]
        if isinstance(node, NOTED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return [ast.copy_location(_call("__torchrift_note__", number, node), node)]
        return [node]

    def _note(self, number: int, value: Any) -> Any:
        if recorder.is_tracing:
            return value
        note = self._notes.get(number)
        if note is None:
            values = recipes.alternatives(value)
            is_tensor = isinstance(value, torch.Tensor)
            note = {"id": number, "values": values, "is_tensor": is_tensor, "varies": False}
            self._notes[number] = note | self._callee(value)
        elif note["values"] and not (note["is_tensor"] or note["varies"]):
            note["varies"] = recipes.alternatives(value) != note["values"]
        return value

    def _callee(self, value: Any) -> Message:
        """The script's function that calling the value runs, and how `self` gets to it."""
        is_compiled = id(value) in stand_ins
        value = stand_ins.get(id(value), (value,))[0]
        binding = "function"
        if isinstance(value, MethodType):
            binding, value = "method", value.__func__
        elif isinstance(value, type):
            binding, value = "constructor", getattr(value, "__init__", None)
        elif origins.is_users_class(type(value)):
            entry = "forward" if isinstance(value, torch.nn.Module) else "__call__"
            binding, value = "instance", getattr(type(value), entry, None)
        while isinstance(value, FunctionType) and "__wrapped__" in vars(value):
            value = vars(value)["__wrapped__"]
        if not isinstance(value, FunctionType) or value.__code__.co_filename != origins.script_path:
            return {}
        callee = self._functions.get((value.__code__.co_name, value.__code__.co_firstlineno), 0)
        return {"callee": callee, "binding": binding, "is_compiled": is_compiled}
