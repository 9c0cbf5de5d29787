"""The fork server: imports and warms PyTorch once, then has a child run each request."""

from __future__ import annotations

import gc
import os
import socket
import warnings

import torch

from .. import frames, schemas, target
from ..frames import Message
from . import coverage
from .child import Child
from .execute import execute
from .kernels import quick_toolchain

COMPILING = ("torch.compile", "torch.export")


def _settle() -> None:
    """Children collect between runs only, so that no finalizer runs at a chance moment of one."""
    gc.collect()
    gc.freeze()
    gc.disable()
    coverage.take()


def _answer(request: Message) -> Message:
    if "list_operators" in request:
        return {"operators": target.compiler_operators()}
    if "schemas_of" in request:
        return {"overloads": schemas.overloads_of(request["schemas_of"])}
    if "find_module" in request:
        return {"found": target.has(request["find_module"])}
    gc.enable()
    for module in request["warm_up"]:
        execute(module)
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
    connection.sendall(frames.encode(facts))

    # What compiles has a child of its own, which stays warm when an eager run raises. A second
    # process with CUDA would cost more than that saves.
    children: dict[bool, Child] = {}
    while (request := frames.receive(connection)) is not None:
        if "module" not in request:
            connection.sendall(frames.encode(_answer(request)))
            continue
        while request["new_child"] and children:
            children.popitem()[1].stop()
        compiles = settings["forks"] and any(word in request["module"] for word in COMPILING)
        child = children.get(compiles)
        if child is None or not child.is_alive:
            child = Child.forked(connection, toolchain) if settings["forks"] else Child.spawned()
            children[compiles] = child
        os.ftruncate(1, 0)  # the log holds one run's output, however much a target prints
        reply = child.run(request, settings["seconds"], settings["memory_bytes"])
        connection.sendall(frames.encode(reply))
