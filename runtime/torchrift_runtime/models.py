"""Runs copies of a live function or module for subjects/model/runnable.h."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import torch
import torch._dynamo

from . import target
from .frames import Message
from .observing import compiler_state, failures, layers, questions
from .observing.copying import copy_of
from .observing.recorder import Function, Recorder, Step, Thing
from .observing.values import Walk

SEED = 0
# As `Backward::kMostWeight` in program/program.h.
MOST_WEIGHT = 8


# The backend of `backend:torchrift_runtime.models:given_backend`, while `compare` runs.
given_backend: Function | None = None

Keywords = dict[str, Any]


class Wrapped(torch.nn.Module):
    """A function or a call with keywords, for a route that takes only a module and its inputs."""

    def __init__(self, function: Function, constants: Keywords) -> None:
        super().__init__()
        self.function = function
        self.owner = getattr(function, "__self__", None)
        self.constants = constants


def _as_module(function: Function, arity: int, kwargs: Keywords) -> torch.nn.Module:
    """With a fixed number of arguments, since tracers cannot follow `*args`."""
    keys = _keys_of_tensors(kwargs)
    names = [f"x{index}" for index in range(arity + len(keys))]
    passed = [*names[:arity], *(f"**{{{key!r}: {name}}}" for key, name in zip(keys, names[arity:]))]
    passed += ["**self.constants"] * (len(keys) < len(kwargs))
    forward = eval(f"lambda self, {', '.join(names)}: self.function({', '.join(passed)})", {})
    forward.__name__ = "forward"
    kind = type("Function", (Wrapped,), {"forward": forward})
    wrapped: torch.nn.Module = kind(function, {k: v for k, v in kwargs.items() if k not in keys})
    return wrapped


def _keys_of_tensors(kwargs: Keywords) -> list[str]:
    return [key for key, value in kwargs.items() if isinstance(value, torch.Tensor)]


def _flat(args: Any, kwargs: Keywords) -> tuple[Any, ...]:
    return (*args, *(kwargs[key] for key in _keys_of_tensors(kwargs)))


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


def require_valid(backend: object, settings: Keywords) -> None:
    """Raises what `torch.compile` does, which would otherwise pass for a fault of the route."""
    chosen = {} if backend is None else {"backend": backend}
    if chosen or settings:
        with compiler_state.validation_kept():
            torch.compile(lambda: None, **chosen, **settings)  # type: ignore[call-overload]


def _family(model: Function, args: Any, kwargs: Keywords) -> layers.Family:
    return layers.Family(model, Thing("", model).roots(args, kwargs)[:-1])


def _questions_heard(recorder: Recorder, request: Message) -> contextlib.ExitStack:
    """Only PyTorch's own. A model that asks `is_compiling()` is held to eager."""
    heard = {} if "route" in request else {questions.FAST_PATH: [""]}
    return questions.install(recorder, request["answers_as_compiled"], heard)


class Model:
    def __init__(self, model: Function, args: Any, kwargs: Keywords, settings: Keywords) -> None:
        """`settings` are for `torch.compile`."""
        self._given = model, args, kwargs
        self._settings = settings

    def facts(self) -> Message:
        return {
            "is_module": isinstance(self._given[0], torch.nn.Module),
            "capabilities": target.capabilities(),
        }

    def run(self, request: Message) -> Message:
        """An exception of the plain reference is raised: it is the caller's to see."""
        model, args, kwargs = copy_of(self._given)
        if request.get("lists_layers"):
            listing = layers.Listing()
            with _seeded():
                listing.run(_family(model, args, kwargs), model, args, kwargs)
            return {"ending": {"outcome": "returned"}, "layers": list(listing.layers.values())}
        recorder = Recorder()
        recorder.start(request)
        recorder.drains = True
        recorder.is_optimized = lambda leaf: isinstance(leaf, torch.nn.Parameter)
        graphs = compiler_state.compiled_graphs()
        ending: Message = {"outcome": "returned"}
        play = self._play_layers if request["focus"]["layers"] else self._play
        try:
            with (
                compiler_state.validation_kept(),
                compiler_state.matching(request["matches_eager"]),
                _questions_heard(recorder, request),
            ):
                play(recorder, request, model, args, kwargs)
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

    def _play(
        self, recorder: Recorder, request: Message, model: Function, args: Any, kwargs: Keywords
    ) -> None:
        callee = model
        if "route" in request:
            with _seeded():
                model, callee = self._prepare(request["route"], model, args, kwargs)
        thing = Thing("", model, state=model if request["with_state"] else None)
        with _seeded():
            result, step = recorder.call(thing, callee, args, kwargs)
            if request["with_gradients"]:
                self._differentiate(recorder, thing.roots(args, kwargs)[:-1], model, result, step)

    def _play_layers(
        self, recorder: Recorder, request: Message, model: Function, args: Any, kwargs: Keywords
    ) -> None:
        callees: list[Function] = []

        def observe(layer: Function, args: Any, kwargs: Keywords) -> Any:
            def call(*args: Any, **kwargs: Any) -> Any:
                if not callees or request["route"]["needs_module"]:  # a trace fits only its example
                    with torch.random.fork_rng():
                        callees.append(self._prepare(request["route"], layer, args, kwargs)[1])
                return callees[-1](*args, **kwargs)

            thing = Thing("", layer, state=layer if request["with_state"] else None)
            return recorder.call(thing, call if "route" in request else layer, args, kwargs)[0]

        focus = layers.Focus(request["focus"]["layers"], observe)
        with _seeded():
            result = focus.run(_family(model, args, kwargs), model, args, kwargs)
            if request["with_gradients"] and recorder.steps:
                arguments = Thing("", model).roots(args, kwargs)[:-1]
                self._differentiate(recorder, arguments, model, result, Step({}, Walk()))

    def _prepare(
        self, route: Message, model: Function, args: Any, kwargs: Keywords
    ) -> tuple[Function, Function]:
        """Runs the route's own spelling. Returns what holds the state, and what to call."""
        torch._dynamo.reset()
        is_wrapped = route["needs_module"] and (kwargs or not isinstance(model, torch.nn.Module))
        given: Any = _as_module(model, len(args), kwargs) if is_wrapped else model
        examples = _flat(args, kwargs)
        state = None
        if route["records_one_run"]:  # tracing runs the model
            examples, state = copy_of((examples, given.state_dict()))
        settings = {
            key: value
            for key, value in self._settings.items()
            if route["takes_options"] or key not in ("mode", "options")
        }
        names = {"torch": torch, "model": given, "inputs": examples, "settings": settings}
        for module in route["imports"]:
            importlib.import_module(module)
            names[module.partition(".")[0]] = importlib.import_module(module.partition(".")[0])
        exec("\n".join(route["lines"]), names)
        callee = eval(route["expression"] or "model", names)
        if state is not None:
            given.load_state_dict(state)
        if not is_wrapped:
            return names["model"], callee
        return names["model"].function, lambda *args, **kwargs: callee(*_flat(args, kwargs))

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
