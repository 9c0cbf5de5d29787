"""Runs reproducers as `python FILE` does, in forks of a process that has only imported PyTorch."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from typing import NoReturn

from . import frames

PR_SET_PDEATHSIG = 1
IMPORTS = ("torch", "torch._dynamo", "torch._inductor.compile_fx")


def _run(script: str, log: str) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        for name in [name for name in sys.modules if name.startswith(__package__)]:
            del sys.modules[name]
        runpy.run_path(script, run_name="__main__")
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(status)


def serve(descriptor: int) -> None:
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    gc.disable()  # imports leave little to collect
    for name in IMPORTS:
        importlib.import_module(name)
    gc.freeze()  # or else a fork's collector copies every page
    gc.enable()
    while (request := frames.receive(connection)) is not None:
        ended, running = os.pipe()
        pid = os.fork()
        if pid == 0:
            connection.close()
            _run(request["script"], request["log"])
        os.close(running)
        has_ended = bool(select.select([ended], [], [], request["seconds"])[0])
        os.close(ended)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        connection.sendall(frames.encode({"has_ended": has_ended, "code": code}))
