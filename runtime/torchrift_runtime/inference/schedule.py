"""Chooses the calls of a training loop or a sampler that are worth several runs of the model."""

from __future__ import annotations

from dataclasses import dataclass

# So many calls in a row are compared, and then those whose number is a power of two.
FIRST_CALLS = 16
# How many sites the comparisons may run in each of these phases.
SITES_AT_FIRST = 4_000
SITES_IN_ALL = 20_000
# Where later calls would say little.
BRIEF_CALLS = 2


@dataclass
class Schedule:
    """Of the calls from one place with one model. It counts work, since time would not repeat."""

    calls: int = 0
    sites: int = 0
    first_skipped: int = 0

    def is_candidate(self) -> bool:
        """The same in both runs. It includes the first call that is skipped."""
        return self.calls <= FIRST_CALLS + 1 or self._is_power_of_two()

    def is_due(self, is_brief: bool) -> bool:
        if is_brief:
            is_due = self.calls <= BRIEF_CALLS
        elif self._is_power_of_two():
            is_due = self.sites < SITES_IN_ALL
        else:
            is_due = self.calls <= FIRST_CALLS and self.sites < SITES_AT_FIRST
        if not is_due and not self.first_skipped:
            self.first_skipped = self.calls
        return is_due

    def _is_power_of_two(self) -> bool:
        return self.calls & (self.calls - 1) == 0
