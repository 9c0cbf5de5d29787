"""Has the recorder see a script's calls of compiled things, and its backward passes."""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import weakref
from collections.abc import Generator, Iterator
from typing import Any, Callable

import torch
import torch._dynamo

from ..frames import Message
from ..observing import layers, origins, values
from ..observing.recorder import Function, Recorder, Step, Stop, Thing
from ..observing.values import Walk

is_compiling: Callable[[], bool] = (
    getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", None)
    or torch._dynamo.is_compiling
)


class ScriptRecorder(Recorder):
    def __init__(self) -> None:
        super().__init__()
        # By name, as executors/script_worker.cpp lists them.
        self.stages: dict[str, Message] = {}
        self.stages_used: set[str] = set()
        # Inside a recorded step.
        self.is_busy = False
        self.is_optimized = _is_optimized
        self._leaves: dict[int, tuple[str, torch.Tensor]] = {}
        # The head of the last call whose results need a gradient.
        self._differentiable: Message | None = None
        # By stage: `make(thing, layer, args, kwargs)` treats a layer as the thing was treated.
        self.layer_makers: dict[str, Function] = {}
        self._view: layers.Listing | layers.Focus | None = None
        self._calls_left = 0
        self._viewed: Thing | None = None
        self._made: dict[tuple[object, ...], Function] = {}

    def look_into(self, view: layers.Listing | layers.Focus, calls: int) -> None:
        """What the script compiles stays eager, and only the view's layers make steps."""
        self._view, self._calls_left = view, calls

    def enables(self, stage: str) -> bool:
        return bool(self.stages[stage]["is_real"]) and self._view is None

    def real_stage(self, stage: str) -> str:
        """The one that stands in for it in this run; empty for eager."""
        return "" if self._view is not None else self.stage_for_layers(stage)

    def stage_for_layers(self, stage: str) -> str:
        while stage and not self.stages[stage]["is_real"]:
            stage = self.stages[stage]["lowers_to"]
        return stage

    @contextlib.contextmanager
    def step(self, label: str, stage: str) -> Iterator[Step]:
        self.is_busy = True
        try:
            with super().step(label, stage) as step:
                yield step
        finally:
            self.is_busy = False

    def observe(self, thing: Thing, function: Function, args: Any, kwargs: Any) -> Any:
        if self._view is None:
            return self._observe(thing, function, args, kwargs)
        if self._viewed is not None or thing.stage not in self.layer_makers:
            return function(*args, **kwargs)
        if self._calls_left == 0:
            raise Stop
        self._calls_left -= 1
        self._viewed = thing
        try:
            family = layers.Family(thing.subject, thing.roots(args, kwargs)[:-1])
            return self._view.run(family, function, args, kwargs)
        finally:
            self._viewed = None

    def observe_layer(self, layer: Function, args: Any, kwargs: Any) -> Any:
        whole = self._viewed
        assert whole is not None

        def call(*args: Any, **kwargs: Any) -> Any:
            key = id(layer), whole.is_traced and len(self.steps)  # a trace fits only its example
            if key not in self._made:
                self._made[key] = self.layer_makers[whole.stage](whole, layer, args, kwargs)
            return self._made[key](*args, **kwargs)

        thing = Thing(whole.stage, layer, layer, whole.options)
        return self._observe(thing, call, args, kwargs)

    def _observe(self, thing: Thing, function: Function, args: Any, kwargs: Any) -> Any:
        if self.is_full():
            return function(*args, **kwargs)
        result, step = self.call(thing, function, args, kwargs)
        self._remember_leaves(step)
        return self._items(thing, result) if values.is_lazy(result) else result

    def _remember_leaves(self, step: Step) -> None:
        returns_state = any(node.same_as for node in step.walk.nodes if node.role == "output")
        tensors = step.walk.tensors(None if returns_state else "output")
        if any(tensor.requires_grad for _, tensor in tensors):
            self._differentiable = step.head
            self._leaves = {id(x): (name, x) for name, x in step.walk.leaves()} | self._leaves

    def _items(self, thing: Thing, iterator: Any) -> Generator[Any, Any, Any]:
        """Each is recorded when the script asks for it."""
        sent = None
        for index in itertools.count():
            ending = None
            is_seen = not (self.is_busy or self.is_full())
            with self.step(f"next({thing.label})", thing.stage) if is_seen else _no_step() as step:
                try:
                    with self.instrument.around(len(self.steps), thing):
                        item = next(iterator) if sent is None else iterator.send(sent)
                except StopIteration as stop:
                    ending = stop
                step.walk.add("output", f"len(list(out)) > {index}", str(ending is None))
                if ending is None:
                    step.walk.add("output", f"list(out)[{index}]", item)
                else:
                    step.walk.add("output", values.RETURNED.format("out"), ending.value)
            if ending is not None:
                return ending.value
            self._remember_leaves(step)
            sent = yield item

    def differentiate(self, function: Function, args: Any, kwargs: Any) -> Any:
        call = self._differentiable
        if call is None or self.is_full():
            return function(*args, **kwargs)
        with self.step("backward", call["stage"]) as step:
            step.head |= {key: call[key] for key in ("inputs_digest", "excuse") if key in call}
            with self.instrument.around(len(self.steps), None):
                result = function(*args, **kwargs)
            for index, gradient in enumerate(result or ()):
                step.walk.add_gradient(f"gradients[{index}]", gradient, False)
            leaves = {id(x): (name, x) for name, x in _variables().leaves()}
            taken = {name for name, _ in leaves.values()}
            for key, (name, leaf) in self._leaves.items():
                if name not in taken:
                    taken.add(name)
                    leaves.setdefault(key, (name, leaf))
            self.add_gradients(step.walk, list(leaves.values()))
            self._leaves = {}
        return result

    def look_around(self) -> None:
        """Called from a script that torchrift has edited, to find a variable that is wrong."""
        if not self.is_full():
            with self.step("variables", "") as step:
                step.walk = _variables()
                self.add_gradients(step.walk, step.walk.leaves())


def _no_step() -> contextlib.AbstractContextManager[Step]:
    return contextlib.nullcontext(Step({"stage": ""}, Walk()))


def _variables() -> Walk:
    walk = Walk()
    for frame in origins.script_frames()[:1]:
        # Data before functions, so that what both reach gets a name that is in scope.
        variables = sorted(
            {**frame.f_globals, **frame.f_locals}.items(),
            key=lambda item: (inspect.isroutine(item[1]), item[0] not in frame.f_locals),
        )
        for name, value in variables:
            if not name.startswith("__"):
                walk.add("input", name, value, is_optional=True)
    return walk


_optimizers: weakref.WeakSet[torch.optim.Optimizer] = weakref.WeakSet()


def _is_optimized(leaf: torch.Tensor) -> bool:
    """Plain SGD is the one optimizer that does nothing with zeros."""
    return any(
        any(weight is leaf for weight in group["params"])
        for optimizer in _optimizers
        for group in optimizer.param_groups
        if type(optimizer) is not torch.optim.SGD or group["weight_decay"] or group["momentum"]
    )


recorder = ScriptRecorder()
# Objects that are known by their id.
keep_alive: list[object] = []
_routes: dict[int, tuple[Thing, Function | None]] = {}


def hidden(wrapper: Function) -> Function:
    """Keeps Dynamo from compiling a frame of ours. What it calls is compiled as usual."""
    torch._dynamo.eval_frame.skip_code(wrapper.__code__)
    return wrapper


def stand_in(artifact: object, thing: Thing) -> None:
    """So that a run which has the artifact and one which has not see the same state."""
    values.stand_ins[id(artifact)] = thing.state, thing.is_traced
    keep_alive.append(artifact)


def observed(thing: Thing, function: Function) -> Function:
    @functools.wraps(function)
    @hidden
    def call(*args: Any, **kwargs: Any) -> Any:
        if is_compiling() or recorder.is_busy:
            return function(*args, **kwargs)
        return recorder.observe(thing, function, args, kwargs)

    return call


def route_calls(artifact: Any, thing: Thing, instead: Function | None) -> None:
    """Observes an object's calls without wrapping it, since scripts and Dynamo look at its type."""
    _routes[id(artifact)] = thing, instead
    stand_in(artifact, thing)
    cls = type(artifact)
    original = cls.__call__
    if getattr(original, "is_routed", False):
        return

    @hidden
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_compiling() or recorder.is_tracing or id(self) not in _routes:
            return original(self, *args, **kwargs)
        thing, instead = _routes[id(self)]
        function = instead or functools.partial(original, self)
        if recorder.is_busy:
            return function(*args, **kwargs)
        return recorder.observe(thing, function, args, kwargs)

    vars(call)["is_routed"] = True
    cls.__call__ = call


def watch_training() -> None:
    def watched(function: Function) -> Function:
        @functools.wraps(function)
        @hidden
        def call(*args: Any, **kwargs: Any) -> Any:
            if is_compiling() or recorder.is_busy:
                return function(*args, **kwargs)
            return recorder.differentiate(function, args, kwargs)

        return call

    # Below `backward` and `grad` where it can be, since Dynamo knows those by their identity.
    engine = "_engine_run_backward"
    for name in (engine,) if hasattr(torch.autograd, engine) else ("backward", "grad"):
        setattr(torch.autograd, name, watched(getattr(torch.autograd, name)))

    add_group = torch.optim.Optimizer.add_param_group

    @functools.wraps(add_group)
    def add_param_group(self: torch.optim.Optimizer, param_group: Any) -> None:
        _optimizers.add(self)
        add_group(self, param_group)

    torch.optim.Optimizer.add_param_group = add_param_group  # type: ignore[method-assign]
