"""Learns what a user's model accepts, by trying it in eager. See program/network/network.h."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import itertools
import keyword
import os
import random
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..frames import Message
from ..observing import origins
from ..observing.copying import copy_of
from ..observing.values import Walk

# For trying sizes. The most telling ones come first.
SECONDS = 20
SIZES = (1, 0, 3, 2, 17, 5, 9, 33, 4, 7, 8, 6, 65, *range(10, 33), 47, 63, 64, 129)
MOST_SUBSETS = 40
MOST_SUBMODULES = 200
# The variables of the scripts in program/network/script.cpp.
TAKEN = {"model", "args", "kwargs", "fn", "out", "torch", "layer", "y", "self", "compiled", "copy"}
TAKEN |= {
    "build",
    "positional",
    "seen",
    "forward",
    "shapes",
    "exported",
    "traced",
    "scripted",
    "sys",
}

Dimension = tuple[int, int]


class Unusable(Exception):
    """With a message for the user."""


def _described(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if origins.is_users_file(f[0])]
    frames = [frame for frame in frames if frame.filename != origins.script_path]
    place = f" (line {frames[-1].lineno}: {frames[-1].line})" if frames else ""
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}{place}"


@dataclass
class Input:
    name: str
    path: str
    example: Tensor
    fill: str = "example"
    low: float = 0
    high: float = 0

    def guess_fill(self) -> None:
        """Free reals and indices can be drawn anew. Anything else is repeated from the example."""
        x = self.example.detach()
        if x.numel() == 0 or x.is_complex():
            return
        if x.dim() == 2 and ((x == 0) | (x == 1)).all():
            self.fill, self.low = "mask", float(x[0].double().mean().round())
        elif x.is_floating_point():
            if x.isfinite().all() and (x < 0).any() and (x > 0).any() and x.frac().any():
                self.fill, self.low, self.high = (
                    "normal",
                    0,
                    float(x.double().square().mean() ** 0.5),
                )
        elif x.dtype != torch.bool and x.dim() > 0 and x.min() >= 0:
            self.fill, self.low, self.high = "indices", int(x.min()), int(x.max())

    def resized(self, sizes: Mapping[int, int]) -> Tensor:
        x = self.example.detach().clone()
        for dim, size in sizes.items():
            x = x.index_select(dim, torch.arange(size) % x.size(dim))
        return x

    def drawn(self) -> Tensor:
        x = self.resized({})
        if self.fill == "mask":
            x.fill_(self.low)[-1, (x.size(1) + 1) // 2 :] = 1 - self.low
            return x
        if self.fill == "normal":
            return x.normal_(0, self.high)
        return x.random_(int(self.low), int(self.high) + 1)


class Survey:
    def __init__(self, file: str, function: str) -> None:
        self._function = function
        try:
            module = importlib.import_module(Path(file).stem)
        except (Exception, SystemExit) as error:
            raise Unusable(f"importing it raises {_described(error)}") from None
        if not os.path.samefile(getattr(module, "__file__", None) or os.curdir, file):
            raise Unusable(f"the name {module.__name__} is that of another module; rename the file")
        self._build = getattr(module, function, None)
        if not callable(self._build):
            raise Unusable(f"it defines no function {function}")
        self._seeds = ["torch"]
        self._inputs: list[Input] = []
        self._model: Any = None
        self._args: Any = ()
        self._kwargs: dict[str, Any] = {}
        self._arguments = self._targets = ""

    def _built(self) -> tuple[torch.nn.Module, Any, dict[str, Any]]:
        torch.manual_seed(0)
        if "random" in self._seeds:
            random.seed(0)
        if "numpy" in self._seeds:
            sys.modules["numpy"].random.seed(0)
        try:
            built = self._build()  # type: ignore[misc]
        except (Exception, SystemExit) as error:
            raise Unusable(f"{self._function}() raises {_described(error)}") from None
        items = built if isinstance(built, (tuple, list)) else [built]
        is_fit = len(items) in (2, 3) and isinstance(items[0], torch.nn.Module)
        if not is_fit or (len(items) == 3 and not isinstance(items[2], Mapping)):
            kinds = ", ".join(type(item).__name__ for item in items[:4])
            raise Unusable(
                f"{self._function}() must return (module, args) or (module, args, kwargs), "
                f"and returns {f'({kinds})' if items is built else kinds}"
            )
        self._targets = "model, args, kwargs" if len(items) == 3 else "model, args"
        if len(items) == 2 and isinstance(items[1], Mapping):
            self._targets = "model, kwargs"
            return items[0], (), dict(items[1])
        return items[0], items[1], dict(items[2]) if len(items) == 3 else {}

    def _spell(self, value: Any, path: str, name: str) -> str:
        """An expression in which each tensor is a variable."""
        if isinstance(value, Tensor) and value.layout == torch.strided and not value.is_nested:
            same = next((one for one in self._inputs if one.example is value), None)
            if same is not None:
                return same.name
            name = name if name.isidentifier() and not keyword.iskeyword(name) else "x"
            taken = TAKEN | {one.name for one in self._inputs}
            names = itertools.chain([name], (f"{name}{number}" for number in itertools.count(2)))
            self._inputs.append(Input(next(n for n in names if n not in taken), path, value))
            return self._inputs[-1].name
        if type(value) in (list, tuple):
            items = [self._spell(item, f"{path}[{i}]", name) for i, item in enumerate(value)]
            return (
                f"[{', '.join(items)}]"
                if type(value) is list
                else f"({''.join(i + ', ' for i in items)})"
            )
        if type(value) is dict and all(type(key) is str for key in value):
            items = [
                f"{k!r}: {self._spell(item, f'{path}[{k!r}]', k)}" for k, item in value.items()
            ]
            return f"{{{', '.join(items)}}}"
        return repr(value) if value is None or type(value) in (bool, int) else path

    def _spell_arguments(self) -> str:
        names = list(inspect.signature(self._model.forward).parameters)
        if isinstance(self._args, (tuple, list)):
            given = [(f"args[{index}]", value) for index, value in enumerate(self._args)]
        else:
            given = [("args", self._args)]
        words = [
            self._spell(value, path, names[index] if index < len(names) else "x")
            for index, (path, value) in enumerate(given)
        ]
        for key, value in self._kwargs.items():
            text = self._spell(value, f"kwargs[{key!r}]", key)
            is_plain = key.isidentifier() and not keyword.iskeyword(key)
            words.append(f"{key}={text}" if is_plain else f"**{{{key!r}: {text}}}")
        return ", ".join(words)

    def _call(self, model: Any = None, given: Mapping[int, Tensor] | None = None) -> Any:
        tensors = {i: one.resized({}) for i, one in enumerate(self._inputs)} | dict(given or {})
        names: dict[str, Any] = {one.name: tensors[index] for index, one in enumerate(self._inputs)}
        args, kwargs = copy_of((self._args, self._kwargs))
        names |= {"fn": self._model if model is None else model, "args": args, "kwargs": kwargs}
        torch.manual_seed(0)
        return eval(f"fn({self._arguments})", names)

    def _accepts(self, given: Mapping[int, Tensor]) -> bool:
        with contextlib.suppress(Exception), torch.no_grad():
            self._call(given=given)
            return True
        return False

    def _accepts_size(self, dimensions: list[Dimension], size: int) -> bool:
        return self._accepts(
            {
                index: self._inputs[index].resized({d: size for i, d in dimensions if i == index})
                for index, _ in dimensions
            }
        )

    def _results(self, model: Any = None) -> list[tuple[str, Tensor]]:
        walk = Walk()
        walk.add("output", "out", self._call(model))
        return walk.tensors()

    def _require_repeatable(self) -> list[tuple[str, Tensor]]:
        for seeds in (["torch"], ["torch", "random", *({"numpy"} & sys.modules.keys())]):
            self._seeds, runs = seeds, []
            for _ in range(2):
                self._inputs = []
                self._model, self._args, self._kwargs = self._built()
                self._arguments = self._spell_arguments()
                try:
                    runs.append(self._results())
                except Exception as error:
                    raise Unusable(f"the model fails in eager: {_described(error)}") from None
            unequal = [
                name
                for (name, a), (_, b) in zip(*runs)
                if a.shape != b.shape or not ((a == b) | (a != a)).all()
            ]
            if not unequal:
                return runs[1]
        raise Unusable(f"it is not repeatable: {unequal[0]} differs between two seeded eager runs")

    def _groups(self, dimensions: list[Dimension], size: int) -> Iterator[list[Dimension]]:
        """Those of one size move together, unless some can also grow and shrink alone.

        The same dim of two inputs always does: models often leave a mask's length unchecked.
        """
        others = (2 * size, size // 2 if size > 3 else size + 1)
        places = sorted({dim for _, dim in dimensions})
        subsets = (
            [dimension for dimension in dimensions if dimension[1] in subset]
            for count in range(1, len(places))
            for subset in itertools.combinations(places, count)
        )
        for subset in itertools.islice(subsets, MOST_SUBSETS):
            if all(self._accepts_size(subset, other) for other in others):
                yield subset
                yield from self._groups([d for d in dimensions if d not in subset], size)
                return
        yield dimensions

    def _axes(self) -> list[tuple[list[Dimension], list[int]]]:
        by_size: dict[int, list[Dimension]] = {}
        for index, one in enumerate(self._inputs):
            for dim, size in enumerate(one.example.shape):
                if size > 0:
                    by_size.setdefault(size, []).append((index, dim))
        axes = [(g, [size]) for size, dims in by_size.items() for g in self._groups(dims, size)]
        deadline = time.monotonic() + SECONDS
        ladders = [[2 * usual, usual // 2, usual + 1, *SIZES, usual - 1] for _, (usual,) in axes]
        for sizes in zip(*ladders):
            for (dimensions, accepted), size in zip(axes, sizes):
                is_due = size not in accepted and time.monotonic() < deadline
                if is_due and self._accepts_size(dimensions, size):
                    accepted.append(size)
        return [axis for axis in axes if len(axis[1]) > 1]

    def _abilities(self, result: str) -> Iterator[str]:
        def in_dtype(dtype: torch.dtype) -> None:
            given = {i: one.resized({}) for i, one in enumerate(self._inputs)}
            given = {i: x.to(dtype) for i, x in given.items() if x.is_floating_point()}
            self._call(copy_of(self._model).to(dtype), given)

        def under(context: contextlib.AbstractContextManager[Any]) -> None:
            with context:
                self._call(copy_of(self._model))

        trials: dict[str, Callable[[], object]] = {
            "train": lambda: self._call(copy_of(self._model).train()),
            "backward": lambda: (
                eval(result, {"out": self._call(copy_of(self._model))}).sum().backward()
            ),
            "autocast": lambda: under(torch.autocast("cpu", torch.bfloat16)),
            "inference_mode": lambda: under(torch.inference_mode()),
            "copy": lambda: importlib.import_module("copy").deepcopy(self._model),
            "load": lambda: copy_of(self._model).load_state_dict(self._model.state_dict()),
            "bfloat16": lambda: in_dtype(torch.bfloat16),
            "float16": lambda: in_dtype(torch.float16),
            "float64": lambda: in_dtype(torch.float64),
        }
        for name, trial in trials.items():
            with contextlib.suppress(Exception):
                trial()
                yield name

    def facts(self) -> Message:
        results = self._require_repeatable()
        if not results:
            raise Unusable("the model returns no tensor")
        result = next((name for name, x in results if x.requires_grad), results[0][0])
        self._model.eval()
        abilities = sorted(self._abilities(result))
        axes = self._axes()
        inputs = []
        for index, one in enumerate(self._inputs):
            own = [
                next((n for n, (dims, _) in enumerate(axes) if (index, dim) in dims), -1)
                for dim in range(one.example.dim())
            ]
            one.guess_fill()
            is_square = one.fill == "mask" and own[0] == own[1]
            if is_square or (one.fill != "example" and not self._accepts({index: one.drawn()})):
                one.fill = "example"
            inputs.append(
                {"name": one.name, "example": one.path, "shape": one.example.shape, "axes": own}
                | {"dtype": str(one.example.dtype).removeprefix("torch."), "fill": one.fill}
                | {"low": one.low, "high": one.high}
            )
        names = [name for name, _ in self._model.named_modules() if name]
        callable_ones = [n for n in names if self._is_layer(n)]
        return {
            "inputs": inputs,
            "axes": [sizes for _, sizes in axes],
            "arguments": self._arguments,
            "result": result,
            "abilities": abilities,
            "submodules": sorted(callable_ones, key=lambda n: n.count("."))[:MOST_SUBMODULES],
            "targets": self._targets,
            "seeds": self._seeds[1:],
        }

    def _is_layer(self, name: str) -> bool:
        """A container has no `forward`."""
        return type(self._model.get_submodule(name)).forward is not torch.nn.Module.forward


def describe(file: str, function: str) -> Message:
    try:
        return Survey(file, function).facts()
    except Unusable as error:
        return {"error": str(error)}
