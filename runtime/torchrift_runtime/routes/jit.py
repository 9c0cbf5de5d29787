"""Stands between a script and TorchScript."""

from __future__ import annotations

import warnings
from typing import Any

import torch
from torch.jit._trace import TracerWarning

from ..observing import origins
from ..observing.recorder import Function, digests_of
from ..scripts import twins


def _subject_of(args: Any, kwargs: Any) -> Any:
    subject = args[0] if args else kwargs.get("func", kwargs.get("obj"))
    return None if isinstance(subject, type) or not callable(subject) else subject


def _script(real: Function, *args: Any, **kwargs: Any) -> Any:
    subject = _subject_of(args, kwargs)
    if subject is None:
        return real(*args, **kwargs)
    # It resolves names in the frames above it, and there are more of those now.
    kwargs["_frames_up"] = kwargs.get("_frames_up", 0) + 4
    artifact = twins.make("jit", "jit.script", lambda: real(*args, **kwargs), subject)
    twin = twins.twin_of(subject)
    if isinstance(artifact, torch.jit.ScriptModule):
        # Unlike a trace, a scripted module follows `eval()`.
        twin.register_forward_pre_hook(lambda module, _: module.train(artifact.training) and None)
    return twins.route(artifact, "jit", twin)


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

    return twins.route(artifact, "jit", twins.twin_of(subject), excuse=excuse)


def install() -> None:
    twins.intercept(torch.jit, "script", _script)
    twins.intercept(torch.jit, "trace", _trace)
