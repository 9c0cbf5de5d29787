"""Limits one run in time and memory, and removes the processes and files that it leaves."""

from __future__ import annotations

import contextlib
import ctypes
import json
import mmap
import os
import resource
import select
import shutil
import signal
import socket
import time
from typing import Callable, NoReturn

from .. import frames
from ..frames import Message

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
POLL_SECONDS = 0.05
LARGEST_FILE = 2 << 30
LARGEST_SPOOL = 128 << 30
MOST_LINKS = 2000
REPORT_SECONDS = 1


class Workplace:
    """The working folder of runs. Links make the user's files readable under their usual names."""

    def __init__(self, settings: Message) -> None:
        self._folder: str = settings["work_folder"]
        self._script = os.path.join(self._folder, settings["name"])
        shutil.rmtree(self._folder, ignore_errors=True)
        os.makedirs(self._folder)
        self._links = {
            os.path.join(self._folder, name): os.path.join(folder, name)
            for folder in settings["visible_folders"]
            if os.access(folder, os.R_OK)
            for name in sorted(os.listdir(folder))[:MOST_LINKS]
            if os.path.join(folder, name) != self._folder
        }
        self._links.pop(self._script, None)
        self._kept = {folder: set(os.listdir(folder)) for folder in settings["swept_folders"]}
        self._kept[self._folder] = {os.path.basename(link) for link in self._links}

    def prepare(self, source: str) -> str:
        """Undoes what the last run did, and returns the path of the script."""
        os.makedirs(self._folder, exist_ok=True)
        for folder, kept in self._kept.items():
            for name in set(os.listdir(folder)) - kept:
                if not name.startswith("torchinductor_"):  # precompiled headers
                    _remove(os.path.join(folder, name))
        for link, target in self._links.items():
            if not os.path.islink(link):
                _remove(link)
                os.symlink(target, link)
        with open(self._script, "w", encoding="utf-8") as script:
            script.write(source)
        return self._script


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)


def _descendants() -> dict[int, int]:
    """The resident bytes of each process below this one, by id."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), []).append((int(name), int(fields[21])))
    found: dict[int, int] = {}
    waiting = [os.getpid()]
    while waiting:
        for pid, pages in children.pop(waiting.pop(), []):
            found[pid] = pages * resource.getpagesize()
            waiting.append(pid)
    return found


def _end_descendants() -> None:
    while pids := _descendants():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for pid in pids:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


def _be_child(work: Callable[[], Message], connection: socket.socket) -> NoReturn:
    try:
        own_id = os.getpid()
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_SPOOL))
        reply = work()
        if os.getpid() == own_id:  # the script may have forked
            connection.sendall(frames.encode(reply))
    except BaseException:
        import traceback

        traceback.print_exc()
    finally:
        os._exit(1)


def _ended(outcome: str, **failure: object) -> Message:
    return {"ending": {"outcome": outcome, "failure": failure}}


def _await_reply(
    pid: int, connection: socket.socket, seconds: int, memory_bytes: int, report: Callable[[], None]
) -> Message:
    reported = time.monotonic()
    deadline = reported + seconds
    data = bytearray()
    while not frames.is_complete(data):
        if time.monotonic() > reported + REPORT_SECONDS:
            reported = time.monotonic()
            report()
        if time.monotonic() > deadline:
            return _ended("timed-out", limit=seconds)
        if select.select([connection], [], [], POLL_SECONDS)[0]:
            data += connection.recv(1 << 20)
        elif sum(_descendants().values()) > memory_bytes:
            return _ended("out-of-memory", limit=memory_bytes)
        elif not select.select([connection], [], [], 0)[0]:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended and not select.select([connection], [], [], 0)[0]:
                code = os.waitstatus_to_exitcode(status)
                names = {-number: number.name for number in signal.Signals}
                return _ended("crashed", type=names.get(code, f"exit status {code}"))
    try:
        return dict(json.loads(data[frames.HEADER.size :]))
    except (TypeError, ValueError):
        return _ended("crashed", type="a garbled reply")


def run_confined(
    work: Callable[[Callable[[], None]], Message],
    seconds: int,
    memory_bytes: int,
    report: Callable[[int], None],
) -> Message:
    """Runs `work` in a fork. Orphans come back to this process, so that none can hide.

    `work` gets a function to count its calls with, and `report` that count now and then.
    """
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    calls = memoryview(mmap.mmap(-1, 8)).cast("q")

    def count_call() -> None:
        calls[0] += 1

    near, far = socket.socketpair()
    started = time.monotonic()
    with near, far:
        pid = os.fork()
        if pid == 0:
            _be_child(lambda: work(count_call), far)
        try:
            reply = _await_reply(pid, near, seconds, memory_bytes, lambda: report(calls[0]))
            return {**reply, "seconds": time.monotonic() - started}
        finally:
            _end_descendants()
