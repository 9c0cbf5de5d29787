"""The parts of objects, modules, classes and functions, each with its Python expression."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import torch

from . import origins

Parts = Iterator[tuple[str, object]]

MODULE_INTERNALS = set(vars(torch.nn.Module())) - {"training"}
RECORDS = (SimpleNamespace, argparse.Namespace, BaseException)


def attribute(owner: str, name: str) -> str:
    return f"{owner}.{name}" if name.isidentifier() else f"getattr({owner}, {name!r})"


def _is_compilers(name: object) -> bool:
    """Dynamo hangs its bookkeeping on the functions, classes and modules that it meets."""
    return not isinstance(name, str) or (
        name.startswith("_") and ("dynamo" in name or "compile" in name or name.startswith("__"))
    )


def own_attributes(value: object) -> dict[str, Any]:
    """By name, and without a look-up, which would run the user's `__getattr__`."""
    found: dict[str, Any] = {}
    with contextlib.suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for base in type(value).__mro__:
        slots = vars(base).get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            with contextlib.suppress(AttributeError):
                found[name] = object.__getattribute__(value, name)
    return {name: found[name] for name in sorted(n for n in found if not _is_compilers(n))}


def is_cached(value: object, name: str) -> bool:
    """Whether the attribute only remembers a property, which a compiler need not do."""
    member = next((vars(base)[name] for base in type(value).__mro__ if name in vars(base)), None)
    is_lazy = hasattr(type(member), "__get__") and not hasattr(type(member), "__set__")
    return is_lazy and not isinstance(member, FunctionType)


def is_record(value: object) -> bool:
    """Whether all its attributes are the user's to read."""
    return (
        isinstance(value, RECORDS)
        or dataclasses.is_dataclass(type(value))
        or origins.is_users_class(type(value))
    )


def fields_of(value: object) -> dict[str, Any]:
    """An object's state, without that of PyTorch's and Python's own machinery."""
    attributes = own_attributes(value)
    if isinstance(value, torch.nn.Module):
        fields = {
            key: item
            for group in ("_parameters", "_buffers", "_modules")
            for key, item in attributes.get(group, {}).items()
        }
        if origins.is_pytorchs_class(type(value)):
            return fields | {"training": attributes.get("training")}
        return fields | {k: item for k, item in attributes.items() if k not in MODULE_INTERNALS}
    if isinstance(value, BaseException):
        return {"args": value.args, **attributes}
    if isinstance(value, functools.partial):
        return {key: getattr(value, key) for key in ("func", "args", "keywords")}
    if isinstance(value, torch.distributions.Distribution):
        kinds = (torch.Tensor, torch.distributions.Distribution)
        return {key: item for key, item in attributes.items() if isinstance(item, kinds)}
    is_machinery = origins.is_pytorchs_class(type(value)) or origins.is_pythons_class(type(value))
    return {} if is_machinery and not is_record(value) else attributes


def optimizer_parts(name: str, optimizer: Any) -> Parts:
    """Compiling an optimizer changes its settings on purpose, so only its tensors count."""
    for index, group in enumerate(optimizer.param_groups):
        for position, weight in enumerate(group["params"]):
            path = f"{name}.param_groups[{index}]['params'][{position}]"
            yield path, weight
            for key, item in optimizer.state.get(weight, {}).items():
                if key != "step" and isinstance(item, torch.Tensor):
                    yield f"{name}.state[{path}][{key!r}]", item


def traced_parts(name: str, module: torch.nn.Module) -> Parts:
    for key, item in [*module.named_parameters(), *module.named_buffers()]:
        yield functools.reduce(attribute, key.split("."), name), item


def class_parts(cls: type) -> Parts:
    for base in filter(origins.is_users_class, cls.__mro__):
        for key, item in list(vars(base).items()):
            item = item.fget if isinstance(item, property) else item
            item = item.__func__ if isinstance(item, (classmethod, staticmethod)) else item
            if isinstance(item, FunctionType) or not (_is_compilers(key) or key == "_abc_impl"):
                yield f"{base.__name__}.{key}", item


@functools.cache
def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = [name for part in code.co_consts if type(part) is CodeType for name in _names_in(part)]
    return tuple(name for name in dict.fromkeys([*code.co_names, *inner]) if name[:2] != "__")


def function_parts(name: str, function: FunctionType) -> Parts:
    code = function.__code__
    is_typed_in = function.__globals__.get("__name__") == "__main__"
    if not (is_typed_in or origins.is_users_file(code.co_filename)):
        if "__wrapped__" in vars(function):
            yield function.__name__, vars(function)["__wrapped__"]
        return
    for variable, cell in zip(code.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # an empty cell
            yield variable, cell.cell_contents
    for variable in _names_in(code):
        value = function.__globals__.get(variable, ...)
        if isinstance(value, ModuleType):
            if origins.is_users_module(value.__name__):
                members = (key for key in _names_in(code) if key in vars(value))
                yield from ((f"{variable}.{key}", vars(value)[key]) for key in members)
        elif value is not ...:
            yield variable, value
    yield from ((attribute(name, key), item) for key, item in own_attributes(function).items())
    for index, default in enumerate(function.__defaults__ or ()):
        if isinstance(default, (list, dict, set, torch.Tensor)):
            yield f"{name}.__defaults__[{index}]", default
