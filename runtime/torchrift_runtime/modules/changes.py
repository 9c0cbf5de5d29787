"""The lines of Python in which the target differs from a base, for `fuzz --base`."""

from __future__ import annotations

import ast
import difflib
import dis
import filecmp
import importlib.util
import inspect
import re
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from ..frames import Message
from . import coverage

PACKAGES = ("torch", "pyro")
# In a function that is longer, only the lines around a change say what it is about.
LONGEST_TOPIC = 60
NEARBY = 8
OPERATOR = re.compile(r"\b(?:aten|prims)\.(\w+)")

PRIMITIVE = re.compile(r"\bprims\.(\w+)\(")


def sources() -> Message:
    specs = {name: importlib.util.find_spec(name) for name in PACKAGES}
    folders = {name: str(Path(s.origin).parent) for name, s in specs.items() if s and s.origin}
    return {"folders": folders, "identity": [sys.prefix, *sys.path[1:]]}


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with tokenize.open(path) as file:
        return file.read().split("\n")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _edited(before: list[str], after: list[str]) -> set[int]:
    """A deletion counts for the line that has taken its place."""
    edits = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {
        line
        for kind, _, _, start, end in edits
        if kind != "equal"
        for line in range(start + 1, max(end, start + 1) + 1)
    }


def _topics(tree: ast.AST, text: list[str], lines: set[int]) -> Iterator[str]:
    """Names that may be operators: of the functions around the lines, and what those register."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.FunctionDef):
            continue
        start = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        inside = [line for line in lines if start <= line <= (node.end_lineno or start)]
        if not inside:
            continue
        registered = OPERATOR.findall("\n".join(text[start - 1 : node.lineno]))
        yield from (*node.name.split("_"), node.name.strip("_"), *registered)
        is_short = (node.end_lineno or start) - start <= LONGEST_TOPIC
        spans = (
            [(start, node.end_lineno)] if is_short else [(n - NEARBY, n + NEARBY) for n in inside]
        )
        for first, last in () if registered else spans:
            yield from OPERATOR.findall("\n".join(text[max(first, 1) - 1 : last]))


def _users_of_primitives(folder: str, topics: set[str]) -> Iterator[str]:
    """No program calls a primitive. It comes from the operators that decompose into it."""
    path = Path(folder, "_refs/__init__.py")
    for function in "\n".join(_lines(path)).split("\ndef ")[1:]:
        if topics & set(PRIMITIVE.findall(function.partition("\n\n\n")[0])):
            yield function.partition("(")[0]


def compare(base: Message) -> Message:
    """`lines` has each that holds code, with whether an import has run it already."""
    own = sources()
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    lines: dict[str, bool] = {}
    topics: set[str] = set()
    for package, folder in own["folders"].items():
        for path in Path(folder).rglob("*.py") if package in base["folders"] else ():
            relative = path.relative_to(folder)
            other = Path(base["folders"][package], relative)
            if other.is_file() and filecmp.cmp(path, other, shallow=False):
                continue
            try:
                text = _lines(path)
                tree = ast.parse("\n".join(text))
                edited = _edited(_lines(other), text)
            except (SyntaxError, ValueError):  # a template, or for another Python
                continue
            topics.update(_topics(tree, text, edited))
            for code in _codes(compile(tree, str(path), "exec", dont_inherit=True)):
                is_of_import = not code.co_flags & inspect.CO_OPTIMIZED
                for line in edited & {line for _, line in dis.findlinestarts(code)}:
                    name = coverage.watched[str(path), line] = f"{package}/{relative}:{line}"
                    lines[name] = lines.get(name, True) and is_of_import and str(path) in loaded
    topics.update(list(_users_of_primitives(own["folders"]["torch"], topics)))
    if coverage.has_line_coverage:
        coverage.monitoring.restart_events()
    return {"lines": lines, "topics": sorted(topics)}
