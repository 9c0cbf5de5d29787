"""Tells an error inside Pyro from one that a model has earned."""

from __future__ import annotations

import contextlib
import linecache
import warnings
from dataclasses import dataclass
from typing import Any

import pyro
from pyro import poutine
from pyro.infer.enum import get_importance_trace

from ..frames import Message
from ..observing import origins
from ..scripts import faults
from . import mistakes
from .enumerated import Enumerated, Witness, sites_of
from .graph import Graph
from .program import Budget, Program, no_guide

# Where Pyro keeps track of enumerated dims. It complains there of nothing that a sound model does.
BOOKKEEPING = ("pyro/ops/packed.py", "pyro/ops/einsum/", "pyro/poutine/enum_messenger.py")
# Beyond it, a chain without `pyro.markov` meets the limits of PyTorch.
MOST_DIMS = 25


@dataclass
class Blame:
    is_pyros: bool = False
    mistake: Message | None = None


def plain_traces(model: Any, guide: Any, nesting: float) -> tuple[Any, Any] | None:
    """Of one draw without enumeration, or None unless Pyro's own validation accepts it."""
    pyro.set_rng_seed(0)  # type: ignore[no-untyped-call]
    with contextlib.suppress(Exception), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        with pyro.validation_enabled():
            traces = get_importance_trace("flat", nesting, model, guide or no_guide, (), {})  # type: ignore[no-untyped-call]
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
    if not places or any(origins.is_users_file(file) for file, _, _ in places):
        return False
    file, _, line = places[-1]
    is_refusal = linecache.getline(file, line).lstrip().startswith("raise")
    # A distribution's arithmetic fails when enumerated values do not broadcast through the model.
    in_density = any("log_prob" in function for _, function, _ in places)
    is_explained = isinstance(error, AssertionError) and str(error) != ""
    in_backward = origins.library_of(file).startswith("torch/autograd/")
    return not (is_refusal or in_density or is_explained or in_backward)


def _is_in_bookkeeping(error: Exception) -> bool:
    files = [origins.library_of(file) for file, _, _ in faults.places(error)]
    innermost = next((file for file in reversed(files) if file.startswith("pyro/")), "")
    return innermost.startswith(BOOKKEEPING) and not isinstance(error, NotImplementedError)


def _enumeration_dims(model: Any, guide: Any, rank: int) -> dict[str, int]:
    witness = Witness()
    with contextlib.suppress(Exception), witness:
        trace = poutine.trace(poutine.enum(guide, -1 - rank)).get_trace()
        poutine.replay(poutine.enum(model), trace)()
    return witness.dims


def _shares_a_dim(graph: Graph) -> bool:
    """Whether Pyro has put two variables that meet at a site on one dim."""
    dims = graph.program.seen.dims
    for site in graph.sites.values():
        own = [dims[name] for name in site.parents if name in dims]
        if len(set(own)) < len(own):
            return True
    return False


def blame(error: Exception, model: Any, guide: Any, nesting: Any, enumerates: bool) -> Blame:
    """Changes the state of the process, which should be a fork."""
    poutine.runtime._PYRO_STACK.clear()
    witness = Witness()
    with witness:
        traces = plain_traces(model, guide, nesting)
    if traces is None or isinstance(error, MemoryError) or "allocate memory" in str(error):
        return Blame()
    if not enumerates:
        return Blame(_is_internal(error))

    pyro.enable_validation(False)
    guide = guide or no_guide
    seen = Enumerated(sites_of(guide=traces[1], model=traces[0]), witness.subsamples, nesting)
    seen.has_failed, seen.dims = True, _enumeration_dims(model, guide, nesting)
    if min(seen.dims.values(), default=0) < -MOST_DIMS:
        return Blame()
    program = Program(model, guide, seen, Budget(), replays=True, replays_branch=True)
    graph, is_sound = None, False
    with contextlib.suppress(Exception):
        graph = Graph(program)
        graph.tabulate()
        is_sound = not graph.is_unrolled and not any(
            mistakes.forgotten_parents(program, graph.runs[0], key) for key in graph.sites
        )
    if graph and graph.mistake:
        return Blame(mistake=graph.mistake)
    if graph and is_sound and (_is_in_bookkeeping(error) or _shares_a_dim(graph)):
        return Blame(is_pyros=True)
    return Blame(_is_internal(error))
