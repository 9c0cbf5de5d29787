"""Stands between a script and Pyro's inference. An eager run records what it must give."""

from __future__ import annotations

import contextlib
import functools
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Callable

import pyro
import pyro.infer
import pyro.infer.discrete
import pyro.infer.mcmc.util
from pyro import poutine

from ..inference import comparisons, errors
from ..inference.comparisons import Comparison, Values
from ..inference.enumerated import Witness
from ..inference.isolation import Result, in_fork
from ..inference.schedule import SITES_IN_ALL, Schedule
from ..observing import origins
from ..observing.recorder import Function, Step, Stop
from ..scripts import sites
from ..scripts.cutout import CutOut
from ..scripts.watching import recorder

SUMMING = ("TraceEnum_ELBO", "TraceTMC_ELBO")
JITTABLE = ("Trace_ELBO", "TraceEnum_ELBO", "TraceGraph_ELBO", "TraceMeanField_ELBO")
CLASSES = {*SUMMING, *JITTABLE, *(f"Jit{name}" for name in JITTABLE)}
LOSSES = ("loss", "differentiable_loss", "loss_and_grads")
QUERIES = ("compute_marginals", "sample_posterior")

_schedules: defaultdict[object, Schedule] = defaultdict(Schedule)
_is_inside = False


def _is_reference() -> bool:
    return not recorder.enables("pyro")


def _aside(function: Callable[[], Result]) -> Result | None:
    def unrecorded() -> Result:
        recorder.is_busy = True
        return function()

    return in_fork(unrecorded)


@contextlib.contextmanager
def _inside() -> Iterator[None]:
    global _is_inside
    _is_inside = True
    try:
        yield
    finally:
        _is_inside = False


@contextlib.contextmanager
def _step(label: str, blame: Callable[[Exception], errors.Blame]) -> Iterator[Step]:
    recorder.stages_used.add("pyro")
    with recorder.step(label, "pyro") as step, _inside():
        recorder.is_busy = False
        try:
            yield step
        except Exception as error:
            found = _aside(functools.partial(blame, error)) if _is_reference() else None
            if found and found.is_pyros:
                raise Stop from None  # the plain form works, so this run is healthy
            if found and found.mistake:
                step.head["mistake"] = found.mistake
            raise


def _count_call(label: str, model: Any) -> Schedule:
    function = poutine.unwrap(model)
    lines = tuple(frame.f_lineno for frame in origins.script_frames())
    schedule = _schedules[label, lines, getattr(function, "__code__", type(function))]
    schedule.calls += 1
    return schedule


def _is_due(step: Step, schedule: Schedule, is_brief: bool = False) -> bool:
    # Once something is compiled, rounding lets the two runs drift apart.
    if schedule.is_due(is_brief or len(recorder.stages_used) > 1):
        return True
    if _is_reference():
        step.walk.not_compared.append(f"most calls from number {schedule.first_skipped} on")
    return False


def _record(step: Step, name: str, value: object) -> None:
    """Either run may be unable to give it."""
    step.walk.add("output", name, value, is_optional=True)


def _compare(step: Step, schedule: Schedule, values_of: Callable[[Comparison], Values]) -> None:
    values = _aside(lambda: values_of(Comparison(_is_reference())))
    if values is None:
        step.walk.not_compared.append("its result: the model could not be run again")
        schedule.sites = SITES_IN_ALL
        return
    schedule.sites += values.budget.spent
    for name, value in values.by_name.items():
        _record(step, name, value)
    step.walk.not_compared += values.left_out
    step.head["rounding"] = values.rounding
    if values.mistake:
        step.head["mistake"] = values.mistake


def _leave_out(label: str, schedule: Schedule, what: str) -> None:
    if schedule.calls == 1:
        with _step(label, lambda error: errors.Blame()) as step:
            step.walk.not_compared.append(what)


def _cut_out(elbo: Any, method: str, model: Any, guide: Any) -> None:
    def scripts() -> list[str]:
        with poutine.block():
            traces = errors.plain_traces(model, guide, elbo.max_plate_nesting)
        return sites.script_of(elbo, method, *traces) if traces else []

    cut_out = recorder.instrument
    if isinstance(cut_out, CutOut) and cut_out.step == len(recorder.steps):
        cut_out.scripts += _aside(scripts) or []


def _objective(real: Function, elbo: Any, model: Any, guide: Any, /, *args: Any, **kw: Any) -> Any:
    kind, method = type(elbo).__name__, real.__name__
    label = f"{kind}.{method}"
    schedule = _count_call(label, model)
    # Another class, such as the user's own, may mean another objective by the same method.
    if kind not in CLASSES or type(elbo) is not getattr(pyro.infer, kind):
        _leave_out(label, schedule, "its result, for which there is no plainer form")
        with _inside():
            return real(elbo, model, guide, *args, **kw)
    bound_model, bound_guide = (functools.partial(part, *args, **kw) for part in (model, guide))

    def blame(error: Exception) -> errors.Blame:
        enumerates = kind.removeprefix("Jit") in SUMMING
        return errors.blame(error, bound_model, bound_guide, elbo.max_plate_nesting, enumerates)

    with _step(label, blame) as step:
        is_exact = kind in SUMMING or method in QUERIES
        is_due = _is_due(step, schedule, is_brief=not is_exact)
        _cut_out(elbo, method, bound_model, bound_guide)
        witness = Witness()
        with witness.watching(elbo) if is_due and is_exact else contextlib.nullcontext():
            result = real(elbo, model, guide, *args, **kw)
        if method in LOSSES and not _is_reference():
            _record(step, comparisons.LOSS, _number(result))
        if method in LOSSES[1:]:
            step.walk.not_compared.append("its gradients")

        def values_of(comparison: Comparison) -> Values:
            if method in QUERIES:
                return comparison.marginals(bound_model, bound_guide, witness.runs[0], result)
            if is_exact:
                return comparison.loss(elbo, bound_model, bound_guide, witness.runs)
            return comparison.seeded_loss(elbo, model, guide, args, kw)

        if method == "sample_posterior":
            step.walk.not_compared.append("its result, which is a random draw")
        elif is_due:
            _compare(step, schedule, values_of)
        return result


def _number(value: Any) -> float:
    return float(value.detach() if hasattr(value, "detach") else value)


def _discrete(
    real: Function, model: Any, dim: int, temperature: int, strict: bool, /, *args: Any, **kw: Any
) -> Any:
    label = "infer_discrete"
    schedule = _count_call(label, model)
    bound = functools.partial(model, *args, **kw)
    answer = poutine.trace(functools.partial(real, model, dim, temperature, strict, *args, **kw))
    with _step(label, lambda error: errors.blame(error, bound, None, -1 - dim, True)) as step:
        result = answer()
        if temperature != 0:
            step.walk.not_compared.append("its result, which is a random draw unless temperature=0")
        elif _is_due(step, schedule):
            _compare(step, schedule, lambda each: each.most_likely(bound, dim, answer.trace))
        return result


def _potential(real: Function, maker: Any, /, *args: Any) -> Any:
    """The last argument is the point at which HMC or NUTS wants it."""
    label, evaluator = "potential_fn", maker.trace_prob_evaluator
    schedule = _count_call(label, maker.model)
    if not evaluator.has_enumerable_sites:
        _leave_out(label, schedule, "its result, in which no discrete site is summed out")
    if not (evaluator.has_enumerable_sites and schedule.is_candidate()):
        with _inside():
            return real(maker, *args)
    bound = functools.partial(maker.model.args[1], *maker.model_args, **maker.model_kwargs)
    nesting = evaluator.max_plate_nesting
    with _step(label, lambda error: errors.blame(error, bound, None, nesting, True)) as step:
        result = real(maker, *args)
        if not _is_reference():
            _record(step, comparisons.POTENTIAL, _number(result))
        step.walk.not_compared.append("its gradients, and what a sampler draws with it")
        if _is_due(step, schedule, is_brief=len(args) > 1):
            _compare(step, schedule, lambda each: each.potential(maker, args[-1]))
        return result


def _intercept(owner: Any, name: str, handler: Function, arguments: tuple[str, ...]) -> None:
    """The handler gets those arguments by position, however they were given."""
    real = vars(owner).get(name)
    if real is None:
        return
    process = os.getpid()  # each chain of a sampler may have its own

    @functools.wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        missing = arguments[len(args) :]
        is_hidden = _is_inside or recorder.is_busy or os.getpid() != process
        if is_hidden or not kwargs.keys() >= set(missing) or recorder.is_full():
            return real(*args, **kwargs)
        named = [kwargs.pop(key) for key in missing]
        return handler(real, *args, *named, **kwargs)

    setattr(owner, name, call)


def install() -> None:
    for objective in vars(pyro.infer).values():
        if isinstance(objective, type) and issubclass(objective, pyro.infer.ELBO):
            for method in (*LOSSES, *QUERIES):
                _intercept(objective, method, _objective, ("self", "model", "guide"))
    _intercept(pyro.infer.discrete, "_sample_posterior", _discrete, ())
    maker = pyro.infer.mcmc.util._PEMaker
    _intercept(maker, "_potential_fn", _potential, ("self", "params"))
    _intercept(maker, "_potential_fn_jit", _potential, ("self", "skip", "options", "params"))
