"""Records a run as steps, in the form of observations/run.h."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Callable

import torch

from ..frames import Message
from . import failures, origins
from .rounding import Instrument, instrument_for
from .snapshots import Snapshot, Spool, unseen
from .values import Walk

Function = Callable[..., Any]
Roots = list[tuple[str, object]]


class Stop(BaseException):
    """Ends a run that has shown all that it can."""


@dataclass
class Thing:
    """Something that has been compiled, traced or exported."""

    # The last stage that it goes through as written.
    stage: str
    # The function or module that it was made from.
    subject: Any
    # What leads to the state that its calls are held to.
    state: Any = None
    options: dict[str, Any] = field(default_factory=dict)
    # Then Python's side effects happen once, by design.
    is_traced: bool = False
    # In an eager run: what of the subject's Python state a trace of it cannot follow.
    untraced_state: Callable[[], object] = type(None)
    # Why a trace of it need not be right for these arguments; empty when it must.
    excuse: Callable[[Any, Any], str] = lambda args, kwargs: ""
    # Whether it was made to take these arguments.
    promises: Callable[[Any, Any], bool] = lambda args, kwargs: False

    @property
    def label(self) -> str:
        is_routine = inspect.isroutine(self.subject)
        return str(self.subject.__name__ if is_routine else type(self.subject).__name__)

    def roots(self, args: Any, kwargs: Any) -> Roots:
        is_module = isinstance(self.subject, torch.nn.Module)
        names = []
        with contextlib.suppress(TypeError, ValueError):
            signature = inspect.signature(self.subject.forward if is_module else self.subject)
            names = [p.name for p in signature.parameters.values() if p.kind < p.VAR_POSITIONAL]
        names += [f"arg{index}" for index in range(len(names), len(args))]
        return [*zip(names, args), *kwargs.items(), ("model", self.state)]


@dataclass
class Step:
    """What is put into these is recorded when the step ends."""

    head: Message
    walk: Walk
    # By path, the digests from before the call; None when nobody looked.
    before: dict[str, int] | None = None
    written_by_backend: set[str] = field(default_factory=set)


def digests_of(walk: Walk) -> dict[str, int]:
    with unseen():
        return {node.name: Snapshot(node).digest() for node in walk.nodes}


def _combined(digests: list[int]) -> int:
    return hash(tuple(digests)) & ((1 << 64) - 1)


class Recorder:
    def __init__(self) -> None:
        self.instrument = Instrument()
        self.steps: list[Message] = []
        self.current: Step | None = None
        # Whether an optimizer would act on a gradient of zeros for this tensor.
        self.is_optimized: Callable[[torch.Tensor], bool] = lambda leaf: False
        self.on_step: Callable[[], None] = lambda: None
        self.drains = False
        # Inside a tracer.
        self.is_tracing = False
        self._roots: Roots = []
        self._unrecorded_calls = 0

    def start(self, request: Message) -> None:
        """The keys are those of trial/instruments.cpp."""
        self.instrument = instrument_for(request["instrument"])
        self._spool = Spool(request["spool"])
        self._is_whole = request["is_whole"]
        self._last_step = request.get("last_step", -1)

    def finish(self) -> list[str]:
        """Returns what was left out."""
        self._spool.close()
        why = f"the last {self._unrecorded_calls} calls, whose values would fill the disk"
        return [why] if self._unrecorded_calls else []

    def is_full(self) -> bool:
        self._unrecorded_calls += self._spool.is_full
        return self._spool.is_full

    @contextlib.contextmanager
    def step(self, label: str, stage: str) -> Iterator[Step]:
        frames = origins.script_frames()
        head: Message = {"label": label, "stage": stage, "outcome": "returned"}
        head["line"] = frames[0].f_lineno if frames else 0
        random_state = _random_state()
        step = self.current = Step(head, Walk(self.drains))
        try:
            with failures.suppressed() as swallowed:
                yield step
            if swallowed:
                failure = failures.describe(swallowed[0]) | {"is_suppressed": True}
                head.update(outcome="raised", failure=failure)
            else:
                self._write(step)
        except Exception as error:
            head.update(
                outcome="raised", failure=failures.describe(error) | head.get("failure", {})
            )
            raise
        finally:
            self.current = None
            head["draws_random"] = random_state != _random_state()
            if head["draws_random"]:
                head["inputs_digest"] = _combined([head.get("inputs_digest", 0), random_state])
            head.update(self.instrument.take_evidence())
            self.steps.append(head)
            self.on_step()
        if len(self.steps) == self._last_step + 1:
            raise Stop

    def _write(self, step: Step) -> None:
        messages, not_compared = [], step.walk.not_compared
        with unseen():
            for node in step.walk.nodes:
                snapshot, facts = Snapshot(node), {}
                if step.before is not None and node.role != "output":
                    facts["before"] = step.before.get(node.name, 0)
                    facts["is_untouched"] = facts["before"] == snapshot.digest()
                    facts["is_backends"] = node.name in step.written_by_backend
                may_omit = bool(facts.get("is_untouched")) and not self._is_whole
                message = snapshot.encoded(self._spool, self.instrument.exact, may_omit)
                messages.append(message | {key: fact for key, fact in facts.items() if fact})
                if snapshot.is_unreadable and node.role != "input":
                    not_compared.append(f"{node.name} has no elements that can be read")
            self.instrument.look_at([tensor for _, tensor in step.walk.tensors("output")])
        step.head["not_compared"] = not_compared
        if messages:
            step.head["spooled"] = self._spool.put_json(messages)

    def _add_state(self, walk: Walk, thing: Thing) -> None:
        for name, value in self._roots:
            walk.add("input", name, value, is_optional=thing.is_traced)

    def add_gradients(self, walk: Walk, leaves: list[tuple[str, torch.Tensor]]) -> None:
        for name, leaf in leaves:
            walk.add_gradient(f"{name}.grad", leaf.grad, self.is_optimized(leaf))

    def call(self, thing: Thing, function: Function, args: Any, kwargs: Any) -> tuple[Any, Step]:
        with self.step(thing.label, thing.stage) as step:
            self._roots = thing.roots(args, kwargs)
            earlier = Walk()
            self._add_state(earlier, thing)
            self.add_gradients(earlier, earlier.leaves())
            step.before = digests_of(earlier)
            numeric = [step.before[node.name] for node in earlier.nodes if node.numbers is not None]
            step.head |= {"inputs_digest": _combined(numeric), "excuse": thing.excuse(args, kwargs)}
            del earlier
            python_state = thing.untraced_state()
            try:
                with self.instrument.around(len(self.steps), thing):
                    result = function(*args, **kwargs)
            except Exception:
                step.head["failure"] = {"was_promised": thing.promises(args, kwargs)}
                raise
            if thing.untraced_state() != python_state:
                step.head["excuse"] = "a call changes Python state, which a trace does not repeat"
            self._add_state(step.walk, thing)
            step.walk.add("output", "out", result)
            self.add_gradients(step.walk, step.walk.leaves())
            self._roots = []
        return result, step

    @contextlib.contextmanager
    def in_backend(self) -> Iterator[None]:
        """What the body writes of the call's Python state is not the function's doing."""

        def python_state() -> dict[str, int]:
            walk = Walk()
            for name, value in self._roots:
                walk.add("input", name, value)
            walk.nodes = [n for n in walk.nodes if not isinstance(n.numbers, torch.Tensor)]
            return digests_of(walk)

        step, before = self.current, python_state()
        try:
            yield
        finally:
            if step is not None:
                changes = python_state().items() ^ before.items()
                step.written_by_backend |= {name for name, _ in changes}


def _random_state() -> int:
    with unseen():
        return hash(tuple(torch.get_rng_state().view(torch.int64).tolist()))
