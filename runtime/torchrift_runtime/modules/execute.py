"""Runs one emitted module and observes it."""

from __future__ import annotations

import contextlib
import itertools
import json
import linecache
import sys
from types import ModuleType

import torch
import torch._dynamo
from torch._dynamo.utils import counters

from ..checked_kernels import stop_checking
from ..frames import Message
from ..observing import failures
from ..observing.rounding import Instrument, instrument_for
from ..observing.snapshots import Snapshot, Spool, unseen
from ..observing.values import Walk
from . import caches, coverage, tracing
from .cuda_graphs import replays_expected
from .tracing import FILE_NAME

_serials = itertools.count()


def _load(source: str) -> ModuleType:
    """A real module with source lines, since the compiler looks both up."""
    name = f"program{next(_serials)}"  # Dynamo remembers modules by name, past a reset
    module = sys.modules[name] = ModuleType(name)
    linecache.cache[FILE_NAME] = (len(source), None, source.splitlines(True), FILE_NAME)
    module.__file__ = FILE_NAME
    exec(compile(source, FILE_NAME, "exec", dont_inherit=True), vars(module))
    return module


def execute(source: str, spool_path: str | None = None) -> Message:
    """An observation, in the form of observations/wire.h."""
    snapshots: list[Message] = []
    not_compared: list[str] = []

    instrument = Instrument()
    spool: Spool | None = None

    def observe(step: int, **roles: dict[str, object]) -> None:
        if tracing.refusals:
            raise tracing.refusals[0]
        with unseen():
            record(step, roles)

    def record(step: int, roles: dict[str, dict[str, object]]) -> None:
        for role, values in roles.items():
            walk = Walk(drains=True)  # one for each, since a law has one name in two roles
            for name, value in values.items():
                if value is not None or role != "gradient":
                    walk.add(role, name, value)
            not_compared.extend(walk.not_compared)
            instrument.look_at([n.numbers for n in walk.nodes if torch.is_tensor(n.numbers)])
            for node in walk.nodes:
                snapshots.append({"step": step, **Snapshot(node).encoded(spool, instrument.exact)})

    observation: Message = {"outcome": "returned", "snapshots": snapshots}
    observation["not_compared"] = not_compared
    try:
        spool = Spool(spool_path) if spool_path else None
        caches.prepare_for(source)
        with failures.suppressed() as swallowed:
            module = _load(source)
            if hasattr(module, "INSTRUMENT"):
                instrument = instrument_for(json.loads(module.INSTRUMENT))
            with instrument.around(0, None), replays_expected(source, not_compared):
                module.main(observe)
        if swallowed:
            failure = failures.describe(swallowed[0]) | {"is_suppressed": True}
            observation.update(outcome="raised", failure=failure)
    except BaseException as error:
        observation.update(outcome="raised", failure=failures.describe(error))
        tracing.note_stop(error)
    if spool is not None:
        with contextlib.suppress(OSError):  # a write has raised it already
            spool.close()
    stop_checking()
    observation |= tracing.take() | instrument.take_evidence()
    observation["compiled_graphs"] = counters["stats"]["unique_graphs"]
    # All the feedback there is from a Python without sys.monitoring.
    for group, counts in counters.items():
        for name in counts:
            if not coverage.UNREPEATABLE.search(str(name)):
                coverage.note(f"{group}:{str(name)[:40]}")
    if counters["frames"] or observation["compiled_graphs"]:
        torch._dynamo.reset()
    counters.clear()
    if "set_default_device" in source:
        torch.set_default_device(None)
    if hasattr(torch.jit._state, "_clear_class_state"):
        torch.jit._state._clear_class_state()
    return observation
