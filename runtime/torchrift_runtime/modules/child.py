"""A process that runs modules until one fails: a fork of the warm server, or a new one."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import gc
import json
import os
import select
import signal
import socket
import sys
import time
import warnings
from collections.abc import Sequence
from typing import NoReturn

from .. import culprits, frames
from ..frames import Message
from . import coverage, tracing
from .execute import execute
from .kernels import QuickToolchain
from .shortcuts import take_shortcuts

PR_SET_PDEATHSIG = 1
POLL_SECONDS = 0.05
# Compiler caches grow with every program.
RUNS_PER_CHILD = 100
AFTER_A_SOUND_COMPILE = "InterpreterGapError"
# The variable that holds the modules with which a new interpreter starts.
WARM_UP = "TORCHRIFT_WARM_UP"


def run_requests(connection: socket.socket, toolchain: QuickToolchain | None) -> NoReturn:
    try:
        os.setpgid(0, 0)
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        faulthandler.enable()
        warnings.simplefilter("ignore")
        take_shortcuts()
        tracing.watch_stops()
        coverage.start()
        for module in json.loads(os.environ.pop(WARM_UP, "[]")):
            execute(module)
        coverage.take()
        while (request := frames.receive(connection)) is not None:
            if toolchain is not None:
                toolchain.switch(is_on=not request["stock_toolchain"])
            with culprits.watched(request.get("switched_off")) as suspects:
                observation = execute(request["module"], request.get("spool"))
                observation["suspects"] = suspects()
            observation |= {"features": coverage.take(), "changed_lines": coverage.take_watched()}
            connection.sendall(frames.encode(observation))
            gc.collect(0)  # only what this run made: the survivors of earlier ones add up
            coverage.take()
    finally:
        os._exit(1)


def _ended(outcome: str, **failure: object) -> Message:
    return {"outcome": outcome, "failure": failure}


class Child:
    def __init__(self, pid: int, connection: socket.socket) -> None:
        self._pid = pid
        self._connection = connection
        self._runs = 0
        self.is_alive = True

    @staticmethod
    def forked(server: socket.socket, toolchain: QuickToolchain | None) -> Child:
        connection, far_end = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            server.close()
            connection.close()
            run_requests(far_end, toolchain)
        far_end.close()
        return Child(pid, connection)

    @staticmethod
    def spawned(warm_up: Sequence[str] = ()) -> Child:
        """A new interpreter, since a fork cannot use CUDA once its parent has."""
        connection, far_end = socket.socketpair()
        with far_end:
            far_end.set_inheritable(True)
            worker = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
            command = [sys.executable, worker, "--child", str(far_end.fileno())]
            environment = {**os.environ, WARM_UP: json.dumps(warm_up)}
            return Child(os.posix_spawn(sys.executable, command, environment), connection)

    def run(self, request: Message, seconds: int, memory_bytes: int) -> Message:
        with contextlib.suppress(OSError):  # a dead child shows as a closed connection below
            self._connection.sendall(frames.encode(request))
        reply = self._await_reply(seconds, memory_bytes)
        self._runs += 1
        # One failed compile can poison every later one in its process.
        is_spoiled = reply.get("outcome") != "returned"
        is_spoiled &= reply.get("failure", {}).get("type") != AFTER_A_SOUND_COMPILE
        # The compiler remembers an operator by its name, which the next program may use again.
        is_spoiled |= "torch.library." in request["module"]
        if is_spoiled or self._runs >= RUNS_PER_CHILD:
            self.stop()
        return reply

    def stop(self) -> int:
        """Kills the child and the compilers that it started. Returns its wait status."""
        if not self.is_alive:
            return 0
        self.is_alive = False
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError):
                kill(self._pid, signal.SIGKILL)
        self._connection.close()
        return os.waitpid(self._pid, 0)[1]

    def _await_reply(self, seconds: int, memory_bytes: int) -> Message:
        deadline = time.monotonic() + seconds
        data = bytearray()
        while not frames.is_complete(data):
            if time.monotonic() > deadline:
                return _ended("timed-out", limit=seconds)
            if self._resident_bytes() > memory_bytes:
                return _ended("out-of-memory", limit=memory_bytes)
            if select.select([self._connection], [], [], POLL_SECONDS)[0]:
                size = len(data)
                with contextlib.suppress(ConnectionError):
                    data += self._connection.recv(1 << 20)
                if len(data) == size:
                    return self._crash()
        try:
            return dict(json.loads(data[frames.HEADER.size :]))
        except (TypeError, ValueError):
            return _ended("crashed", type="a garbled reply")

    def _crash(self) -> Message:
        code = os.waitstatus_to_exitcode(self.stop())
        names = {-number: number.name for number in signal.Signals}
        return _ended("crashed", type=names.get(code, f"exit status {code}"))

    def _resident_bytes(self) -> int:
        with open(f"/proc/{self._pid}/statm") as statm:
            return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
