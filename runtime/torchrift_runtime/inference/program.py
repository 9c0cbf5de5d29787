"""Runs a guide and a model with chosen values for their discrete sites, without Pyro's `enum`."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any, Callable

import pyro.distributions
import torch
from pyro.distributions.util import broadcast_shape
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample

from ..observing import origins
from .enumerated import Enumerated, Key
from .provenance import Provenance
from .tables import Assignment, Inexact, Plates, Table, padded

# For one comparison. A site takes about 0.2 ms.
MOST_SITES = 25_000
TOO_SLOW = "it would take too many runs of the model"
# The last dim of a site's terms: its log density, that under its mask, and that scaled too.
RAW, MASKED, SCALED = range(3)


@dataclass
class Budget:
    spent: int = 0

    def require(self, sites: int) -> None:
        if self.spent + sites > MOST_SITES:
            raise Inexact(TOO_SLOW)


@dataclass
class Variable:
    side: str
    values: Table
    size: int
    shape: tuple[int, ...]
    plates: Plates
    is_parallel: bool
    # Its values are draws, of equal weight.
    is_sampled: bool = False
    # Of a sequential site that has one value in this run: over how many runs it is enumerated.
    branches: int = 0


@dataclass
class Site:
    terms: torch.Tensor
    plates: Plates
    scale: Any
    observed: Any
    # Only of a run that follows provenance.
    parents: frozenset[str] = frozenset()
    line: int = 0
    # The variables that `pyro.markov` lets it depend on; None outside it.
    reach: frozenset[str] | None = None


@dataclass
class Program:
    model: Callable[[], Any]
    guide: Callable[[], Any]
    seen: Enumerated
    budget: Budget
    # Whether sites that are not enumerated get the values that Pyro drew; else there may be none.
    replays: bool = False
    # Whether sequential sites do too, as one branch among Pyro's runs.
    replays_branch: bool = False
    # Sequential sites that are held to one value, by its index.
    fixed: dict[str, int] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)

    def variable(self, side: str, site: Any) -> Variable:
        name, fn, infer, rank = site["name"], site["fn"], site["infer"], self.seen.rank
        if name in self.variables:
            return self.variables[name]
        is_parallel = infer["enumerate"] == "parallel"
        is_sampled = infer.get("num_samples") is not None
        if is_sampled and not (is_parallel and self.replays):
            raise Inexact(f"site {name!r} is sampled, not summed")
        is_branch = self.replays_branch and not is_parallel
        if is_sampled or is_branch:
            values = self.seen.table((side, name), "value")
            size = infer["num_samples"] if is_sampled else 1
        else:
            support = fn.enumerate_support(expand=False).detach()
            support = support.reshape(len(support), *[1] * rank, *fn.event_shape)
            support = support[self.fixed[name]][None] if name in self.fixed else support
            values, size = Table((name,), support), len(support)
        branches = len(fn.enumerate_support(expand=False)) if is_branch else 0
        self.variables[name] = Variable(
            side, values, size, fn.batch_shape, _plates(site), is_parallel, is_sampled, branches
        )
        return self.variables[name]


def no_guide() -> None:
    pass


def _plates(site: Any) -> Plates:
    return frozenset((f.name, f.dim) for f in site["cond_indep_stack"] if f.vectorized)


def _is_point(fn: Any) -> bool:
    while isinstance(fn, (torch.distributions.Independent, pyro.distributions.MaskedDistribution)):
        fn = fn.base_dist
    return isinstance(fn, pyro.distributions.Delta)


class Run(Messenger):
    """One run. A variable that the assignment lacks has its first value."""

    def __init__(self, program: Program, assignment: Assignment, is_plain: bool = True) -> None:
        """Values of a plain run have the shape of a draw, and the others broadcast."""
        super().__init__()
        self.sites: dict[Key, Site] = {}
        self.assignment = dict(assignment)
        self._program = program
        self._is_plain = is_plain
        self._provenance: Provenance | None = None
        self._side = "guide"
        self._from_guide: dict[str, Any] = {}
        # For each site, in how many `pyro.markov` it is, and the variables in its value.
        self._carried: dict[str, tuple[int, frozenset[str]]] = {}

    def play(self, provenance: Provenance | None = None) -> Run:
        self._provenance = provenance
        with self, torch.no_grad(), provenance or contextlib.nullcontext():
            self._program.guide()
            self._side = "model"
            self._program.model()
        return self

    def _pyro_sample(self, site: Any) -> None:
        name, fn, program = site["name"], site["fn"], self._program
        if site_is_subsample(site):
            if name in program.seen.subsamples:
                site["value"] = program.seen.subsamples[name]
            elif site["value"] is None and (fn.subsample_size or fn.size) < fn.size:
                raise Inexact(f"plate {name!r} draws a new subsample in each run")
        elif name in self._from_guide and not site["is_observed"]:
            site["value"] = self._from_guide[name]
        elif site["value"] is not None:
            pass
        elif site["infer"].get("enumerate"):
            variable = program.variable(self._side, site)
            self.assignment.setdefault(name, torch.tensor(0))
            expands = self._is_plain or bool(site["infer"].get("expand"))
            self._give(site, variable.values, expands, name)
        elif not _is_point(fn):
            if not program.replays:
                raise Inexact(f"site {name!r} is neither observed nor enumerated")
            self._give(site, program.seen.table((self._side, name), "value"), True)

    def _give(self, site: Any, values: Table, expands: bool, *names: str) -> None:
        fn = site["fn"]
        value = values.at(self.assignment, self._program.seen.rank)
        shape = fn.batch_shape + fn.event_shape
        value = padded(value, len(shape))
        if expands:
            value = value.expand(broadcast_shape(value.shape, shape))  # type: ignore[no-untyped-call]
        site["value"] = value.clone(memory_format=torch.contiguous_format)
        if self._provenance:
            self._provenance.add(site["value"], (*values.names, *names))

    def _log_density(self, site: Any) -> torch.Tensor:
        program, key = self._program, (self._side, site["name"])
        if key[0] == "guide" and key[1] not in program.variables and key in program.seen.sites:
            # A flow may know the density only of a value that it has just drawn.
            known = program.seen.table(key, "unscaled_log_prob")
            if not known.names and not site["is_observed"]:
                return known.data
        density: torch.Tensor = site["fn"].log_prob(site["value"], *site["args"], **site["kwargs"])
        return density

    def _pyro_post_sample(self, site: Any) -> None:
        name, budget = site["name"], self._program.budget
        is_deterministic = site["is_observed"] and getattr(site["fn"], "_mask", None) is False
        if site_is_subsample(site):
            return
        if self._provenance and isinstance(site["value"], torch.Tensor):
            depth = site["infer"].get("_markov_depth", 0)
            self._carried[name] = depth, self._provenance.of(site["value"])
        if is_deterministic:
            return
        budget.require(1)
        budget.spent += 1
        if self._side == "guide":
            self._from_guide[name] = site["value"]
        raw = masked = self._log_density(site).double()
        if site["mask"] is not None:
            masked = torch.where(torch.as_tensor(site["mask"]), raw, raw.new_zeros(()))
        scaled = masked * site["scale"]
        terms = torch.stack([term.expand_as(scaled) for term in (raw, masked, scaled)], -1)
        entry = self.sites[self._side, name] = Site(
            padded(terms, self._program.seen.rank + 1),
            _plates(site),
            site["scale"],
            site["value"] if site["is_observed"] else None,
        )
        if self._provenance:
            own = {name} & self._program.variables.keys()
            entry.parents = self._provenance.of(terms) | own
            entry.line = next((frame.f_lineno for frame in origins.script_frames()), 0)
            if (scope := site["infer"].get("_markov_scope")) is not None:
                near = [
                    (self._carried[n], count) for n, count in scope.items() if n in self._carried
                ]
                entry.reach = frozenset(own).union(
                    *(names for (depth, names), count in near if depth == count)
                )
