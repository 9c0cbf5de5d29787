"""Reads what Pyro drew and computed in one enumerated run of a guide and a model."""

from __future__ import annotations

import contextlib
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample

from .tables import Inexact, Table, padded

# "guide" or "model", and a site's name.
Key = tuple[str, str]


def random_choice(name: str, size: int, shape: tuple[int, ...], seed: int) -> torch.Tensor:
    """The same in every process."""
    generator = torch.Generator().manual_seed(zlib.crc32(f"{name} {seed}".encode()))
    return torch.randint(size, (math.prod(shape),), generator=generator).reshape(shape)


class Enumerated:
    def __init__(self, sites: dict[Key, Any], subsamples: dict[str, Any], rank: int) -> None:
        self.sites = sites
        self.subsamples = subsamples
        # How many dims plates may use.
        self.rank = rank
        # Then the sites are those of a plain draw, and the dims as far as Pyro came.
        self.has_failed = False
        self.dims: dict[str, int] = {}
        self._owners: dict[Key, dict[int, str]] = {}
        owners: dict[int, str] = {}
        for key, site in sites.items():
            if (dim := site["infer"].get("_enumerate_dim")) is not None:
                self.dims[key[1]] = dim
                owners = {**owners, dim: key[1]}
            self._owners[key] = owners

    def table(self, key: Key, part: str) -> Table:
        """Of a site's "value", "log_prob" or "unscaled_log_prob"."""
        site, owners = self.sites[key], self._owners[key]
        event_rank = len(site["fn"].event_shape) if part == "value" else 0
        tensor = padded(site[part].detach(), self.rank + event_rank)
        outer = tensor.shape[: tensor.dim() - self.rank - event_rank]
        sizes = {dim: size for dim, size in enumerate(outer, -len(outer) - self.rank) if size > 1}
        if not sizes.keys() <= owners.keys():
            raise Inexact(f"site {key[1]!r} has a batch dim that no plate declares")
        shape = (*sizes.values(), *tensor.shape[len(outer) :])
        return Table(tuple(owners[dim] for dim in sizes), tensor.reshape(shape))

    def log_density(self, seed: int) -> float:
        """Of all sites, where each enumerated one has a random value."""
        assignment, total = {}, 0.0
        for key, site in self.sites.items():
            table, name = self.table(key, "log_prob"), key[1]
            if name in self.dims and name not in assignment:
                size = site["value"].shape[self.dims[name] - len(site["fn"].event_shape)]
                shape = tuple(table.data.shape[len(table.names) :])
                assignment[name] = random_choice(name, size, shape, seed)
            total += float(table.at(assignment, self.rank).double().nan_to_num(0, 0, 0).sum())
        return total


def sites_of(**traces: Any) -> dict[Key, Any]:
    return {
        (side, name): site
        for side, trace in traces.items()
        for name, site in trace.nodes.items()
        if site["type"] == "sample" and not site_is_subsample(site)
    }


@dataclass(eq=False)
class Witness(Messenger):
    """Keeps the runs of one call of an objective."""

    runs: list[Enumerated] = field(default_factory=list)
    # Traces leave them out.
    subsamples: dict[str, Any] = field(default_factory=dict)
    # Of enumerated sites, also in a run that does not end.
    dims: dict[str, int] = field(default_factory=dict)

    def _pyro_post_sample(self, site: Any) -> None:
        if site_is_subsample(site):
            self.subsamples[site["name"]] = site["value"]
        elif site["infer"].get("_enumerate_dim") is not None:
            self.dims[site["name"]] = site["infer"]["_enumerate_dim"]

    @contextlib.contextmanager
    def watching(self, elbo: Any) -> Iterator[None]:
        real = elbo._get_trace

        def get_trace(*args: Any) -> Any:
            model, guide = traces = real(*args)
            sites = sites_of(guide=guide, model=model)
            self.runs.append(Enumerated(sites, dict(self.subsamples), elbo.max_plate_nesting))
            return traces

        elbo._get_trace = get_trace
        try:
            with self:
                yield
        finally:
            del elbo._get_trace
