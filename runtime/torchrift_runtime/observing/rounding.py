"""The references of the numeric policy: eager calls in float64, and with their rounding moved."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Callable

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map

from ..frames import Message
from . import hazards, origins

# As `kProbeOfZeros` in executors/builtin/noise.cpp.
PROBE_OF_ZEROS = 3
HALVES = (torch.float16, torch.bfloat16)
INTEGERS_BY_WIDTH = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


class Instrument:
    """Watches or alters the operators of eager calls. This one does neither."""

    # Gives the values to report for a tensor, where they are not its own.
    exact: Callable[[torch.Tensor], torch.Tensor] | None = None

    def around(self, index: int, thing: Any) -> contextlib.AbstractContextManager[Any]:
        """For a step: a call of this thing, or without one a backward pass."""
        return contextlib.nullcontext()

    def look_at(self, results: list[torch.Tensor]) -> None:
        pass

    def take_evidence(self) -> Message:
        """What it has seen in the step."""
        return {}


def _has_data(value: Any) -> bool:
    return (
        type(value) in (torch.Tensor, torch.nn.Parameter)
        and value.layout == torch.strided
        and value.numel() > 0
        and not (value.is_meta or value.is_nested or value._is_zerotensor())
    )


def _is_real(value: Any) -> bool:
    return _has_data(value) and bool(value.is_floating_point())


def _is_custom(operator: Any) -> bool:
    return hasattr(operator, "overloadpacket") and operator.namespace not in ("aten", "prims")


def _leaves(value: object) -> list[Any]:
    return [value] if isinstance(value, torch.Tensor) else list(tree_flatten(value)[0])


def _computes(operator: Any) -> bool:
    """False for views, random draws, and operators whose result says nothing of their operands."""
    if not hasattr(operator, "overloadpacket"):  # one that takes functions, such as `cond`
        return False
    name = operator.overloadpacket.__name__
    unrepeatable = {torch.Tag.nondeterministic_seeded, torch.Tag.inplace_view} & {*operator.tags}
    returned = [result.alias_info for result in operator._schema.returns]
    is_view = any(alias is not None and not alias.is_write for alias in returned)
    is_other = "empty" in name or name in ("_unsafe_view", "_local_scalar_dense")
    return operator.namespace == "aten" and not (unrepeatable or is_view or is_other)


def _in_float64(operator: Any, args: Any, kwargs: Any, widen: Any) -> list[Any]:
    """The flat results; none when the operator has no float64 form."""

    def convert(value: Any) -> Any:
        if isinstance(value, torch.dtype) and value.is_floating_point:
            return torch.float64
        if _is_real(value):
            return widen(value)
        is_written = isinstance(value, torch.Tensor) and operator._schema.is_mutable
        return value.clone() if is_written else value

    try:
        return _leaves(operator(*tree_map(convert, args), **tree_map(convert, kwargs)))
    except (RuntimeError, TypeError, IndexError):
        return []


def _pairs(results: Any, wide: list[Any]) -> list[tuple[torch.Tensor, torch.Tensor]]:
    return [
        (real, exact)
        for real, exact in zip(_leaves(results), wide)
        if _is_real(real) and _is_real(exact) and real.shape == exact.shape
    ]


def _bits(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.detach().view(INTEGERS_BY_WIDTH[tensor.element_size()])


def _undeclared_arguments(operator: Any, args: Any, kwargs: Any) -> Iterator[tuple[str, Any]]:
    """The tensors that a custom operator has promised to leave alone."""
    if not _is_custom(operator):
        return
    parameters = operator._schema.arguments
    given = [*zip(parameters, args), *((p, kwargs.get(p.name)) for p in parameters)]
    tensors = [
        (parameter, tensor)
        for parameter, value in given
        for tensor in _leaves(value)
        if _has_data(tensor)
    ]
    declared = {
        tensor.untyped_storage().data_ptr()
        for parameter, tensor in tensors
        if parameter.alias_info is not None and parameter.alias_info.is_write
    }
    for parameter, tensor in tensors:
        if tensor.untyped_storage().data_ptr() not in declared and not tensor.is_complex():
            yield parameter.name, tensor


class Watching(TorchDispatchMode, Instrument):  # type: ignore[no-untyped-call]
    supports_higher_order_operators = True

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._evidence: Message = {}

    def around(self, index: int, thing: Any) -> contextlib.AbstractContextManager[Any]:
        return self

    def take_evidence(self) -> Message:
        evidence, self._evidence = self._evidence, {}
        return evidence


class Float64(Watching):  # type: ignore[no-untyped-call]
    """Keeps a float64 copy of each storage that a step uses, and repeats each operator on those."""

    def __init__(self) -> None:
        super().__init__()
        # The storage, its float64 copy, and what it held when that copy was last right.
        self._copies: dict[object, tuple[torch.Tensor, torch.Tensor, torch.Tensor]] = {}
        self.exact = self._copy_of

    def around(self, index: int, thing: Any) -> contextlib.AbstractContextManager[Any]:
        self._copies.clear()
        return self

    def look_at(self, results: list[torch.Tensor]) -> None:
        if not all(tensor.double().isfinite().all() for tensor in results if _is_real(tensor)):
            self._evidence["saw_non_finite"] = True

    def _views(self, tensor: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        storage = tensor.untyped_storage()
        key = storage.data_ptr(), storage.nbytes(), tensor.dtype
        if key not in self._copies:
            whole = tensor.detach().as_strided([storage.nbytes() // tensor.element_size()], [1], 0)
            self._copies[key] = whole, whole.to(torch.float64, copy=True), whole.clone()
        _, wide, known = self._copies[key]
        view = tensor.shape, tensor.stride(), tensor.storage_offset()
        return wide.as_strided(*view), known.as_strided(*view)

    def _copy_of(self, tensor: torch.Tensor) -> torch.Tensor:
        """A custom operator or NumPy may have written to it unseen."""
        if not _is_real(tensor):
            return tensor
        wide, known = self._views(tensor)
        is_kept = _bits(known) == _bits(tensor)
        return wide if is_kept.all() else self._note(tensor, wide.where(is_kept, tensor.double()))

    def _note(self, tensor: torch.Tensor, exact: torch.Tensor) -> torch.Tensor:
        wide, known = self._views(tensor)
        try:
            known.copy_(tensor.detach())
            return wide.copy_(exact.detach())
        except RuntimeError:  # it overlaps itself
            return exact

    def _run(self, operator: Any, args: Any, kwargs: Any) -> Any:
        promised = [(n, x, x.clone()) for n, x in _undeclared_arguments(operator, args, kwargs)]
        results = operator(*args, **kwargs)
        for name, tensor, before in promised:
            if not torch.equal(_bits(tensor), _bits(before)):
                frames = origins.script_frames()
                self._evidence["mistake"] = {
                    "what": f"the operator {operator.overloadpacket} writes to its argument "
                    f"{name!r} without declaring it",
                    "cure": f"Declare the write: mutates_args=({name!r},) for custom_op, or "
                    f"`Tensor(a!) {name}` in the schema.",
                    "line": frames[0].f_lineno if frames else 0,
                }
        return results

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        wide = _in_float64(operator, args, kwargs, self._copy_of) if _computes(operator) else []
        results = self._run(operator, args, kwargs)
        if any(getattr(result, "dtype", None) in HALVES for result in _leaves(results)):
            self._evidence["uses_half"] = True
        for real, exact in _pairs(results, wide):
            self._note(real, exact)
            if ((exact.abs() > torch.finfo(real.dtype).max) & exact.isfinite()).any():
                self._evidence["saw_non_finite"] = True
        return results


class Probe(Watching):  # type: ignore[no-untyped-call]
    """Applies a probe of oracles/references.h to the operators that it sees."""

    def __init__(
        self, number: int, direction: int, ulps: float, open_operators: Message | None = None
    ) -> None:
        super().__init__()
        self._finds_zeros = number == PROBE_OF_ZEROS
        self._direction = direction
        self._ulps = ulps
        self._open_operators = open_operators
        # Its own, so that the program draws what it would have drawn.
        self._generator = torch.Generator().manual_seed(number)

    def _moved(self, values: torch.Tensor, dtype: torch.dtype, ulps: float) -> torch.Tensor:
        direction: Any = self._direction
        if not direction:
            direction = torch.empty(values.shape, dtype=torch.float64, device="cpu")
            direction = direction.random_(2, generator=self._generator).to(values.device) * 2 - 1
        return values * (1 + ulps * torch.finfo(dtype).eps * direction)  # type: ignore[no-any-return]

    def _moved_operand(self, tensor: torch.Tensor) -> torch.Tensor:
        return self._moved(tensor.double(), tensor.dtype, self._ulps / 2)

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not self._ulps or not hasattr(operator, "overloadpacket"):
            return operator(*args, **kwargs)
        if not _computes(operator):
            results = operator(*args, **kwargs)
            if _is_custom(operator):  # it cannot be repeated, but rounds like any other
                for real in filter(_is_real, _leaves(results)):
                    with contextlib.suppress(RuntimeError):  # it overlaps itself, or is a float8
                        if (real * 4).frac().any():
                            real.data.copy_(self._moved(real.double(), real.dtype, self._ulps))
            return results
        moved = _in_float64(operator, args, kwargs, self._moved_operand)
        is_wide = all(x.dtype == torch.float64 for x in _leaves(args) if _is_real(x))
        exact = moved
        if not is_wide or "dtype" in kwargs:
            exact = _in_float64(operator, args, kwargs, lambda x: x.to(torch.float64, copy=True))
        results = operator(*args, **kwargs)
        for (real, unrounded), (_, other) in zip(_pairs(results, exact), _pairs(results, moved)):
            error = (real * 4).frac() if real.dtype == torch.float64 else real.double() - unrounded
            if error.nan_to_num(0, 0, 0).any():
                # Moving an operand out of the domain is not rounding.
                other = self._moved(other, real.dtype, self._ulps)
                if self._finds_zeros:
                    other = other.masked_fill(unrounded.abs() < (other - unrounded).abs(), 0)
                with contextlib.suppress(RuntimeError):
                    real.data.copy_(other.where(other.isfinite(), real.double()))
        if self._open_operators is not None:
            for name in hazards.blur(self._open_operators, operator, args, kwargs, results):
                self._evidence["hazards"] = sorted({name, *self._evidence.get("hazards", ())})
        return results


def instrument_for(request: Message) -> Instrument:
    if request["name"] == "probe":
        return Probe(request["number"], request["direction"], request["ulps"], request["hazards"])
    return Float64() if request["name"] == "float64" else Instrument()
