"""Turns a program into a table for each site, and holds the tables to plain runs of it."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Mapping
from typing import Any

import torch

from ..frames import Message
from . import mistakes
from .enumerated import Key, random_choice
from .program import SCALED, TOO_SLOW, Program, Run
from .provenance import Provenance
from .tables import MOST_ELEMENTS, Inexact, Plates, Table, padded

RANDOM_RUNS = 2
# So many take as long to sum as one site takes to run.
ELEMENTS_PER_SITE = 2_000
# Stands for the logarithm of zero, and has a gradient.
IMPOSSIBLE = -1e100
UNSTEADY = "the model has a state of its own, or draws random numbers outside pyro.sample"


def _is_same(then: Any, now: Any) -> bool:
    """What has another shape under enumeration cannot be told apart."""
    then, now = torch.as_tensor(then), torch.as_tensor(now)
    return then.shape != now.shape or mistakes.is_close(then, now)


class Graph:
    def __init__(self, program: Program) -> None:
        """Finds what each site depends on."""
        self.program = program
        self.mistake: Message | None = None
        self.is_unrolled = False
        self._rank = program.seen.rank
        provenance = Provenance()
        # The first has each variable's first value, the next its last, the others random ones.
        self.runs = [Run(program, {}).play(provenance)]
        self.sites, self.variables = self.runs[0].sites, program.variables
        self.plates = {name: variable.plates for name, variable in self.variables.items()}
        self._sizes = {name: variable.size for name, variable in self.variables.items()}
        position = {name: index for index, name in enumerate(self.variables)}
        self._parents = {
            key: tuple(sorted(site.parents, key=position.__getitem__))
            for key, site in self.sites.items()
        }
        self._tables: dict[Key, Table] = {}
        # Sequential sites on which Python may branch.
        self.switches = [
            name
            for name, variable in self.variables.items()
            if name in provenance.escaped and not variable.is_parallel and variable.size > 1
            if math.prod(variable.shape) == 1
        ]

    def factor(self, key: Key, term: int) -> Table:
        table = self._tables[key]
        return Table(table.names, table.data[..., term].clamp(min=IMPOSSIBLE), table.plates)

    def least_size(self) -> float:
        """What the terms of any joint value add up to at least, without their signs."""
        total = 0.0
        for table in self._tables.values():
            sizes = table.data[..., SCALED].abs()
            least = sizes.amin(list(range(len(table.names)))) if table.names else sizes
            total += float(least.nan_to_num(0, 0, 0).sum())
        return total

    def tabulate(self) -> None:
        """In the cheapest way whose tables predict the plain runs."""
        self._require_plates()
        self._run_plainly()
        elements = sum(
            site.terms[..., 0].numel() * math.prod(self._sizes[name] for name in site.parents)
            for site in self.sites.values()
        )
        broadcast = self._by_broadcasting() if elements <= MOST_ELEMENTS else None
        self.program.budget.spent += elements // ELEMENTS_PER_SITE if broadcast else 0
        is_done = broadcast is not None and self._take(broadcast)
        self._require_steadiness(0 if is_done else len(self.runs))
        self.mistake = mistakes.find(self.program, self.runs, broadcast)
        if broadcast is None:
            raise Inexact("too many of its discrete sites depend on one another")
        if not (is_done or self._take(self._by_looping(self._sizes))):
            self._unroll_plates()

    def _require_plates(self) -> None:
        for (_, name), site in self.sites.items():
            shape, declared = site.terms.shape[:-1], {dim for _, dim in site.plates}
            dims = {dim for dim, size in enumerate(shape, -len(shape)) if size > 1}
            if len(shape) > self._rank or not dims <= declared:
                raise Inexact(f"site {name!r} has a batch dim that no plate declares")

    def _run_plainly(self) -> None:
        if all(size == 1 for size in self._sizes.values()):
            return
        choices = [{name: torch.tensor(size - 1) for name, size in self._sizes.items()}]
        for seed in range(RANDOM_RUNS):
            choices.append(
                {n: random_choice(n, v.size, v.shape, seed) for n, v in self.variables.items()}
            )
        self.runs += [Run(self.program, choice).play() for choice in choices]
        if any(run.sites.keys() != self.sites.keys() for run in self.runs):
            raise Inexact("which sites it has depends on enumerated values")

    def _require_steadiness(self, repeated_runs: int) -> None:
        for run in self.runs[:repeated_runs]:
            again = Run(self.program, run.assignment).play().sites
            if again.keys() != run.sites.keys() or not all(
                torch.allclose(site.terms, run.sites[key].terms, 0, 0, equal_nan=True)
                for key, site in again.items()
            ):
                raise Inexact(UNSTEADY)
        # Nor may it have changed since Pyro ran it.
        seen = self.program.seen
        for key, site in self.sites.items():
            then = seen.sites.get(key)
            if then is None or not _is_same(then["scale"], site.scale):
                raise Inexact(UNSTEADY)
            if site.observed is not None and not _is_same(then["value"], site.observed):
                raise Inexact(UNSTEADY)

    def _take(self, tables: dict[Key, Table]) -> bool:
        self._tables = tables
        return all(
            self._keeps_to_plates(key)
            and all(mistakes.predicts(tables.get(key), run, key, self._rank) for run in self.runs)
            for key in self.sites
        )

    def _keeps_to_plates(self, key: Key) -> bool:
        return all(
            padded(torch.empty(self.variables[name].shape), self._rank).shape[dim] == 1
            for name in self._parents[key]
            for _, dim in self.plates[name] - self.sites[key].plates
        )

    def _plates_of(self, key: Key) -> Plates:
        return self.sites[key].plates.union(*(self.plates[name] for name in self._parents[key]))

    def _dims(self, preferred: Mapping[str, int]) -> dict[str, int]:
        """Variables share a dim unless they meet at a site."""
        neighbours: dict[str, set[str]] = {name: set() for name in self.variables}
        for parents in self._parents.values():
            for name in parents:
                neighbours[name].update(parents)
        dims: dict[str, int] = {}
        for name, variable in self.variables.items():
            if variable.size > 1:
                taken = {dims.get(other) for other in neighbours[name]}
                first = [preferred[name]] if name in preferred else []
                choices = itertools.chain(first, itertools.count(-1 - self._rank, -1))
                dims[name] = next(dim for dim in choices if dim not in taken)
        return dims

    def _by_broadcasting(self) -> dict[Key, Table]:
        """One run. It takes Pyro's dims where they are sound, so that a mistake shows alike."""
        dims = self._dims(self.program.seen.dims)
        assignment = {
            name: torch.arange(self._sizes[name]).view(-1, *[1] * (-1 - dim))
            for name, dim in dims.items()
        }
        run, tables = Run(self.program, assignment, is_plain=False), {}
        with contextlib.suppress(Exception):
            run.play()
        self.program.budget.require(1)
        for key in run.sites.keys() & self.sites.keys():
            parents = self._parents[key]
            order = sorted(parents, key=lambda name: dims.get(name, 0))
            size_at = {dims[name]: self._sizes[name] for name in parents if name in dims}
            terms, inner = run.sites[key].terms, self.sites[key].terms.shape
            leftmost = min([1 - terms.dim(), *size_at])
            outer = [size_at.get(dim, 1) for dim in range(leftmost, -self._rank)]
            with contextlib.suppress(RuntimeError):
                data = terms.expand(*outer, *inner).reshape(
                    *map(self._sizes.__getitem__, order), *inner
                )
                tables[key] = Table(tuple(order), data, self._plates_of(key))
        return tables

    def _by_looping(self, sizes: Mapping[str, int], unrolls: bool = False) -> dict[Key, Table]:
        """A plain run for each joint value of the dims, however many variables share them."""
        dims = self._dims({})
        widths = {
            dim: max(sizes[name] for name in dims if dims[name] == dim) for dim in {*dims.values()}
        }
        self.program.budget.require(math.prod(widths.values()) * len(self.sites))
        data = {
            key: site.terms.new_zeros(
                *map(sizes.__getitem__, self._parents[key]), *site.terms.shape
            )
            for key, site in self.sites.items()
        }
        for joint in itertools.product(*map(range, widths.values())):
            at_dim = dict(zip(widths, joint))
            index = {name: at_dim[dim] % sizes[name] for name, dim in dims.items()}
            assignment = {
                name: self._digits(name, number) if unrolls else torch.tensor(number)
                for name, number in index.items()
            }
            for key, site in Run(self.program, assignment).play().sites.items():
                data[key][tuple(index.get(name, 0) for name in self._parents[key])] = site.terms
        return {key: Table(self._parents[key], data[key], self._plates_of(key)) for key in data}

    def _digits(self, name: str, number: int) -> torch.Tensor:
        size, shape = self.variables[name].size, self.variables[name].shape
        return (number // size ** torch.arange(math.prod(shape)) % size).reshape(shape)

    def _unroll_plates(self) -> None:
        """Where members of a plate are not independent, all their values are one variable."""
        why = "the members of a plate depend on one another, and are too many to sum jointly"
        if any(v.is_sampled or (v.branches and v.plates) for v in self.variables.values()):
            raise Inexact(why)
        sizes = {name: v.size ** math.prod(v.shape) for name, v in self.variables.items()}
        try:
            tables = self._by_looping(sizes, unrolls=True)
        except Inexact as error:
            raise Inexact(why if str(error) == TOO_SLOW else str(error)) from None
        for run in self.runs:
            numbers = {}
            for name, variable in self.variables.items():
                digits = run.assignment.get(name, torch.tensor(0)).expand(variable.shape).flatten()
                numbers[name] = (digits * variable.size ** torch.arange(len(digits))).sum()
            for key, table in tables.items():
                if not mistakes.is_close(table.at(numbers, self._rank), run.sites[key].terms):
                    raise Inexact(f"site {key[1]!r} depends on enumerated values through Python")
        for key, table in tables.items():
            dims = [dim - 1 for _, dim in table.plates]
            data = table.data.sum(dims, keepdim=True) if dims else table.data
            self._tables[key] = Table(table.names, data)
        self.plates = dict.fromkeys(self.plates, frozenset())
        self.is_unrolled = True

    def log_density(self, seed: int) -> float:
        """The counterpart of `Enumerated.log_density`."""
        sites = self.runs[2 + seed].sites.values()
        return sum(float(site.terms[..., SCALED].nan_to_num(0, 0, 0).sum()) for site in sites)
