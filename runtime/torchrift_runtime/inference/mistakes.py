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
    "Index with pyro.ops.indexing.Vindex, and reduce only over the dims of an event, counted from "
    "the right.",
)
PLATE = (
    "does not broadcast over enumerated values: it mixes the members of a plate",
    "Let each member depend only on its own enumerated values, or loop with `for i in pyro.plate`.",
)
HISTORY = (
    "depends on {!r}, which is further back than its pyro.markov allows",
    "Raise the history of pyro.markov, or loop over a plain range.",
)


def is_close(a: torch.Tensor, b: torch.Tensor) -> bool:
    a, b = padded(a, b.dim()), padded(b, a.dim())
    return a.shape == b.shape and torch.allclose(a.double(), b.double(), 1e-4, 1e-4, equal_nan=True)


def predicts(table: Table | None, run: Run, key: Key, rank: int) -> bool:
    if table is None or key not in run.sites:
        return False
    return is_close(table.at(run.assignment, rank), run.sites[key].terms)


def forgotten_parent(program: Program, first: Run, key: Key) -> str:
    """One whose dim `pyro.markov` was free to give to another site."""
    in_reach: set[str] = set()
    forgotten: set[str] = set()
    for (side, name), site in first.sites.items():
        variable = program.variables.get(name)
        if side == key[0] and variable and variable.is_parallel and site.markov_scope is not None:
            forgotten |= in_reach.difference(site.markov_scope)
            in_reach = in_reach - forgotten | {name}
        if (side, name) == key:
            break
    return min(forgotten & first.sites[key].parents, default="")


def _is_enumerated_wrongly(program: Program, plain: list[Run], key: Key) -> bool:
    """Whether Pyro's own run of the model gave the site other densities than plain runs do."""
    with contextlib.suppress(Inexact, LookupError):
        table = program.seen.table(key, "log_prob")
        return not all(
            is_close(table.at(run.assignment, program.seen.rank), run.sites[key].terms[..., SCALED])
            for run in plain
        )
    return False


def find(program: Program, plain: list[Run], broadcast: dict[Key, Table] | None) -> Message | None:
    """`broadcast` is from a run in which Pyro had no part, so what is wrong in it is the model's."""
    first, rank = plain[0], program.seen.rank
    for key, site in first.sites.items():
        parents = [program.variables[name] for name in site.parents]
        if any(not parent.is_parallel and parent.size > 1 for parent in parents):
            continue
        if not parents or not _is_enumerated_wrongly(program, plain, key):
            continue
        if broadcast is not None:
            wrong = [not predicts(broadcast.get(key), run, key, rank) for run in plain]
        if broadcast is not None and any(wrong):
            # In the first two runs, all members of a plate have the same value.
            what, cure = BROADCAST if any(wrong[:2]) else PLATE
        elif parent := forgotten_parent(program, first, key):
            what, cure = HISTORY[0].format(parent), HISTORY[1]
        else:
            return None  # the first difference is Pyro's
        return {"what": f"site {key[1]!r} {what}", "cure": cure, "line": site.line}
    return None
