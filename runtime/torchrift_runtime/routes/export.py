"""Stands between a script and `torch.export`."""

from __future__ import annotations

import copy
from typing import Any

from ..observing.recorder import Function
from ..scripts import twins
from ..scripts.declared_sizes import Promise, promise_of
from ..scripts.watching import recorder

_export_module = twins.module_named("torch.export")
# By the keys of `twins.known`.
_promises: dict[object, Promise] = {}


def _derived(made: Any, twin: Any, origin: object) -> Any:
    if origin in _promises:
        _promises[id(made)] = _promises[origin]
    return twins.remember(made, twin)


def _export(real: Function, *args: Any, **kwargs: Any) -> Any:
    given = dict(zip(("mod", "args", "kwargs"), args)) | kwargs
    twin = twins.twin_of(given.get("mod"))
    program = twins.make("export", "export", lambda: real(*args, **kwargs), twin)
    examples = given["args"], given.get("kwargs") or {}
    if isinstance(program, twins.Unmade):
        # When the examples fail in eager too, the mistake is the script's.
        twin(*examples[0], **examples[1])
    _promises[id(program)] = promise_of(twin, *examples, given.get("dynamic_shapes"))
    return twins.remember(program, twin)


def _exported_module(real: Function, program: Any, *args: Any, **kwargs: Any) -> Any:
    module = real(program, *args, **kwargs)
    if id(program) not in twins.known:
        return module
    twin = twins.twin_of(twins.known[id(program)], module)
    promises = _promises.get(id(program), lambda *_: False)
    return twins.route_graph(module, "export", twin, promises=promises)


def _decompose(real: Function, program: Any, *args: Any, **kwargs: Any) -> Any:
    if id(program) not in twins.known:
        return real(program, *args, **kwargs)
    twin = twins.known[id(program)]
    made = twins.make("export", "run_decompositions", lambda: real(program, *args, **kwargs), twin)
    return _derived(made, twin, id(program))


def _save(real: Function, program: Any, place: Any, *args: Any, **kwargs: Any) -> Any:
    if id(program) in twins.known:
        twins.known[twins.key_of(place)] = copy.deepcopy(twins.known[id(program)])
        _promises[twins.key_of(place)] = _promises.get(id(program), lambda *_: False)
    return twins.make("export", "export.save", lambda: real(program, place, *args, **kwargs), None)


def _load(real: Function, place: Any, *args: Any, **kwargs: Any) -> Any:
    if twins.key_of(place) not in twins.known:
        return real(place, *args, **kwargs)
    twin = copy.deepcopy(twins.known[twins.key_of(place)])
    loaded = twins.make("export", "export.load", lambda: real(place, *args, **kwargs), twin)
    return _derived(loaded, twin, twins.key_of(place))


def _export_layer(_: object, layer: Any, args: Any, kwargs: Any) -> Any:
    if not recorder.stage_for_layers("export"):
        return layer
    return _export_module.export(layer, args, kwargs).module()


def install() -> None:
    recorder.layer_makers["export"] = _export_layer
    for name in ("export", "export_for_training"):
        twins.intercept(_export_module, name, _export)
    twins.intercept(_export_module, "save", _save)
    twins.intercept(_export_module, "load", _load)
    program_class = getattr(_export_module, "ExportedProgram", None)
    twins.intercept(program_class, "module", _exported_module)
    twins.intercept(program_class, "run_decompositions", _decompose)
