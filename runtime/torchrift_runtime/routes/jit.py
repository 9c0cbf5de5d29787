"""Stands between a script and TorchScript."""

from __future__ import annotations

import copy
import warnings
from typing import Any

import torch
from torch.jit._script import RecursiveScriptModule
from torch.jit._trace import TracerWarning

from ..observing import origins
from ..observing.recorder import Function, Stop, digests_of
from ..scripts import twins

# What an artifact is excused for, by the keys of `twins.known`.
_terms: dict[object, dict[str, Any]] = {}
# By the id of their twin.
_artifacts: dict[int, Any] = {}


def _routed(artifact: Any, twin: Any, **terms: Any) -> Any:
    _terms[id(artifact)], _artifacts[id(twin)] = terms, artifact
    return twins.route(artifact, "jit", twin, **terms)


def _subject_of(args: Any, kwargs: Any) -> Any:
    subject = args[0] if args else kwargs.get("func", kwargs.get("obj"))
    return None if isinstance(subject, type) or not callable(subject) else subject


def _take_mode(twin: Any, _: Any) -> None:
    """Unlike a trace, a scripted module follows `eval()`, until it is frozen."""
    twin.train(getattr(_artifacts.get(id(twin)), "training", False))


def _script(real: Function, *args: Any, **kwargs: Any) -> Any:
    subject = _subject_of(args, kwargs)
    if subject is None:
        return real(*args, **kwargs)
    # It resolves names in the frames above it, and there are more of those now.
    kwargs["_frames_up"] = kwargs.get("_frames_up", 0) + 4
    artifact = twins.make("jit", "jit.script", lambda: real(*args, **kwargs), subject)
    twin = twins.twin_of(subject)
    if isinstance(artifact, torch.jit.ScriptModule):
        twin.register_forward_pre_hook(_take_mode)
    # A scripted module repeats its changes of state.
    return _routed(artifact, twin, untraced_state=type(None))


def _trace(real: Function, *args: Any, **kwargs: Any) -> Any:
    subject = _subject_of(args, kwargs)
    if subject is None:
        return real(*args, **kwargs)
    examples = args[1] if len(args) > 1 else kwargs.get("example_inputs")
    traced_on = digests_of(twins.walked(examples if type(examples) is tuple else (examples,)))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TracerWarning)
        artifact = twins.make("jit", "jit.trace", lambda: real(*args, **kwargs), subject)
    lines = [
        warning.lineno
        for warning in caught
        if issubclass(warning.category, TracerWarning)
        and not origins.library_of(warning.filename)
        and not str(warning.message).startswith("Output nr")
    ]

    def excuse(arguments: Any, _: Any) -> str:
        if not lines or digests_of(twins.walked(arguments)) == traced_on:
            return ""
        return f"torch.jit.trace has warned that line {lines[0]} holds only for its examples"

    return _routed(artifact, twins.twin_of(subject), excuse=excuse)


def _derived(label: str, make_it: Function, origin: object, freezes: bool = False) -> Any:
    if origin not in twins.known:
        return make_it()
    twin = copy.deepcopy(twins.known[origin])
    if freezes and isinstance(twin, torch.nn.Module):
        twin.requires_grad_(False)
    artifact = twins.make("jit", label, make_it, twin)
    return _routed(artifact, twins.twin_of(twin, artifact), **_terms.get(origin, {}))


def _save(real: Function, *args: Any, **kwargs: Any) -> Any:
    given = dict(zip(("m", "f"), args)) | kwargs
    artifact, key = given.get("m"), twins.key_of(given.get("f"))
    if isinstance(artifact, twins.Unmade):
        raise Stop
    if id(artifact) in twins.known:
        twins.known[key] = copy.deepcopy(twins.known[id(artifact)])
        _terms[key] = _terms.get(id(artifact), {})
    return twins.make("jit", "jit.save", lambda: real(*args, **kwargs), None)


def _load(real: Function, f: Any, *args: Any, **kwargs: Any) -> Any:
    return _derived("jit.load", lambda: real(f, *args, **kwargs), twins.key_of(f))


def _freeze(real: Function, mod: Any, *args: Any, **kwargs: Any) -> Any:
    label = f"jit.{real.__name__}"
    return _derived(label, lambda: real(mod, *args, **kwargs), id(mod), freezes=True)


def install() -> None:
    twins.intercept(torch.jit, "script", _script)
    twins.intercept(torch.jit, "trace", _trace)
    for owner in (torch.jit, torch.jit.ScriptModule, RecursiveScriptModule):
        twins.intercept(owner, "save", _save)
    twins.intercept(torch.jit.ScriptFunction, "save", _save)
    twins.intercept(torch.jit, "load", _load)
    for name in ("freeze", "optimize_for_inference"):
        twins.intercept(torch.jit, name, _freeze)
