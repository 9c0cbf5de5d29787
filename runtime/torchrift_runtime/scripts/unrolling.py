"""Runs a small discrete model once for each joint value of its sites: enumeration, spelled out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

import torch
from pyro import poutine
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import prune_subsample_sites, site_is_subsample

MOST_EXECUTIONS = 300


class Inexact(Exception):
    """The model is too large to unroll, or its result is an estimate."""


class _Chooser(Messenger):
    """Gives the first sites the chosen values, and lists the choices that the others leave."""

    def __init__(self, choices: list[int]) -> None:
        super().__init__()
        self.others: list[list[int]] = []
        self._choices = list(choices)
        self._position = 0

    def _pyro_sample(self, site: Any) -> None:
        fn = site["fn"]
        if site_is_subsample(site):
            return
        if torch.as_tensor(site["scale"]).ne(1).any():
            raise Inexact
        if site["value"] is not None:
            return
        is_summed = site["infer"].get("enumerate") and not site["infer"].get("num_samples")
        if not (is_summed and fn.has_enumerate_support and site["mask"] is None):
            raise Inexact
        support = fn.enumerate_support(expand=False).reshape(-1, *fn.event_shape)
        width, members = len(support), fn.batch_shape.numel()
        if members > MOST_EXECUTIONS or width**members > MOST_EXECUTIONS:
            raise Inexact
        if self._position == len(self._choices):
            self.others += [[*self._choices, choice] for choice in range(1, width**members)]
            self._choices.append(0)
        digits = [self._choices[self._position] // width**i % width for i in range(members)]
        self._position += 1
        site["value"] = support[digits].reshape(fn.batch_shape + fn.event_shape)


def executions(function: Callable[[], Any], most: int = MOST_EXECUTIONS) -> Iterator[Any]:
    """Traces, with their log-probabilities."""
    waiting: list[list[int]] = [[]]
    while waiting:
        most -= 1
        if len(waiting) > most + 1:
            raise Inexact
        with _Chooser(waiting.pop()) as chooser:
            trace = prune_subsample_sites(poutine.trace(function).get_trace())
        waiting += chooser.others
        trace.compute_log_prob()
        yield trace


def log_probs(trace: Any) -> dict[str, torch.Tensor]:
    return {n: s["log_prob"] for n, s in trace.nodes.items() if s["type"] == "sample"}


def total(trace: Any) -> float:
    return sum(float(term.double().sum()) for term in log_probs(trace).values())


def exact_loss(model: Callable[[], Any], guide: Callable[[], Any]) -> tuple[float, list[Any]]:
    """The negative ELBO, and the model's traces that went into it."""
    loss = 0.0
    seen: list[Any] = []
    for guide_trace in executions(guide):
        traces = list(executions(poutine.replay(model, guide_trace), MOST_EXECUTIONS - len(seen)))
        seen += traces
        log_q = torch.tensor(total(guide_trace), dtype=torch.float64)
        log_p = torch.tensor([*map(total, traces)], dtype=torch.float64).logsumexp(0)
        if log_q.exp() > 0:
            loss -= float(log_q.exp() * (log_p - log_q))
    return loss, seen


def site_that_does_not_broadcast(plain: list[Any], enumerated: list[Any]) -> str:
    """One with a term that parallel enumeration never computes, which is the model's doing."""
    for name in dict.fromkeys(name for trace in plain for name in log_probs(trace)):
        wanted, present = (
            [log_probs(trace)[name].flatten() for trace in traces if name in trace.nodes]
            for traces in (plain, enumerated)
        )
        if not present:
            return str(name)
        pairs = torch.unique(torch.cat(wanted))[:, None], torch.unique(torch.cat(present))
        if not torch.isclose(*pairs, rtol=1e-4, atol=1e-5).any(1).all():
            return str(name)
    return ""
