"""Python's own parser and printer, for the trees of program/source/tree.h."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from typing import Any

from ..frames import Message
from .layout import lay_out

# The field that a node carries as its text.
TEXT_FIELDS = {
    "Name": "id",
    "Attribute": "attr",
    "FunctionDef": "name",
    "AsyncFunctionDef": "name",
    "ClassDef": "name",
    "ExceptHandler": "name",
    "ImportFrom": "module",
    "alias": "name",
    "arg": "arg",
    "keyword": "arg",
}
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def number_nodes(tree: ast.AST) -> dict[ast.AST, int]:
    """Equal texts get equal numbers, which is how notes from a run find their nodes."""
    return {node: index + 1 for index, node in enumerate(ast.walk(tree))}


def encode(node: Any, numbers: dict[ast.AST, int]) -> list[Any]:
    if isinstance(node, str):
        return ["identifier", node, 0, 0, 0, False, {}]
    if not isinstance(node, ast.AST):
        return ["literal", repr(node), 0, 0, 0, False, {}]
    kind = type(node).__name__
    text, fields = "", {}
    if isinstance(node, ast.Constant):
        text = ast.unparse(node)
    else:
        for name, value in ast.iter_fields(node):
            if name == TEXT_FIELDS.get(kind):
                text = value or ""
            elif name != "ctx" and value is not None and value != []:
                items = value if isinstance(value, list) else [value]
                fields[name] = [encode(item, numbers) for item in items]
    stores = isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))
    lines = getattr(node, "lineno", 0), getattr(node, "end_lineno", 0)
    return [kind, text, numbers.get(node, 0), *lines, stores, fields]


@functools.cache
def _list_fields(kind: str) -> set[str]:
    return set(re.findall(r"\*\?? (\w+)", getattr(ast, kind).__doc__ or ""))


def _decode(encoded: list[Any]) -> Any:
    kind, text, fields = encoded
    if kind == "identifier":
        return text
    if kind == "literal":
        return ast.literal_eval(text)
    if kind == "Constant":
        return ast.Constant(ast.literal_eval(text), None)
    if kind == "expression":
        return ast.parse(text, mode="eval").body
    if kind == "statement":
        return ast.parse(text).body[0]
    values: dict[str, Any] = {}
    for name in getattr(ast, kind)._fields:
        items = [_decode(item) for item in fields.get(name, [])]
        if name == "body" and not items and kind != "Module":
            items = [ast.Pass()]
        values[name] = items if name in _list_fields(kind) else next(iter(items), None)
    if kind in TEXT_FIELDS:
        values[TEXT_FIELDS[kind]] = text or None
    return getattr(ast, kind)(**values, **({"lineno": 0} if "type_comment" in values else {}))


def _checked(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(source, "<script>", "exec", dont_inherit=True)  # refuses more than the parser
        return ast.parse(source)


def parse(source: str) -> Message:
    try:
        tree = _checked(source)
        return {"tree": encode(tree, number_nodes(tree))}
    except UNPARSABLE as error:
        message = getattr(error, "msg", str(error))
        line = getattr(error, "lineno", None) or 0
        return {"error": {"type": type(error).__name__, "message": message, "line": line}}


def render(tree: list[Any], is_final: bool) -> Message:
    """The text is empty when the tree is not valid Python."""
    try:
        source = ast.unparse(_decode(tree)).lstrip("\n") + "\n"
        _checked(source)
    except (*UNPARSABLE, AttributeError, TypeError, IndexError, AssertionError):
        return {"source": ""}
    return {"source": lay_out(source) if is_final else source}
