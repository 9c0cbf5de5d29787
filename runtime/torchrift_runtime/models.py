"""Runs copies of a live function or module for subjects/model/runnable.h."""

from __future__ import annotations

import contextlib
import copy
import importlib
from collections.abc import Iterator
from typing import Any

import torch
import torch._dynamo

from . import target
from .frames import Message
from .observing import compiler_state, failures
from .observing.recorder import Function, Recorder, Step, Thing
from .observing.values import Walk

SEED = 0
# As `Backward::kMostWeight` in program/program.h.
MOST_WEIGHT = 8


class Wrapped(torch.nn.Module):
    """A function, for a route that takes only modules."""

    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function
        self.owner = getattr(function, "__self__", None)


def _as_module(function: Function, arity: int) -> torch.nn.Module:
    """With a fixed number of arguments, since tracers cannot follow `*args`."""
    names = ", ".join(f"x{index}" for index in range(arity))
    forward = eval(f"lambda self, {names}: self.function({names})", {})
    forward.__name__ = "forward"
    wrapped: torch.nn.Module = type("Function", (Wrapped,), {"forward": forward})(function)
    return wrapped


def _weighted_sum(position: int, result: torch.Tensor) -> torch.Tensor:
    """From a plain sum, the gradient of a softmax or a norm is zero whatever a compiler does."""
    if result.layout == torch.strided and not result.is_nested:
        generator = torch.Generator().manual_seed(position)
        weights = torch.randint(1, MOST_WEIGHT + 1, result.shape, generator=generator, device="cpu")
        result = result * weights.to(result.device)
    total = result.sum()
    return total.real + 2 * total.imag if total.is_complex() else total


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    with torch.random.fork_rng():
        torch.manual_seed(SEED)
        yield


class Model:
    def __init__(self, model: Function, inputs: tuple[Any, ...]) -> None:
        self._model = model
        self._inputs = inputs

    def facts(self) -> Message:
        return {
            "is_module": isinstance(self._model, torch.nn.Module),
            "arguments": [isinstance(value, torch.Tensor) for value in self._inputs],
            "capabilities": target.capabilities(),
        }

    def run(self, request: Message) -> Message:
        """An exception of the plain reference is raised: it is the caller's to see."""
        recorder = Recorder()
        recorder.start(request)
        recorder.drains = True
        recorder.is_optimized = lambda leaf: isinstance(leaf, torch.nn.Parameter)
        model, inputs = self._copies()
        graphs = compiler_state.compiled_graphs()
        ending: Message = {"outcome": "returned"}
        try:
            with (
                compiler_state.validation_kept(),
                compiler_state.matching(request["matches_eager"]),
            ):
                self._play(recorder, request, model, inputs)
        except Exception as error:
            if request.get("is_reference"):
                raise
            if not recorder.steps:  # in making the artifact, which counts as a part of the call
                head = {"label": Thing("", model).label, "stage": "", "line": 0}
                recorder.steps = [head | {"outcome": "raised", "failure": failures.describe(error)}]
        finally:
            ending["not_compared"] = recorder.finish()
        ending["compiled_graphs"] = compiler_state.compiled_graphs() - graphs
        return {"ending": ending, "steps": recorder.steps}

    def _copies(self) -> tuple[Function, tuple[Any, ...]]:
        walk = Walk()
        walk.add("input", "all", (self._model, self._inputs))
        # deepcopy refuses a tensor that autograd has computed.
        memo = {
            id(tensor): tensor.detach().clone().requires_grad_()
            for _, tensor in walk.tensors()
            if not tensor.is_leaf
        }
        return copy.deepcopy((self._model, self._inputs), memo)

    def _play(self, recorder: Recorder, request: Message, model: Function, inputs: Any) -> None:
        callee = model
        if "route" in request:
            with _seeded():
                model, callee = self._prepare(request["route"], model, inputs)
        thing = Thing("", model, state=model if request["with_state"] else None)
        with _seeded():
            result, step = recorder.call(thing, callee, inputs, {})
            if request["with_gradients"]:
                self._differentiate(recorder, thing.roots(inputs, {})[:-1], model, result, step)

    @staticmethod
    def _prepare(route: Message, model: Function, inputs: Any) -> tuple[Function, Function]:
        """Runs the route's own spelling. Returns what holds the state, and what to call."""
        torch._dynamo.reset()
        is_module = isinstance(model, torch.nn.Module)
        given = model if is_module or not route["needs_module"] else _as_module(model, len(inputs))
        examples = inputs
        state = None
        if route["records_one_run"]:  # tracing runs the model
            examples = copy.deepcopy(inputs)
            state = copy.deepcopy(given.state_dict())  # type: ignore[attr-defined]
        names = {"torch": torch, "model": given, **{f"x{i}": x for i, x in enumerate(examples)}}
        for module in route["imports"]:
            importlib.import_module(module)
            names[module.partition(".")[0]] = importlib.import_module(module.partition(".")[0])
        exec("\n".join(route["lines"]), names)
        callee = eval(route["expression"] or "model", names)
        if state is not None:
            given.load_state_dict(state)  # type: ignore[attr-defined]
        holder: Any = names["model"]
        return (holder if given is model else holder.function), callee

    @staticmethod
    def _differentiate(
        recorder: Recorder, arguments: Any, model: Function, result: object, call: Step
    ) -> None:
        sources, results = Walk(), Walk()
        for name, value in [*arguments, ("model", model)]:
            sources.add("input", name, value)
        results.add("output", "out", result)
        # A generator among the results is used up by now.
        outputs = {id(x): x for _, x in [*results.tensors(), *call.walk.tensors("output")]}
        leaves = sources.leaves()
        if not leaves or not any(output.requires_grad for output in outputs.values()):
            return
        with recorder.step("backward", "") as step:
            with recorder.instrument.around(1, None):
                sums = [
                    _weighted_sum(*x) for x in enumerate(outputs.values()) if x[1].requires_grad
                ]
                # Not `backward`, which would also write to what the model only closes over.
                gradients = torch.autograd.grad(sums, [x for _, x in leaves], allow_unused=True)
            for (name, leaf), gradient in zip(leaves, gradients):
                step.walk.add_gradient(f"{name}.grad", gradient, recorder.is_optimized(leaf))
