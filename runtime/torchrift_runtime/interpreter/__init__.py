"""Has Inductor write Triton kernels for CPU tensors, and runs them in Triton's interpreter."""

from __future__ import annotations

import functools


@functools.cache
def _install() -> None:
    from . import choices, language, launching

    language.install()
    launching.install()
    choices.install()


def stand_in_for_a_gpu(wide_indices: bool = False) -> None:
    """For the rest of this process."""
    from . import choices

    _install()
    choices.index_with_64_bits(wide_indices)
