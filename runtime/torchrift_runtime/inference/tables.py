"""Tensors with an axis for each variable that they depend on, and sums over such variables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Callable

import torch

MOST_ELEMENTS = 20_000_000

# The name and the dim of each.
Plates = frozenset[tuple[str, int]]
# For each variable, which of its values each member of its plates has.
Assignment = Mapping[str, torch.Tensor]
Reduction = Callable[[torch.Tensor, int], torch.Tensor]


class Inexact(Exception):
    """Says why there is no exact result."""


def padded(tensor: torch.Tensor, rank: int) -> torch.Tensor:
    return tensor.reshape((1,) * (rank - tensor.dim()) + tensor.shape)


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...]
    # The variables' axes, then the dims of plates, then those of an event.
    data: torch.Tensor
    plates: Plates = frozenset()

    def at(self, assignment: Assignment, plate_rank: int) -> torch.Tensor:
        sizes = self.data.shape
        index = [assignment[name] if size > 1 else 0 for name, size in zip(self.names, sizes)]
        for dim, size in enumerate(sizes[len(index) : len(index) + plate_rank], 1):
            index.append(torch.arange(size).view(-1, *[1] * (plate_rank - dim)) if size > 1 else 0)
        return self.data[tuple(index)]

    def over(self, names: tuple[str, ...]) -> torch.Tensor:
        """With those axes, which include its own."""
        own = [self.names.index(name) for name in names if name in self.names]
        data = self.data.permute([*own, *range(len(own), self.data.dim())])
        return data[tuple(slice(None) if name in self.names else None for name in names)]

    def without(self, name: str, reduce: Reduction = torch.logsumexp) -> Table:
        others = tuple(other for other in self.names if other != name)
        return Table(others, reduce(self.data, self.names.index(name)), self.plates)

    def within(self, plates: Plates) -> Table:
        """Summed over its other plates."""
        dims = [dim for _, dim in self.plates - plates]
        return Table(self.names, self.data.sum(dims, keepdim=True) if dims else self.data, plates)


def joined(tables: Iterable[Table]) -> Table:
    """The product of factors, as the sum of their logarithms."""
    first, *others = parts = list(tables)
    names = tuple(dict.fromkeys(name for table in parts for name in table.names))
    terms = [table.over(names) for table in parts]
    if math.prod(map(max, zip(*(term.shape for term in terms)))) > MOST_ELEMENTS:
        raise Inexact("too many of its discrete sites depend on one another")
    plates = first.plates.union(*(table.plates for table in others))
    return Table(names, sum(terms[1:], terms[0]), plates)


def eliminate(
    factors: Iterable[Table],
    names: Iterable[str],
    plates_of: Mapping[str, Plates],
    reduce: Reduction = torch.logsumexp,
) -> list[Table]:
    """Sums variables out, the innermost and latest first. A plate's members are independent."""
    order = sorted(names, key=lambda name: len(plates_of[name]))[::-1]
    turn_of = {name: turn for turn, name in enumerate(order)}
    buckets: list[list[Table]] = [[] for _ in range(len(order) + 1)]

    def put(factor: Table) -> None:
        turns = [turn_of[name] for name in factor.names if name in turn_of]
        buckets[min(turns, default=-1)].append(factor)

    for factor in factors:
        put(factor)
    for name, bucket in zip(order, buckets):
        plates = plates_of[name]
        if any(not plates_of[other] <= plates for factor in bucket for other in factor.names):
            raise Inexact(f"the sum over {name!r} does not split by its plates")
        put(joined(factor.within(plates) for factor in bucket).without(name, reduce))
    return buckets[-1]


class Ancestry:
    """The marginals of a directed model, given each variable's table in the order of sampling."""

    def __init__(self, conditionals: Mapping[str, Table]) -> None:
        self._conditionals = conditionals
        self._position = {name: position for position, name in enumerate(conditionals)}
        self._known: dict[frozenset[str], Table] = {}

    def marginal(self, names: frozenset[str]) -> Table:
        """Of one variable or more. A chain costs one step for each link, whatever is asked."""
        steps, earlier = [], names
        while earlier and earlier not in self._known:
            last = max(earlier, key=self._position.__getitem__)
            steps.append((earlier, self._conditionals[last]))
            earlier = earlier.union(self._conditionals[last].names) - {last}
        for wanted, conditional in reversed(steps):
            table = joined([self._known[earlier], conditional]) if earlier else conditional
            for name in [name for name in table.names if name not in wanted]:
                table = table.without(name)
            self._known[earlier := wanted] = table
        return self._known[names]
