"""Finds the site at which a model breaks the rules of parallel enumeration."""

from __future__ import annotations

import contextlib

import torch

from ..frames import Message
from .enumerated import Key
from .program import SCALED, Program, Run
from .tables import Inexact, Table, padded

BROADCAST = (
    "does not broadcast over enumerated values",
    "Index with pyro.ops.indexing.Vindex, and reduce only over an event's dims, counted from the "
    "right: never over a plate's.",
)
PLATE = (
    "does not broadcast over enumerated values: it mixes the members of a plate",
    "Let each member depend only on its own enumerated values, or loop with `for i in pyro.plate`.",
)
HISTORY = (
    "depends on {!r}, which pyro.markov has left behind",
    "Raise the history of pyro.markov, move the site into its loop, or loop over a plain range.",
)


def is_close(a: torch.Tensor, b: torch.Tensor) -> bool:
    a, b = padded(a, b.dim()), padded(b, a.dim())
    return a.shape == b.shape and torch.allclose(a.double(), b.double(), 1e-4, 1e-4, equal_nan=True)


def predicts(table: Table | None, run: Run, key: Key, rank: int) -> bool:
    if table is None or key not in run.sites:
        return False
    return is_close(table.at(run.assignment, rank), run.sites[key].terms)


def _matters(program: Program, run: Run, name: str, key: Key) -> bool:
    other = (run.assignment[name] + 1) % program.variables[name].size
    changed = Run(program, {**run.assignment, name: other}).play()
    return not is_close(changed.sites[key].terms, run.sites[key].terms)


def forgotten_parents(program: Program, first: Run, key: Key) -> list[str]:
    """Those whose dims `pyro.markov` is free to give to other sites."""
    site = first.sites[key]
    return [
        name
        for name in sorted(site.parents.difference(site.reach or (), key[1:]))
        if program.variables[name].is_parallel
        and first.sites[program.variables[name].side, name].reach is not None
    ]


def _is_enumerated_wrongly(program: Program, plain: list[Run], key: Key) -> bool:
    """Whether Pyro's own run of the model gave the site other densities than plain runs do."""
    if program.seen.has_failed:
        return True
    with contextlib.suppress(Inexact, LookupError):
        table = program.seen.table(key, "log_prob")
        return not all(
            is_close(table.at(run.assignment, program.seen.rank), run.sites[key].terms[..., SCALED])
            for run in plain
        )
    return False


def find(program: Program, plain: list[Run], broadcast: dict[Key, Table] | None) -> Message | None:
    """`broadcast` is from a run without Pyro's `enum`, so what is wrong in it is the model's."""
    first, rank = plain[0], program.seen.rank
    for key, site in first.sites.items():
        parents = [program.variables[name] for name in site.parents]
        if any(not parent.is_parallel and parent.size > 1 for parent in parents):
            continue
        if not parents or not _is_enumerated_wrongly(program, plain, key):
            continue
        wrong = [
            broadcast is not None and not predicts(broadcast.get(key), run, key, rank)
            for run in plain
        ]
        forgotten = (
            name
            for name in forgotten_parents(program, first, key)
            if any(_matters(program, run, name, key) for run in plain)
        )
        if any(wrong):
            # In the first two runs, all members of a plate have the same value.
            what, cure = BROADCAST if any(wrong[:2]) else PLATE
        elif parent := next(forgotten, None):
            what, cure = HISTORY[0].format(parent), HISTORY[1]
        elif program.seen.has_failed:
            continue
        else:
            return None  # the first difference is Pyro's
        return {"what": f"site {key[1]!r} {what}", "cure": cure, "line": site.line}
    return None
