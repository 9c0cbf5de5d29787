"""Records one call as the straight line of tensor operations that it ran, with its inputs."""

from __future__ import annotations

import contextlib
import io
import keyword
import re
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, Callable

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_flatten

from ..frames import Message
from ..observing import origins
from ..observing.recorder import Thing
from ..observing.rounding import Instrument
from . import recipes

MOST_OPERATIONS = 2000
MOST_LITERAL_ELEMENTS = 256
MOST_STORED_BYTES = 1 << 20
# check/cut_outs.cpp puts the script's own expression in its place.
BACKEND = "__torchrift_backend__"
OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "truediv": "/", "floordiv": "//"},
    **{"mod": "%", "pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^"},
    **{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="},
}
# Stands for a tensor in a line until it has a name.
REFERENCE = re.compile("\0(\\d+)\0")


def _tensors_in(value: object) -> list[torch.Tensor]:
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]


class CutOut(TorchFunctionMode, Instrument):
    def __init__(self, step: int, is_of_a_layer: bool) -> None:
        super().__init__()
        self._is_of_a_layer = is_of_a_layer
        # Whole scripts that may show the same fault, the simplest first.
        self.scripts: list[str] = []
        self.step = step
        self._thing: Thing | None = None
        self._is_differentiated = False
        self._clear()

    def _clear(self) -> None:
        self._lines: list[str] = []
        self._operators: set[str] = set()
        self._is_complete = True
        self._has_grad = torch.is_grad_enabled()
        self._contexts = ["torch.no_grad()"] * (not self._has_grad)
        if torch._C._is_any_autocast_enabled():
            self._contexts.append(f"torch.autocast('cpu', {torch.get_autocast_cpu_dtype()})")
        self._libraries: set[str] = set()
        self._tensors: list[torch.Tensor] = []
        self._numbers: dict[int, int] = {}
        self._inputs: dict[int, torch.Tensor] = {}
        self._unused: set[int] = set()
        self._names: dict[int, str] = {}

    def around(self, index: int, thing: Thing | None) -> contextlib.AbstractContextManager[Any]:
        """The last call up to the step: a backward pass is cut out with its forward."""
        self._is_differentiated = thing is None
        if thing is None or index < self.step - 1:
            return contextlib.nullcontext()
        self._clear()
        self._thing = thing
        return self

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        before = {id(x): x.detach().clone() for x in _tensors_in((args, kwargs)) if self._is_new(x)}
        result = func(*args, **kwargs)
        if _tensors_in(result) or name == "__setitem__":
            self._operators.add(name)
            try:
                self._record(func, args, kwargs, result, before)
            except recipes.NoRecipe:
                self._is_complete = False
        return result

    def _is_new(self, tensor: torch.Tensor) -> bool:
        return id(tensor) not in self._numbers

    def _define(self, tensor: torch.Tensor) -> int:
        self._numbers[id(tensor)] = len(self._tensors)
        self._tensors.append(tensor)
        return len(self._tensors) - 1

    def _record(self, func: Any, args: Any, kwargs: Any, result: Any, before: Any) -> None:
        if len(self._lines) > MOST_OPERATIONS:
            raise recipes.NoRecipe
        for tensor in _tensors_in((args, kwargs)):
            if self._is_new(tensor):
                recorded = before[id(tensor)].requires_grad_(tensor.requires_grad)
                self._inputs[self._define(tensor)] = recorded
        line = self._spell_call(func, args, kwargs)
        self._learn_names()
        is_write = result is None or (args and result is args[0] and func.__name__[-1] == "_")
        if not is_write:
            self._unused -= {self._numbers[id(x)] for x in _tensors_in((args, kwargs))}
            parts = [result] if isinstance(result, torch.Tensor) else result
            targets = [self._define(x) if isinstance(x, torch.Tensor) else None for x in parts]
            self._unused |= {number for number in targets if number is not None}
            names = ["_" if number is None else f"\0{number}\0" for number in targets]
            line = f"{names[0] if parts is not result else recipes.sequence((), names)} = {line}"
        is_outside_autograd = self._has_grad and not torch.is_grad_enabled()
        self._lines.append(f"with torch.no_grad(): {line}" if is_outside_autograd else line)

    def _learn_names(self) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and not origins.is_users_file(frame.f_code.co_filename):
            file = frame.f_code.co_filename
            is_ours = origins.library_of(file) or file.startswith(origins.OWN_FOLDER)
            if "-packages/" in file and not is_ours:
                self._libraries.add(frame.f_globals["__name__"].partition(".")[0])
            frame = frame.f_back
        for name, value in frame.f_locals.items() if frame else ():
            if id(value) in self._numbers and name.isidentifier():
                self._names.setdefault(self._numbers[id(value)], name)

    def _spell(self, value: Any) -> str:
        if isinstance(value, torch.Tensor):
            if self._is_new(value):  # inside something that could not be flattened
                raise recipes.NoRecipe
            return f"\0{self._numbers[id(value)]}\0"
        if isinstance(value, (list, tuple)):
            return recipes.sequence(value, [self._spell(item) for item in value])
        return recipes.plain(value)

    def _spell_index(self, index: Any) -> str:
        if isinstance(index, tuple) and index:
            return ", ".join(map(self._spell_index, index)) + "," * (len(index) == 1)
        if not isinstance(index, slice):
            return self._spell(index)
        parts = (index.start, index.stop, index.step)
        return ":".join("" if part is None else self._spell(part) for part in parts)

    def _spell_call(self, func: Any, args: Any, kwargs: Any) -> str:
        name = func.__name__
        if name in ("__getitem__", "__setitem__"):
            item = f"{self._spell(args[0])}[{self._spell_index(args[1])}]"
            return f"{item} = {self._spell(args[2])}" if len(args) > 2 else item
        texts = [*map(self._spell, args), *(f"{k}={self._spell(v)}" for k, v in kwargs.items())]
        if name == "__get__":
            return f"{texts[0]}.{func.__self__.__name__}"
        with contextlib.suppress(recipes.NoRecipe):
            return f"{recipes.function_name(func)}({', '.join(texts)})"
        if not (args and isinstance(args[0], torch.Tensor) and hasattr(torch.Tensor, name)):
            raise recipes.NoRecipe
        bare = name[2:-2] if name.startswith("__") else name
        if len(args) == 2 and not kwargs:
            if bare in OPERATORS:
                return f"{texts[0]} {OPERATORS[bare]} ({texts[1]})"
            if name.startswith("__r") and bare[1:] in OPERATORS:
                return f"({texts[1]}) {OPERATORS[bare[1:]]} {texts[0]}"
        return f"{texts[0]}.{name}({', '.join(texts[1:])})"

    def _unique_names(self, function: str) -> list[str]:
        taken = {"torch", "out", "float", function}
        names = []
        for number in range(len(self._tensors)):
            stem = self._names.get(number, "x" if number in self._inputs else "y")
            name = next(
                n for i in range(1, 1 << 20) if (n := f"{stem}{i if i > 1 else ''}") not in taken
            )
            taken.add(name)
            names.append(name)
        return names

    def _input_lines(self, recipe: Callable[[torch.Tensor], str]) -> Iterator[str]:
        storages = [self._tensors[n].untyped_storage().data_ptr() for n in self._inputs]
        for (number, recorded), storage in zip(self._inputs.items(), storages):
            tensor, first = self._tensors[number], storages.index(storage)
            if storages.count(storage) == 1 or not tensor.numel():
                laid_out = tensor if recipe is recipes.similar else recorded
                yield f"\0{number}\0 = {recipe(laid_out if self._has_grad else laid_out.detach())}"
                continue
            if number == list(self._inputs)[first]:
                size = tensor.untyped_storage().nbytes() // tensor.element_size()
                yield f"base{first} = {recipe(tensor.detach().as_strided([size], [1], 0))}"
            view = tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
            yield f"\0{number}\0 = base{first}.as_strided{view}"

    def _script(self, thing: Thing, recipe: Callable[[torch.Tensor], str], squares: bool) -> str:
        is_usable = thing.label.isidentifier() and not keyword.iskeyword(thing.label)
        function = thing.label if is_usable and thing.label.islower() else "forward"
        parameters = ", ".join(f"\0{number}\0" for number in self._inputs)
        results = ", ".join(f"\0{number}\0" for number in sorted(self._unused))
        options = "".join(f", {k}={self._spell_option(k, v)}" for k, v in thing.options.items())
        call = f"torch.compile({function}{options})({parameters})"
        if self._is_differentiated and len(self._unused) > 1:
            call = f"sum(out.sum() for out in {call}).backward()"
        elif self._is_differentiated:
            call += ".square().sum().backward()" if squares else ".sum().backward()"
        lines = [
            f"import torch\ndef {function}({parameters}):",
            *(f"    {line}" for line in [*self._lines, f"return {results}"]),
            *self._input_lines(recipe),
            f"with {', '.join(self._contexts)}: {call}" if self._contexts else call,
        ]
        names = self._unique_names(function)
        return REFERENCE.sub(lambda match: names[int(match[1])], "\n".join(lines)) + "\n"

    @staticmethod
    def _spell_option(name: str, value: Any) -> str:
        if name == "backend" and callable(value):
            return BACKEND
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k!r}: {recipes.plain(v)}" for k, v in value.items()) + "}"
        return recipes.plain(value)

    def report(self) -> Message:
        def recorded(tensor: torch.Tensor) -> str:
            is_small = 0 < tensor.numel() <= MOST_LITERAL_ELEMENTS
            return recipes.literal(tensor, tensor.numel()) if is_small else recipes.similar(tensor)

        def stored(tensor: torch.Tensor) -> str:
            if tensor.numel() <= MOST_LITERAL_ELEMENTS:
                return recorded(tensor)
            file = io.BytesIO()
            torch.save(tensor.detach().clone(), file)
            gradient = ".requires_grad_()" * tensor.requires_grad
            return f"torch.load(io.BytesIO(bytes.fromhex({file.getvalue().hex()!r}))){gradient}"

        inputs = self._inputs.values()
        # From a plain sum, the gradient of a softmax or a norm is zero.
        ways: list[tuple[Callable[[torch.Tensor], str], bool]]
        ways = [(recipes.similar, False), *[(recipes.similar, True)] * self._is_differentiated]
        # Only what check/reduction.cpp takes as a part of a model says that it may hold weights.
        is_of_a_model = self._is_of_a_layer or bool(self._libraries)
        has_weights = any(isinstance(self._tensors[n], torch.nn.Parameter) for n in self._inputs)
        ways += [(recorded, False)] * (is_of_a_model or not has_weights)
        is_large = is_of_a_model and any(x.numel() > MOST_LITERAL_ELEMENTS for x in inputs)
        if is_large and sum(x.numel() * x.element_size() for x in inputs) <= MOST_STORED_BYTES:
            ways.append((stored, self._is_differentiated))
        if self._thing is not None and not self._thing.is_traced and self._is_complete:
            for recipe, squares in ways:
                with contextlib.suppress(recipes.NoRecipe, RuntimeError):
                    script = self._script(self._thing, recipe, squares)
                    self.scripts.append("import io\n" * (recipe is stored) + script)
        return {
            "cut_outs": self.scripts,
            "operators": sorted(self._operators),
            "libraries": sorted(self._libraries),
        }
