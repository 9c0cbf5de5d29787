"""The one encoder of values, in the form of observations/wire.h."""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import json
import resource
import shutil
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Callable

import torch
from torch.utils import _python_dispatch

from ..frames import Message
from .values import Node

# More elements than this go to the spool, where there is one.
MOST_INLINE = 16
# A value with more, that a call has left alone, is only known by its digest.
MOST_UNTOUCHED = 4096
CHUNK = 1 << 20
CODES = {"float32": "f", "float64": "d", "int8": "b", "int64": "q"}
LARGEST_SPOOL = 64 << 30


@dataclass
class Elements:
    facts: Message
    encoding: str
    data: memoryview
    # Keeps the data alive.
    owner: object = None

    def __len__(self) -> int:
        return len(self.data) // array(CODES[self.encoding]).itemsize

    def digest(self) -> bytes:
        if len(self.data) <= CHUNK:
            return hashlib.blake2b(self.data, digest_size=16).digest()
        # Four times as fast, and there are too few such values for two to meet by chance.
        starts = range(0, len(self.data), CHUNK)
        sums = array("Q", [len(self.data), *(zlib.crc32(self.data[i : i + CHUNK]) for i in starts)])
        return hashlib.blake2b(sums, digest_size=16).digest()


class Spool:
    """The file that takes a run's values. Equal ones are written once."""

    def __init__(self, path: str) -> None:
        self._file = open(path, "xb")  # noqa: SIM115
        self._capacity = min(LARGEST_SPOOL, shutil.disk_usage(path).free // 4)
        self._offsets: dict[bytes, int] = {}
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > self._capacity

    def put(self, data: bytes | memoryview, digest: bytes | None = None) -> int:
        if digest in self._offsets:
            return self._offsets[digest]
        offset, padding = self._size, bytes(-len(data) % 8)
        self._size += len(data) + len(padding)
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)  # which is meant for the script's files
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits[1], limits[1]))
        try:
            self._file.writelines([data, padding])
            self._file.flush()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        if digest is not None:
            if len(self._offsets) > 1 << 16:
                self._offsets.clear()
            self._offsets[digest] = offset
        return offset

    def put_json(self, value: object) -> list[int]:
        text = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return [self.put(text), len(text)]

    def close(self) -> None:
        self._file.close()


@contextlib.contextmanager
def unseen() -> Iterator[None]:
    """Keeps the user's modes and subclasses from seeing, or changing, what an observer does."""
    dispatch: Any = _python_dispatch
    with torch._C.DisableTorchFunction(), dispatch._disable_current_modes():
        yield


def _encoding_of(dtype: str) -> str:
    if "float" in dtype:
        return "float64" if dtype in ("float64", "float128") else "float32"
    return "int8" if dtype in ("bool", "int8") else "int64"


def _of_tensor(tensor: torch.Tensor, values: torch.Tensor) -> Elements:
    """`values` is the tensor, or its copy in float64."""
    is_plain = tensor.layout == torch.strided and not tensor._is_zerotensor()
    remarks = [str(tensor.layout)] * (tensor.layout != torch.strided)
    remarks += [f"on {tensor.device}"] * (tensor.device.type != "cpu")
    remarks += [str(tensor.dtype)] * (tensor.is_complex() or tensor.is_quantized)
    facts: Message = {"requires_grad": tensor.requires_grad, "text": ", ".join(remarks)}
    if is_plain and tensor.numel() > 0:
        facts["storage"] = tensor.untyped_storage().data_ptr()
    if tensor._is_zerotensor():  # a gradient of zeros may have no storage
        values = torch.zeros(tensor.shape, dtype=tensor.dtype, device="cpu")
    values = values.detach()
    values = values.dequantize() if values.is_quantized else values.to_dense()
    values = torch.view_as_real(values.resolve_conj()) if values.is_complex() else values
    is_converted = tensor.is_complex() or tensor.is_quantized
    facts["dtype"] = str(values.dtype if is_converted else tensor.dtype).removeprefix("torch.")
    facts["shape"] = list(values.shape)
    encoding = _encoding_of(str(values.dtype).removeprefix("torch."))
    values = values.to("cpu", getattr(torch, encoding)).resolve_neg().contiguous()
    size = values.numel() * values.element_size()
    if size and not values.data_ptr():
        raise RuntimeError("it has no data")
    data = (ctypes.c_char * size).from_address(values.data_ptr()) if size else b""
    return Elements(facts, encoding, memoryview(data).cast("B"), values)


def _elements(value: Any, exact: Callable[[torch.Tensor], torch.Tensor]) -> Elements:
    if isinstance(value, torch.Tensor):
        return _of_tensor(value, exact(value))
    if isinstance(value, (int, float, list)):
        items = value if isinstance(value, list) else [value]
        encoding = "float64" if isinstance(items[0], float) else "int64"
        dtype = "bool" if isinstance(value, bool) else encoding
        facts = {"dtype": dtype, "shape": [len(items)] * isinstance(value, list)}
        return Elements(facts, encoding, memoryview(array(CODES[encoding], items)).cast("B"))
    text = str(value.dtype) * (value.dtype.kind == "c")
    if text:
        value = value[..., None].copy().view(value.real.dtype)
    encoding = _encoding_of(value.dtype.name)
    facts = {"dtype": value.dtype.name, "shape": list(value.shape), "text": text}
    return Elements(facts, encoding, memoryview(value.astype(encoding).tobytes()))


class Snapshot:
    """A node with its elements, as they are now."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.is_unreadable = False
        self._elements = self._read(lambda tensor: tensor)
        self._data_digest = b""

    def _read(self, exact: Callable[[torch.Tensor], torch.Tensor]) -> Elements | None:
        if self.node.numbers is None:
            return None
        try:
            return _elements(self.node.numbers, exact)
        except (RuntimeError, TypeError):  # on the meta device, or under vmap
            self.is_unreadable = True
            return None

    def digest(self) -> int:
        """Never 0."""
        node, facts = self.node, {}
        if self._elements is not None:
            facts = {**self._elements.facts, "storage": 0}
            self._data_digest = self._data_digest or self._elements.digest()
        text = repr((node.type, node.text, node.same_as, facts, self._data_digest))
        whole = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
        return int.from_bytes(whole, "little") | 1

    def encoded(
        self,
        spool: Spool | None = None,
        exact: Callable[[torch.Tensor], torch.Tensor] | None = None,
        may_omit: bool = False,
    ) -> Message:
        node = self.node
        keys = ("role", "name", "type", "text", "same_as", "is_optional", "is_optimized")
        message = {key: value for key in keys if (value := getattr(node, key))}
        elements, digest = self._elements, self._data_digest
        if elements is None:
            return message
        message |= {key: value for key, value in elements.facts.items() if value}
        if may_omit and len(elements) > MOST_UNTOUCHED:
            return message
        if exact is not None:
            elements, digest = self._read(exact) or elements, b""
        if spool is not None and len(elements) > MOST_INLINE:
            offset = spool.put(elements.data, digest or elements.digest())
            return message | {"spooled": [elements.encoding, offset]}
        numbers = array(CODES[elements.encoding], elements.data.tobytes())
        key, code = ("reals", "d") if "float" in elements.encoding else ("integers", "q")
        return message | {key: array(code, numbers).tobytes().hex()}
