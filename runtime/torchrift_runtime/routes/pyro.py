"""Stands between a script and Pyro's inference. An eager run records equivalent, plainer forms."""

from __future__ import annotations

import contextlib
import copy
import functools
import linecache
import math
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any, Callable

import pyro
import pyro.infer
import pyro.infer.discrete
import torch
from pyro import poutine
from pyro.infer.enum import get_importance_trace
from pyro.poutine.util import prune_subsample_sites
from pyro.util import get_rng_state, set_rng_state

from ..observing import origins
from ..observing.recorder import Function, Step, Stop
from ..scripts import faults, sites, unrolling
from ..scripts.cutout import CutOut
from ..scripts.watching import keep_alive, recorder

OBJECTIVES = ("Trace_ELBO", "TraceEnum_ELBO", "TraceGraph_ELBO", "TraceMeanField_ELBO")
CLASSES = (*OBJECTIVES, *(f"Jit{name}" for name in OBJECTIVES))
LOSSES = ("loss", "differentiable_loss", "loss_and_grads")
QUERIES = ("compute_marginals", "sample_posterior")
# The forms cost many runs of the model, so only so many calls of one objective get them.
COMPARED_CALLS = 2
# Of float32, for sums of log-probabilities in any order.
ROUNDING = 16 * 2.0**-23

_calls: Counter[int] = Counter()
_is_inside = False


@contextlib.contextmanager
def _aside() -> Iterator[list[warnings.WarningMessage]]:
    """Runs a model without a trace of it in the script's handlers, random numbers or output."""
    state = get_rng_state()  # type: ignore[no-untyped-call]
    recorder.is_busy = True
    try:
        with poutine.block(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            pyro.set_rng_seed(0)  # type: ignore[no-untyped-call]
            yield caught
    finally:
        set_rng_state(state)  # type: ignore[no-untyped-call]


def _plain_traces(model: Any, guide: Any, nesting: float) -> tuple[Any, Any] | None:
    """Of one draw without enumeration, or None unless Pyro's own validation accepts it."""
    with contextlib.suppress(Exception), _aside() as caught, pyro.validation_enabled():
        traces = get_importance_trace("flat", nesting, model, guide or (lambda: None), (), {})  # type: ignore[no-untyped-call]
        latent = set(traces[0].stochastic_nodes) - set(traces[1].nodes)
        is_covered = guide is None or all(
            traces[0].nodes[name]["infer"].get("enumerate") == "parallel" for name in latent
        )
        if is_covered and all("in model but not guide" in str(w.message) for w in caught):
            return traces[0], traces[1]
    return None


def _is_internal(error: Exception) -> bool:
    """Neither raised below the user's model, nor one of Pyro's refusals."""
    places = faults.places(error)
    if any(origins.is_users_file(file) for file, _, _ in places):
        return False
    if not places:
        return False
    file, _, line = places[-1]
    is_refusal = linecache.getline(file, line).lstrip().startswith("raise")
    # A distribution's arithmetic fails when enumerated values do not broadcast through the model.
    in_density = any("log_prob" in function for _, function, _ in places)
    is_explained = isinstance(error, AssertionError) and str(error) != ""
    return not (is_refusal or in_density or is_explained)


def _infer(label: str, real: Callable[[], Any], plain: Function, compare: Function) -> Any:
    global _is_inside
    recorder.stages_used.add("pyro")
    with recorder.step(label, "pyro") as step:
        _is_inside, recorder.is_busy = True, False
        try:
            result = real()
            compare(result, step)
            return result
        except Exception as error:
            if recorder.enables("pyro") or not _is_internal(error) or plain() is None:
                raise
            raise Stop from None  # the plain form works, so this run is healthy
        finally:
            _is_inside = False


def _record(step: Step, name: str, value: float) -> None:
    """Either run may be unable to give it. A plain form that is not finite says nothing."""
    if recorder.enables("pyro") or math.isfinite(value):
        step.walk.add("output", name, value, is_optional=True)


def _allow_rounding(step: Step, traces: Any) -> None:
    terms = [term for trace in traces for term in unrolling.log_probs(trace).values()]
    size = sum(float(term.detach().abs().nan_to_num(0, 0, 0).sum()) for term in terms)
    step.head["rounding"] = ROUNDING * (1 + size)


def _excuse(step: Step, plain: list[Any], enumerated: list[Any]) -> None:
    if name := unrolling.site_that_does_not_broadcast(plain, enumerated):
        step.head["mistake"] = {
            "what": f"site {name!r} does not broadcast over enumerated values, or depends on more "
            "than its plates and markov history declare",
            "cure": "Index with pyro.ops.indexing.Vindex, and reduce only over negative dims.",
        }


def _loss_function(elbo: Any) -> Any:
    """In an eager run, another method or class that must give the same number from one seed."""
    if recorder.enables("pyro"):
        is_graph = "Graph" in type(elbo).__name__  # which has no differentiable loss
        return elbo.loss if is_graph else elbo.differentiable_loss
    twin = copy.copy(elbo)
    twin.__class__ = getattr(pyro.infer, type(elbo).__name__.removeprefix("Jit"))
    return twin.loss


def _objective(real: Function, elbo: Any, model: Any, guide: Any, /, *args: Any, **kw: Any) -> Any:
    method = real.__name__
    bound = [functools.partial(part, *args, **kw) for part in (model, guide)]

    def plain() -> tuple[Any, Any] | None:
        traces = _plain_traces(bound[0], bound[1], elbo.max_plate_nesting)
        cut_out = recorder.instrument
        if traces and isinstance(cut_out, CutOut) and cut_out.step == len(recorder.steps):
            cut_out.scripts += sites.script_of(elbo, method, *traces)
        return traces

    def compare(result: Any, step: Step) -> None:
        _calls[id(elbo)] += 1
        if _calls[id(elbo)] > COMPARED_CALLS or method in QUERIES or not (traces := plain()):
            return
        keep_alive.append(elbo)
        _allow_rounding(step, traces)
        with contextlib.suppress(Exception):
            losses = []
            for _ in range(2):
                with _aside() as caught:
                    losses.append(float(_loss_function(elbo)(model, guide, *args, **kw)))
                if any("Tracer" in warning.category.__name__ for warning in caught):
                    return
            if losses[0] != losses[1]:  # the model has a state of its own, such as a data loader
                return
            _record(step, "the loss from a fixed seed", losses[0])
        if recorder.enables("pyro"):
            _record(step, "the loss", float(result))
        elif "Enum" in type(elbo).__name__:
            with contextlib.suppress(Exception), _aside(), torch.no_grad():
                exact, unrolled = unrolling.exact_loss(*bound)
                _excuse(step, unrolled, [t for t, _ in elbo._get_traces(model, guide, args, kw)])
                _record(step, "the loss", exact)

    label = f"{type(elbo).__name__}.{method}"
    return _infer(label, lambda: real(elbo, model, guide, *args, **kw), plain, compare)


def _discrete(
    real: Function, model: Any, dim: int, temperature: int, strict: bool, /, *args: Any, **kw: Any
) -> Any:
    bound = functools.partial(model, *args, **kw)
    answer = poutine.trace(functools.partial(real, model, dim, temperature, strict, *args, **kw))

    def compare(_: Any, step: Step) -> None:
        name = "the log joint of the most likely values"
        with contextlib.suppress(Exception), _aside(), torch.no_grad():
            if temperature != 0:
                return
            unrolled = list(unrolling.executions(bound))
            chosen = poutine.trace(poutine.replay(bound, answer.trace)).get_trace()
            chosen = prune_subsample_sites(chosen)
            chosen.compute_log_prob()
            if recorder.enables("pyro"):
                _record(step, name, unrolling.total(chosen))
                return
            best = max(unrolled, key=unrolling.total)
            _allow_rounding(step, [best])
            if any(
                s["infer"].get("enumerate") == "parallel" for _, s in best.iter_stochastic_nodes()
            ):
                enumerated = poutine.trace(poutine.enum(bound, dim)).get_trace()
                enumerated.compute_log_prob()
                _excuse(step, unrolled, [enumerated])
            _record(step, name, unrolling.total(best))

    return _infer("infer_discrete", answer, lambda: _plain_traces(bound, None, -1 - dim), compare)


def _intercept(owner: Any, name: str, handler: Function) -> None:
    real = vars(owner).get(name)
    if real is None:
        return

    @functools.wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        # A subclass, such as the user's own, may mean another objective by the same method.
        is_known = not isinstance(owner, type) or type(args[0]).__name__ in CLASSES
        if _is_inside or recorder.is_busy or len(args) < 3 or not is_known or recorder.is_full():
            return real(*args, **kwargs)
        return handler(real, *args, **kwargs)

    setattr(owner, name, call)


def install() -> None:
    for objective in CLASSES:
        for method in (*LOSSES, *QUERIES):
            _intercept(getattr(pyro.infer, objective), method, _objective)
    _intercept(pyro.infer.discrete, "_sample_posterior", _discrete)
