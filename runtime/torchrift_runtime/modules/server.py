"""The fork server: imports and warms PyTorch once, then has a child run each request."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import socket
import sys
import warnings

import torch

from .. import frames, habits, schemas, target
from ..frames import Message
from . import changes, coverage
from .child import Child
from .execute import execute
from .kernels import quick_toolchain

COMPILING = ("torch.compile", "torch.export")
# It changes Inductor for the rest of its process.
INTERPRETING = "stand_in_for_a_gpu"
INTERPRETERS_IMPORTS = ("torchrift_runtime.interpreter.launching", "torch._inductor.codegen.triton")


def _settle() -> None:
    """Children collect between runs only, so that no finalizer runs at a chance moment of one."""
    gc.collect()
    gc.freeze()
    gc.disable()
    coverage.take()
    coverage.take_watched()


def _answer(request: Message) -> Message:
    if "list_operators" in request:
        return {"operators": target.compiler_operators()}
    if "list_patterns" in request:
        return {"patterns": habits.patterns()}
    if "schemas_of" in request:
        return {"overloads": schemas.overloads_of(request["schemas_of"])}
    if "sources" in request:
        return changes.sources()
    if "compare_with" in request:
        return changes.compare(request["compare_with"])
    if "find_module" in request:
        return {"found": target.has(request["find_module"])}
    for module in request["warm_up"]:
        if INTERPRETING not in module:
            execute(module)
            continue
        for name in INTERPRETERS_IMPORTS:
            with contextlib.suppress(Exception):  # the route's check says what is wrong
                importlib.import_module(name)
    # It hashes all of Triton, which each child would do again at its first matrix product.
    if caches := sys.modules.get("torch._inductor.codecache"):
        getattr(caches, "triton_key", lambda: None)()
    _settle()
    return {}


def serve(descriptor: int) -> None:
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    settings = frames.receive(connection)
    if settings is None:
        return
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    target.compile_in_one_thread()
    toolchain = quick_toolchain(settings["quick_compiler"])
    if toolchain is not None:
        toolchain.switch(is_on=True)
    coverage.start()
    _settle()
    facts = target.describe(with_gpu=settings["uses_cuda"])
    if settings["uses_cuda"] and "error" not in facts:
        target.choose_gpu(settings["job"])
        target.divide_as_eager()
    connection.sendall(frames.encode(facts))

    # What compiles has a child of its own, which stays warm when an eager run raises. A second
    # process with CUDA would cost more than that saves.
    children: dict[tuple[bool, bool], Child] = {}
    # Without forks, the next child imports PyTorch and warms up while this one works.
    spare: Child | None = None
    warm_up: list[str] = []
    while (request := frames.receive(connection)) is not None:
        if "warm_up" in request and not settings["forks"]:
            warm_up, request["warm_up"] = request["warm_up"], []
        if "module" not in request:
            connection.sendall(frames.encode(_answer(request)))
            continue
        while request["new_child"] and children:
            children.popitem()[1].stop()
        compiles = settings["forks"] and any(word in request["module"] for word in COMPILING)
        kind = (compiles, INTERPRETING in request["module"])
        child = children.get(kind)
        if child is None or not child.is_alive:
            if settings["forks"]:
                child = Child.forked(connection, toolchain)
            else:
                child, spare = spare or Child.spawned(warm_up), Child.spawned(warm_up)
            children[kind] = child
        os.ftruncate(1, 0)  # the log holds one run's output, however much a target prints
        reply = child.run(request, request["seconds"], settings["memory_bytes"])
        connection.sendall(frames.encode(reply))
