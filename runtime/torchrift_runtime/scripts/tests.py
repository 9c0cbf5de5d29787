"""Lists the tests that a script has defined, each with the statements that run it alone."""

from __future__ import annotations

import inspect
import itertools
import unittest
from collections.abc import Iterator
from typing import Any

from ..frames import Message
from . import recipes

THROUGH_PYTEST = """if __name__ == "__main__":
    import pytest
    raise SystemExit(pytest.main(["-q", "-p", "no:cacheprovider", __file__ + {!r}]))"""
SET_UPS = ("setup_module", "setup_function", "setup_class", "setup_method")


def _marks(*owners: object) -> list[Any]:
    marks = [getattr(owner, "pytestmark", []) for owner in owners]
    return [mark for some in marks for mark in (some if isinstance(some, list) else [some])]


def _is_skipped(marks: list[Any]) -> bool:
    return any(m.name == "skip" or (m.name == "skipif" and True in m.args[:1]) for m in marks)


def _choices(path: str, index: int, mark: Any) -> Iterator[dict[str, str]]:
    """For each case of a `parametrize`, its arguments as Python."""
    names, cases = mark.args[:2]
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
    for position, case in enumerate(cases):
        place = f"{path}.pytestmark[{index}].args[1][{position}]"
        if type(case).__name__ == "ParameterSet":
            places = [f"{place}.values[{i}]" for i in range(len(names))]
            case = case.values
        elif len(names) == 1:
            places, case = [place], [case]
        else:
            places = [f"{place}[{i}]" for i in range(len(names))]
        yield {name: _spelled(value, place) for name, value, place in zip(names, case, places)}


def _spelled(value: object, place: str) -> str:
    """A literal lets the decorator go when the script is reduced."""
    try:
        text = recipes.plain(value)
    except recipes.NoRecipe:
        return place
    return place if "torch." in text else text


def _pytest_cases(names: dict[str, Any], owner: type | None, name: str) -> Iterator[Message]:
    function = names[name] if owner is None else getattr(owner, name)
    path = name if owner is None else f"{owner.__name__}.{name}"
    if _is_skipped(_marks(function, owner)):
        yield {"name": path, "call": ""}
        return
    marks = [(i, m) for i, m in enumerate(_marks(function)) if m.name == "parametrize"]
    is_plain = all(
        len(m.args) > 1 and isinstance(m.args[1], (list, tuple, range)) for _, m in marks
    )
    cases = [*itertools.product(*(_choices(path, *mark) for mark in marks if is_plain))]
    cases_arguments = [{k: v for choice in case for k, v in choice.items()} for case in cases]
    callee = function if owner is None else getattr(owner(), name)
    parameters = inspect.signature(callee).parameters.values()
    needed = {p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_POSITIONAL}
    members = [*names.items(), *(vars(owner).items() if owner else ())]
    has_set_up = any(key in SET_UPS or "autouse=True" in _fixture(item) for key, item in members)
    if has_set_up or not cases_arguments or needed - set(cases_arguments[0]):
        yield {"name": path, "call": THROUGH_PYTEST.format("::" + path.replace(".", "::"))}
        return
    for arguments in cases_arguments:
        given = ", ".join(f"{key}={text}" for key, text in arguments.items())
        number = f"[{cases_arguments.index(arguments)}]" if arguments else ""
        label = number if "pytestmark" in given or not given else f"[{given}]"
        call = name if owner is None else f"{owner.__name__}().{name}"
        yield {"name": path + label, "call": f"{call}({given})"}


def _fixture(value: object) -> str:
    if not (inspect.isfunction(value) or type(value).__name__ == "FixtureFunctionDefinition"):
        return ""
    keys = ("_fixture_function_marker", "_pytestfixturefunction")
    return "".join(repr(getattr(value, key, "")) for key in keys)


def _unittest_cases(names: dict[str, Any], variable: str) -> Iterator[Message]:
    case = names[variable]
    set_up = ["setUpModule()"] * ("setUpModule" in names)
    if case.setUpClass.__func__ is not unittest.TestCase.setUpClass.__func__:  # type: ignore[attr-defined]
        set_up.append(f"{variable}.setUpClass()")
    for name in unittest.defaultTestLoader.getTestCaseNames(case):
        # `debug` lets every error through, also one that is expected.
        call = "\n".join([*set_up, f"{variable}({name!r}).debug()"])
        is_skipped = any(
            getattr(x, "__unittest_skip__", False) for x in (case, getattr(case, name))
        )
        yield {"name": f"{variable}.{name}", "call": "" if is_skipped else call}


def tests_in(names: dict[str, Any]) -> list[Message]:
    """`names` are the script's globals. A test that is marked to be skipped has no call."""
    found: list[Message] = []
    for name, value in list(names.items()):
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            found += _unittest_cases(names, name)
        elif isinstance(value, type) and name.startswith("Test") and "__init__" not in vars(value):
            for method in [key for key in dir(value) if key.startswith("test")]:
                found += _pytest_cases(names, value, method)
        elif (
            inspect.isfunction(value) and name.startswith("test") and not _fixture(value).strip("'")
        ):
            found += _pytest_cases(names, None, name)
    return found
