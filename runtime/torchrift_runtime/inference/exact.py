"""The results of Pyro's algorithms, from their definitions."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator

import torch

from .graph import Graph
from .program import MASKED, RAW, SCALED, Program
from .tables import Ancestry, Inexact, Reduction, Table, eliminate, padded

# Of float32, for sums of log-probabilities in any order.
ROUNDING = 16 * 2.0**-23


def _total(tables: Iterable[Table]) -> torch.Tensor:
    return sum((table.data.sum() for table in tables), torch.zeros((), dtype=torch.float64))


def _scaled(table: Table, scale: float) -> Table:
    return dataclasses.replace(table, data=table.data * scale)


def _summed(graph: Graph) -> list[str]:
    return [name for name, variable in graph.variables.items() if variable.side == "model"]


def _weight(graph: Graph, name: str) -> Table:
    """The logarithm of how much each value of a variable counts."""
    variable = graph.variables[name]
    if not variable.is_sampled:
        return graph.factor((variable.side, name), RAW)
    even = torch.full(variable.shape, -math.log(variable.size), dtype=torch.float64)
    even = padded(even, graph.program.seen.rank)
    return Table((name,), even.expand(variable.size, *even.shape), variable.plates)


def _posterior_factors(graph: Graph) -> dict[str, Table]:
    """Those that a sum in the model covers. A mask hides a site's data, and not its prior."""
    summed = set(_summed(graph))
    if name := next((name for name in summed if graph.variables[name].is_sampled), None):
        raise Inexact(f"site {name!r} is sampled in the model, not summed")
    return {
        name: graph.factor((side, name), RAW if name in summed else MASKED)
        for (side, name), site in graph.sites.items()
        if side == "model" and site.parents & summed
    }


class Solver:
    """Keeps the graphs that went into a result, which say how far it can be trusted."""

    def __init__(self) -> None:
        self.graphs: list[Graph] = []
        self._size = 0.0

    def rounding(self) -> float:
        """Errors add up along a chain."""
        length = max((len(graph.variables) for graph in self.graphs), default=0)
        return ROUNDING * math.sqrt(1 + length) * (1 + self._size)

    def _graphs_of(self, program: Program) -> Iterator[Graph]:
        """One for each way that Python takes through the program."""
        graph = Graph(program)
        for name in graph.switches[:1]:
            for index in range(graph.variables[name].size):
                fixed = {**program.fixed, name: index}
                yield from self._graphs_of(dataclasses.replace(program, fixed=fixed, variables={}))
        if not graph.switches:
            self.graphs.append(graph)
            graph.tabulate()
            self._size = max(self._size, graph.least_size())
            yield graph

    def _note_size(self, value: float) -> float:
        self._size += abs(value)
        return value

    def elbo(self, programs: list[Program]) -> float:
        """The mean over particles. Sequential sites spread a particle over several programs."""
        total = size = particles = 0.0
        for graph in (graph for program in programs for graph in self._graphs_of(program)):
            terms = list(self._expected_costs(graph))
            total += sum(float(term.sum()) for term in terms)
            size += sum(float(term.abs().sum()) for term in terms)
            particles += 1 / math.prod(v.branches or 1 for v in graph.variables.values())
        self._note_size(size / particles)
        return total / particles

    def _expected_costs(self, graph: Graph) -> Iterator[torch.Tensor]:
        covered = _posterior_factors(graph)
        # Pyro refuses scales that differ.
        scale = next((float(graph.sites["model", name].scale) for name in _summed(graph)), 1.0)
        costs = [
            _scaled(table, scale)
            for table in eliminate(covered.values(), _summed(graph), graph.plates)
        ]
        for side, name in graph.sites:
            if side == "guide" or name not in covered:
                costs.append(
                    _scaled(graph.factor((side, name), SCALED), -1 if side == "guide" else 1)
                )

        guided = {name: v for name, v in graph.variables.items() if v.side == "guide"}
        weights = {name: _weight(graph, name) for name in guided}
        for name, weight in weights.items():
            if not guided[name].branches and weight.without(name).data.abs().max() > 1e-3:
                raise Inexact(f"the guide's probabilities of {name!r} do not add up to 1")
        ancestry = Ancestry(weights)
        branching = [name for name, variable in guided.items() if variable.branches]
        for cost in costs:
            # Every branch repeats a cost that lies outside the plates of a sequential site.
            above = {name for name in branching if graph.plates[name] <= cost.plates}
            repeats = math.prod(guided[name].branches for name in branching if name not in above)
            if names := frozenset(above.union(cost.names)):
                marginal = ancestry.marginal(names)
                chance = marginal.data.exp()
                yield (chance * cost.over(marginal.names)).masked_fill(chance == 0, 0) / repeats
            else:
                yield cost.data / repeats

    def _reduced(self, program: Program, term: int, reduce: Reduction) -> float:
        totals = []
        for graph in self._graphs_of(program):
            factors = [graph.factor(key, term) for key in graph.sites]
            totals.append(_total(eliminate(factors, graph.variables, graph.plates, reduce)))
        return self._note_size(float(reduce(torch.stack(totals), 0)))

    def log_evidence(self, program: Program) -> float:
        return self._reduced(program, SCALED, torch.logsumexp)

    def best_log_joint(self, program: Program) -> float:
        return self._reduced(program, MASKED, torch.amax)

    def tensor_monte_carlo(self, program: Program) -> float:
        """The logarithm of the mean importance weight, over all combinations of values."""
        totals = []
        for graph in self._graphs_of(program):
            factors = [_weight(graph, name) for name in graph.variables]
            own = set(_summed(graph))
            for (side, name), site in graph.sites.items():
                if side == "model" and name not in own:
                    factors.append(graph.factor((side, name), SCALED))
                elif side == "guide" and site.observed is None:
                    factors.append(_scaled(graph.factor((side, name), SCALED), -1))
            totals.append(_total(eliminate(factors, graph.variables, graph.plates)))
        return self._note_size(float(torch.stack(totals).logsumexp(0)))

    def marginals(self, program: Program) -> dict[str, torch.Tensor]:
        """Each is the gradient of the log evidence by a factor of ones."""
        [graph] = self._graphs_of(program)
        if graph.is_unrolled:
            raise Inexact("the members of a plate depend on one another")
        ones = {}
        for name in _summed(graph):
            variable = graph.variables[name]
            shape = padded(torch.empty(variable.shape), program.seen.rank).shape
            data = torch.zeros(variable.size, *shape, dtype=torch.float64, requires_grad=True)
            ones[name] = Table((name,), data, variable.plates)
        if not ones:
            raise Inexact("the model enumerates no site")
        factors = [*_posterior_factors(graph).values(), *ones.values()]
        with torch.enable_grad():
            evidence = _total(eliminate(factors, ones, graph.plates))
            gradients = torch.autograd.grad(evidence, [table.data for table in ones.values()])
        self._note_size(float(evidence.detach()))
        return dict(zip(ones, gradients))
