"""For each of Pyro's algorithms, the values that the two runs of a script record."""

from __future__ import annotations

import contextlib
import copy
import functools
import warnings
from dataclasses import dataclass, field
from typing import Any, Callable

import pyro
import pyro.infer
import torch
from pyro import poutine
from pyro.poutine.runtime import _PYRO_STACK
from pyro.poutine.trace_messenger import TraceMessenger

from ..frames import Message
from .enumerated import Enumerated, Witness, sites_of
from .exact import ROUNDING, Solver
from .graph import RANDOM_RUNS, UNSTEADY
from .program import Budget, Program, no_guide
from .tables import Inexact

# check/self_check.cpp knows these by name.
LOSS = "the loss"
SEEDED_LOSS = "the loss from a fixed seed"
POTENTIAL = "the potential energy"
BEST = "the log joint of the most likely values"
MARGINAL = "the marginal of {!r}"
DENSITY = "the log density at random values ({})"
# Anything larger comes from the logarithm of zero.
LARGEST = 1e50

Thunk = Callable[[], Any]


@dataclass
class Values:
    by_name: dict[str, Any] = field(default_factory=dict)
    rounding: float = 0
    mistake: Message | None = None
    left_out: list[str] = field(default_factory=list)
    budget: Budget = field(default_factory=Budget)


class Comparison:
    """Each method changes the state of the process, which should be a fork."""

    def __init__(self, is_reference: bool) -> None:
        self._is_reference = is_reference
        self._values = Values()
        self._solver = Solver()
        # They refuse to see a site twice.
        _PYRO_STACK[:] = [each for each in _PYRO_STACK if not isinstance(each, TraceMessenger)]
        pyro.enable_validation(False)

    def _program(self, model: Thunk, guide: Thunk, seen: Enumerated, **options: bool) -> Program:
        return Program(model, guide, seen, self._values.budget, **options)  # type: ignore[arg-type]

    def _solve(self, what: str, seen: Enumerated, solve: Callable[[], dict[str, Any]]) -> Values:
        """Where a mistake rules out the exact result, densities show that it matters."""
        values, graphs = self._values, self._solver.graphs
        if not self._is_reference:
            with contextlib.suppress(Inexact, LookupError, RuntimeError):
                for seed in range(RANDOM_RUNS):
                    values.by_name[DENSITY.format(seed + 1)] = seen.log_density(seed)
            return values
        try:
            exact = solve()
            if not all(torch.as_tensor(x).abs().lt(LARGEST).all() for x in exact.values()):
                raise Inexact("it is not finite")
            values.by_name |= exact
            values.rounding = max(values.rounding, self._solver.rounding())
        except Exception as error:
            why = str(error)
            if not isinstance(error, Inexact):
                why = f"run again without enumeration, the model raises {type(error).__name__}"
            values.left_out.append(f"{what}: {why}")
            if graphs and graphs[0].mistake and len(graphs[0].runs) > 1:
                densities = [graphs[0].log_density(seed) for seed in range(RANDOM_RUNS)]
                values.by_name |= {DENSITY.format(i): x for i, x in enumerate(densities, 1)}
                values.rounding = ROUNDING * (1 + max(map(abs, densities)))
        values.mistake = next((graph.mistake for graph in graphs if graph.mistake), None)
        return values

    def _exact_loss(self, elbo: Any, model: Thunk, guide: Thunk, runs: list[Enumerated]) -> float:
        in_plate = elbo.num_particles if elbo.vectorize_particles else 1
        if elbo.vectorize_particles:
            model, guide = map(elbo._vectorized_num_particles, (model, guide))
        self._values.budget.require(2 * sum(len(run.sites) for run in runs))
        if not isinstance(elbo, pyro.infer.TraceTMC_ELBO):
            programs = [
                self._program(model, guide, run, replays=True, replays_branch=True) for run in runs
            ]
            return -self._solver.elbo(programs) / float(in_plate)
        if len(runs) * in_plate > elbo.num_particles:
            if any(map(_draws, runs)):
                raise Inexact("each value of a sequential site has draws of its own")
            runs = runs[:1]
        programs = [self._program(model, guide, run, replays=True) for run in runs]
        return -sum(map(self._solver.tensor_monte_carlo, programs)) / float(len(runs) * in_plate)

    def loss(self, elbo: Any, model: Thunk, guide: Thunk, runs: list[Enumerated]) -> Values:
        """Of the call that made those runs, and with its draws."""
        return self._solve(
            LOSS, runs[0], lambda: {LOSS: self._exact_loss(elbo, model, guide, runs)}
        )

    def seeded_loss(self, elbo: Any, model: Any, guide: Any, args: Any, kwargs: Any) -> Values:
        """Another method or class must give the same number from one seed."""
        values = self._values
        twin = copy.copy(elbo)
        twin.__class__ = getattr(pyro.infer, type(elbo).__name__.removeprefix("Jit"))
        is_graph = "Graph" in type(elbo).__name__  # which has no differentiable loss

        def seeded(function: Any) -> float:
            pyro.set_rng_seed(0)  # type: ignore[no-untyped-call]
            return float(function(model, guide, *args, **kwargs))

        witness = Witness()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            own = elbo.loss_and_grads if is_graph else elbo.differentiable_loss
            seeded(own)  # tracing draws numbers too
            written = seeded(own)
        with witness.watching(twin):
            plain = seeded(twin.loss)
        sites = [site for run in witness.runs for site in run.sites.values()]
        values.budget.spent += 4 * len(sites)
        if any("Tracer" in warning.category.__name__ for warning in caught):
            values.left_out.append(f"{LOSS}: the tracer warns that its trace may not generalize")
        elif not abs(plain) < LARGEST:
            values.left_out.append(f"{LOSS}: it is not finite")
        elif seeded(twin.loss) != plain:
            values.left_out.append(f"{LOSS}: {UNSTEADY}")
        else:
            size = sum(float(s["log_prob"].detach().abs().nan_to_num(0, 0, 0).sum()) for s in sites)
            values.rounding = ROUNDING * (1 + size / elbo.num_particles)
            values.by_name[SEEDED_LOSS] = plain if self._is_reference else written
            if isinstance(twin, pyro.infer.TraceEnum_ELBO):
                name = SEEDED_LOSS if any(map(_draws, witness.runs)) else LOSS
                model, guide = (functools.partial(part, *args, **kwargs) for part in (model, guide))
                exact = functools.partial(self._exact_loss, twin, model, guide, witness.runs)
                self._solve("the exact loss", witness.runs[0], lambda: {name: exact()})
        return values

    def marginals(self, model: Thunk, guide: Thunk, seen: Enumerated, result: Any) -> Values:
        def solve() -> dict[str, Any]:
            exact = self._solver.marginals(self._program(model, guide, seen, replays=True))
            return {MARGINAL.format(name): table.flatten() for name, table in exact.items()}

        for name, law in {} if self._is_reference else result.items():
            chances = law.log_prob(law.enumerate_support()).exp()
            self._values.by_name[MARGINAL.format(name)] = chances.detach().double().flatten()
        return self._solve("the marginals", seen, solve)

    def most_likely(self, model: Thunk, dim: int, answer: Any) -> Values:
        _PYRO_STACK.clear()  # as `infer_discrete` does
        seen = _enumerated(poutine.enum(model, dim), -1 - dim)
        program = self._program(model, no_guide, seen)
        if not self._is_reference:
            chosen = poutine.trace(poutine.replay(model, answer)).get_trace()
            chosen.compute_log_prob()
            self._values.by_name[BEST] = sum(map(_masked_sum, sites_of(model=chosen).values()))
        return self._solve(BEST, seen, lambda: {BEST: self._solver.best_log_joint(program)})

    def potential(self, maker: Any, params: dict[str, torch.Tensor]) -> Values:
        """`maker` has the model under `poutine.enum`, and transforms to unconstrained space."""
        values = {name: maker.transforms[name].inv(value) for name, value in params.items()}

        def given(model: Any) -> Thunk:
            conditioned = poutine.condition(model, values)
            return functools.partial(conditioned, *maker.model_args, **maker.model_kwargs)

        def solve() -> dict[str, Any]:
            program = self._program(given(maker.model.args[1]), no_guide, seen)
            stretches = [
                transform.log_abs_det_jacobian(values[name], params[name]).detach().double()
                for name, transform in maker.transforms.items()
            ]
            self._values.rounding = ROUNDING * sum(float(x.abs().sum()) for x in stretches)
            stretch = sum(float(x.sum()) for x in stretches)
            return {POTENTIAL: stretch - self._solver.log_evidence(program)}

        seen = _enumerated(given(maker.model), maker.trace_prob_evaluator.max_plate_nesting)
        return self._solve(POTENTIAL, seen, solve)


def _enumerated(model: Thunk, rank: int) -> Enumerated:
    trace = poutine.trace(model).get_trace()
    trace.compute_log_prob()
    return Enumerated(sites_of(model=trace), {}, rank)


def _masked_sum(site: Any) -> float:
    mask = torch.as_tensor(True if site["mask"] is None else site["mask"])
    return float(torch.where(mask, site["unscaled_log_prob"].detach().double(), 0.0).sum())


def _draws(run: Enumerated) -> bool:
    """Whether another seed could give other values."""
    for site in run.sites.values():
        is_summed = site["infer"].get("enumerate") and not site["infer"].get("num_samples")
        if not (is_summed or site["is_observed"]):
            return True
        if any(frame.size != frame.full_size for frame in site["cond_indep_stack"]):
            return True
    return False
