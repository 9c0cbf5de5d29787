"""Walks what a call can reach, and lists it as a tree of values. Each is named by its path."""

from __future__ import annotations

import enum
import hashlib
import inspect
import itertools
import sys
from collections import deque
from collections.abc import Iterator, KeysView, ValuesView
from dataclasses import dataclass
from types import FunctionType, MethodType, ModuleType
from typing import Any

import torch

from . import origins, parts
from .parts import Parts

# What lies beyond these is named under `not_compared`.
MOST_VALUES = 500_000
DEEPEST = 200
MOST_YIELDED = 10_000

POLYFILLS = "torch._dynamo.polyfills"
RETURNED = "(yield from {})"
LONGEST_TEXT = 300
# From this length on, a list of plain numbers is one value.
SHORTEST_ARRAY = 32
# Packages whose objects say all that they hold when they are printed.
PRINTABLE = {
    "builtins",
    "decimal",
    "fractions",
    "datetime",
    "pathlib",
    "uuid",
    "array",
    "itertools",
}
ATOMS = (str, bytes, enum.Enum, torch.dtype, torch.device, torch.layout, torch.memory_format)
_ITERABLES: list[Any] = [[], (), range(0), "", "\xe9", {}, {}.values(), {}.items()]
# Those that can be copied.
ITERATORS = tuple(type(iter(iterable)) for iterable in _ITERABLES)

# By id: what to look at in place of a compiled thing, and whether only its tensors count.
stand_ins: dict[int, tuple[object, bool]] = {}


@dataclass
class Node:
    role: str
    name: str
    type: str = ""
    text: str = ""
    same_as: str = ""
    is_optional: bool = False
    # A tensor, a NumPy array, a number or a list of numbers.
    numbers: Any = None
    is_optimized: bool = False


def _short(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
    return f"(digest {digest}) {text[:LONGEST_TEXT]}..."


def _is_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 1 << 63)


def _spelled(value: Any) -> str | None:
    """A key or a member as Python, or None when that would only give its address."""
    if type(value) is int and not _is_number(value):
        return hex(value)
    if isinstance(value, tuple):
        items = [_spelled(item) or type(item).__name__ for item in value]
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if isinstance(value, (set, frozenset)):
        return f"{{{', '.join(sorted(_spelled(item) or type(item).__name__ for item in value))}}}"
    is_printable = type(value).__module__.partition(".")[0] in PRINTABLE
    if value is None or isinstance(value, (*ATOMS, int, float)) or is_printable:
        text = repr(value)
        return text if isinstance(value, ATOMS) or " at 0x" not in text else None
    return None


def is_lazy(value: object) -> bool:
    """Python's own iterators, among which a compiler may choose."""
    module = str(type(value).__module__)
    is_pythons = module in ("builtins", "itertools", "collections", "_collections")
    return (is_pythons or module.startswith(POLYFILLS)) and isinstance(value, Iterator)


def _is_getter(value: object) -> bool:
    """Such as an `itemgetter`, or the closure that Dynamo has for one. Only a call shows it."""
    if isinstance(value, FunctionType):
        return str(value.__module__).startswith(POLYFILLS) and "<locals>" in value.__qualname__
    return type(value).__module__ == "operator"


class Walk:
    def __init__(self, drains: bool = False) -> None:
        """`drains` allows it to use up the generators that are results."""
        self.nodes: list[Node] = []
        self.not_compared: list[str] = []
        self._drains = drains
        self._names: set[str] = set()
        # The objects stay alive, so that no id is used twice.
        self._seen: dict[int, tuple[str, object]] = {}

    def add(self, role: str, name: str, value: object, is_optional: bool = False) -> None:
        waiting: list[tuple[Parts, bool]] = [(iter([(name, value)]), is_optional)]
        while waiting:
            part = next(waiting[-1][0], None)
            if part is None:
                waiting.pop()
            elif len(waiting) > DEEPEST or (len(self.nodes) > MOST_VALUES and len(waiting) > 2):
                self._leave_out(f"{name} holds too many values, or too deeply, to compare them all")
                waiting.pop()
            else:
                node = Node(role, self._unique(part[0]), is_optional=waiting[-1][1])
                self.nodes.append(node)
                waiting.append((self._look_at(node, part[1]), node.is_optional))

    def tensors(self, role: str | None = None) -> list[tuple[str, torch.Tensor]]:
        """Each once, by its first name."""
        found: dict[int, tuple[str, torch.Tensor]] = {}
        for node in self.nodes:
            if isinstance(node.numbers, torch.Tensor) and role in (None, node.role):
                found.setdefault(id(node.numbers), (node.name, node.numbers))
        return list(found.values())

    def leaves(self) -> list[tuple[str, torch.Tensor]]:
        return [(name, x) for name, x in self.tensors() if x.requires_grad and x.is_leaf]

    def add_gradient(self, name: str, gradient: torch.Tensor | None, is_optimized: bool) -> None:
        if gradient is not None:
            node = Node("gradient", self._unique(name), numbers=gradient, is_optimized=is_optimized)
            self.nodes.append(node)

    def _leave_out(self, why: str) -> None:
        if why not in self.not_compared:
            self.not_compared.append(why)

    def _unique(self, name: str) -> str:
        while name in self._names:
            name = f"({name})"  # another variable of the same name
        self._names.add(name)
        return name

    def _facet(self, owner: Node, function: str, text: str) -> None:
        name = self._unique(function.format(owner.name))
        self.nodes.append(Node(owner.role, name, "str", _short(text), "", owner.is_optional))

    def _is_new(self, name: str, value: object) -> bool:
        return self._seen.setdefault(id(value), (name, value))[0] == name

    def _look_at(self, node: Node, value: Any) -> Parts:
        """Fills in the node, and returns its parts."""
        value, is_traced = stand_ins.get(id(value), (value, False))
        node.type = type(value).__name__
        numpy = sys.modules.get("numpy")
        if isinstance(value, torch.Tensor):
            return self._tensor(node, value)
        if numpy is not None and isinstance(value, (numpy.ndarray, numpy.generic)):
            node.type = "ndarray"  # Dynamo gives an array without dimensions for a scalar
            if value.dtype.kind in "biufc":
                node.numbers = numpy.asarray(value)
            else:
                node.text = _short(repr(value.tolist()))
        elif _is_number(value) and not isinstance(value, enum.Enum):
            node.numbers = value
        elif is_traced:
            node.type, node.is_optional = "artifact", True
            if isinstance(value, torch.nn.Module):
                return parts.traced_parts(node.name, value)
        elif _is_getter(value):
            node.type = "function"
        elif inspect.isroutine(value) or isinstance(value, (type, ModuleType)):
            return self._code(node, value)
        elif is_lazy(value):
            return self._iterator(node, value)
        elif isinstance(value, (tuple, KeysView, ValuesView)):
            return self._sequence(node, value)
        elif isinstance(value, (*ATOMS, frozenset, int, complex, range, slice)) or value is None:
            node.text = _short(_spelled(value) or "")
        elif not self._is_new(node.name, value):
            node.same_as = self._seen[id(value)][0]
        else:
            return self._mutable(node, value)
        return iter(())

    def _tensor(self, node: Node, tensor: torch.Tensor) -> Parts:
        if type(tensor) in (torch.Tensor, torch.nn.Parameter):
            node.type = ""
        elif hasattr(type(tensor), "__tensor_flatten__"):
            names = tensor.__tensor_flatten__()[0]  # type: ignore[attr-defined]
            return ((parts.attribute(node.name, key), getattr(tensor, key)) for key in names)
        if tensor.is_nested:
            return iter([(f"{node.name}.unbind()", tensor.detach().unbind())])
        node.numbers = tensor
        return iter(())

    def _code(self, node: Node, value: Any) -> Parts:
        node.type = "function" if inspect.isroutine(value) else "type"
        node.text = getattr(value, "__name__", "")
        if isinstance(value, MethodType):
            owner = "self" if node.name == "model" else f"{node.name}.__self__"
            return iter([(owner, value.__self__), (node.text, value.__func__)])
        if not self._is_new(node.name, value):
            return iter(())
        # Dynamo wraps the constructors of the modules that it has seen.
        node.text = "" if node.name.endswith(("__init__", "__setstate__")) else node.text
        if isinstance(value, FunctionType):
            return parts.function_parts(node.text if node.name == "model" else node.name, value)
        return parts.class_parts(value) if isinstance(value, type) else iter(())

    def _iterator(self, node: Node, value: Any) -> Parts:
        """By what it has left."""
        node.type = "iterator"
        if type(value) in ITERATORS:
            remake, arguments, *position = value.__reduce__()
            value = itertools.islice(remake(*arguments), position[0] if position else 0, None)
        elif not (self._drains and node.role == "output"):
            node.text = _spelled(value) or ""
            if node.role == "output" and node.name != "out":
                self._leave_out(f"{node.name} is a generator, and looking would use it up")
            return iter(())
        left: list[object] = []
        returned = None
        try:
            while len(left) < MOST_YIELDED:
                left.append(next(value))
            self._leave_out(f"all after the first {MOST_YIELDED} items of {node.name}")
        except StopIteration as stop:
            returned = stop.value
        return iter([(f"list({node.name})", left), (RETURNED.format(node.name), returned)])

    def _sequence(self, node: Node, value: Any) -> Parts:
        items = list(value)
        self._facet(node, "len({})", str(len(items)))
        is_array = len(items) >= SHORTEST_ARRAY and len(set(map(type, items))) == 1
        if is_array and type(items[0]) in (int, float) and all(map(_is_number, items)):
            node.numbers = items
            return iter(())
        owner = node.name if hasattr(type(value), "__getitem__") else f"list({node.name})"
        return ((f"{owner}[{index}]", item) for index, item in enumerate(items))

    def _mapping(self, node: Node, value: dict[Any, Any]) -> Parts:
        items = [(_spelled(key), key, item) for key, item in value.items()]
        keys = (text or type(key).__name__ for text, key, _ in items)
        self._facet(node, "list({})", f"[{', '.join(keys)}]")
        for index, (text, key, item) in enumerate(items):
            is_literal = type(key) in (str, int, bool, tuple) and len(text or "") <= LONGEST_TEXT
            yield (
                f"{node.name}[{text}]" if is_literal else f"[*{node.name}.values()][{index}]",
                item,
            )

    def _mutable(self, node: Node, value: Any) -> Parts:
        items: Parts = iter(())
        if isinstance(value, torch.optim.Optimizer):
            node.is_optional = True
            return parts.optimizer_parts(node.name, value)
        if isinstance(value, (list, deque)):
            items = self._sequence(node, value)
        elif isinstance(value, dict):
            items = self._mapping(node, value)
        elif not isinstance(value, BaseException):
            node.text = _short(_spelled(value) or "")
        fields = parts.fields_of(value)
        fields = {key: item for key, item in fields.items() if not parts.is_cached(value, key)}
        if parts.is_record(value):
            self._facet(node, "sorted(vars({}))", str(sorted(fields)))
        elif not isinstance(value, (list, deque, dict, set, torch.nn.Module)):
            node.is_optional |= node.role != "output"
            if node.role == "output" and not fields and not node.text:
                self._leave_out(f"{node.name} is a {node.type}, which does not show what it holds")
        named = [(parts.attribute(node.name, key), item) for key, item in fields.items()]
        if origins.is_users_class(type(value)) and self._is_new(node.name, type(value)):
            return itertools.chain(items, named, self._class_state(type(value)))
        return itertools.chain(items, named)

    def _class_state(self, cls: type) -> Parts:
        """Its methods only lead to state: a compiler may patch them."""
        for name, member in parts.class_parts(cls):
            if not isinstance(member, FunctionType):
                if not hasattr(type(member), "__get__"):
                    yield name, member
            elif self._is_new(name, member):
                yield from parts.function_parts(name, member)
