"""The memory of one launch. Each buffer has addresses of its own, so no access can stray unseen."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from ..checked_kernels import KernelFault, bytes_of

Array = Any

BUFFER_SHIFT = 48
FIRST_BYTE = 1 << 46


class Memory:
    def __init__(self, is_copy: bool) -> None:
        self._is_copy = is_copy
        self._numbers: dict[int, int] = {}
        self.buffers: list[Array] = []

    def address_of(self, tensor: torch.Tensor) -> int:
        start = tensor.untyped_storage().data_ptr()
        if start not in self._numbers:
            self._numbers[start] = len(self.buffers)
            own = bytes_of(tensor)
            self.buffers.append(own.copy() if self._is_copy else own)
        offset = int(tensor.storage_offset()) * tensor.element_size()
        return (self._numbers[start] << BUFFER_SHIFT) + FIRST_BYTE + offset

    def _locate(self, addresses: Array, dtype: Any, access: str) -> tuple[Array, Array]:
        """The buffer as elements of this type, and the position of each address in it."""
        number = int(addresses[0]) >> BUFFER_SHIFT
        buffer = self.buffers[number] if number < len(self.buffers) else np.empty(0, np.uint8)
        elements = buffer[: buffer.size - buffer.size % dtype.itemsize].view(dtype)
        offsets = addresses.view(np.int64) - ((number << BUFFER_SHIFT) + FIRST_BYTE)
        positions = offsets // dtype.itemsize
        for position in (positions.min(), positions.max()):
            if not 0 <= position < elements.size:
                raise KernelFault(
                    f"a Triton kernel {access} element {position} of a buffer of {elements.size}"
                )
        return elements, positions

    def load(self, addresses: Array, mask: Array, other: Array) -> Array:
        result = np.array(np.broadcast_to(other, addresses.shape))
        if mask.any():
            elements, positions = self._locate(addresses[mask], result.dtype, "reads")
            result[mask] = elements[positions]
        return result

    def store(self, addresses: Array, mask: Array, values: Array, combine: Any = None) -> None:
        if not mask.any():
            return
        elements, positions = self._locate(addresses[mask], values.dtype, "writes")
        chosen = np.broadcast_to(values, addresses.shape)[mask]
        if combine is None:
            elements[positions] = chosen
        else:
            combine.at(elements, positions, chosen)
