"""Tells an error inside Pyro from one that a model has earned."""

from __future__ import annotations

import contextlib
import linecache
import warnings
from typing import Any

import pyro
from pyro import poutine
from pyro.infer.enum import get_importance_trace

from ..observing import origins
from ..scripts import faults


def plain_traces(model: Any, guide: Any, nesting: float) -> tuple[Any, Any] | None:
    """Of one draw without enumeration, or None unless Pyro's own validation accepts it."""
    pyro.set_rng_seed(0)  # type: ignore[no-untyped-call]
    recording = warnings.catch_warnings(record=True)
    with contextlib.suppress(Exception), poutine.block(), recording as caught, pyro.validation_enabled():
        warnings.simplefilter("always", UserWarning)
        traces = get_importance_trace("flat", nesting, model, guide or (lambda: None), (), {})  # type: ignore[no-untyped-call]
        latent = set(traces[0].stochastic_nodes) - set(traces[1].nodes)
        is_covered = guide is None or all(
            traces[0].nodes[name]["infer"].get("enumerate") == "parallel" for name in latent
        )
        if is_covered and all("in model but not guide" in str(w.message) for w in caught):
            return traces[0], traces[1]
    return None


def is_internal(error: Exception) -> bool:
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


def is_pyros(error: Exception, model: Any, guide: Any, nesting: float) -> bool:
    return is_internal(error) and plain_traces(model, guide, nesting) is not None
