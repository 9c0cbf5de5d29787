"""Carries shards to a Dask cluster and back, for fuzz/cluster.cpp on descriptor 3."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from distributed import Client

sys.path.insert(0, str(Path(sys.argv[0]).parent / "runtime"))

from torchrift_runtime import frames

Event = dict[str, Any]
PR_SET_PDEATHSIG = 1
CONNECT_SECONDS = 20
# For a batch system to start a worker, and for a shard to send its database.
PATIENCE_SECONDS = 1800
GRACE_SECONDS = 300


class ShardRefusedError(Exception):
    """Bad usage or a bad target, which another round would not cure."""


def run_shard(binary: str, flags: list[str], database: bytes) -> tuple[Event, bytes]:
    """Runs on a worker. It travels by value, so the worker needs only the binary."""
    program = os.environ.get("TORCHRIFT_BINARY") or shutil.which(binary) or "torchrift"
    prctl = ctypes.CDLL(None).prctl
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "torchrift.db")
        path.write_bytes(database)
        run = subprocess.run(
            [program, "fuzz", "--json", *flags],
            cwd=folder,
            capture_output=True,
            check=False,
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
        )
        if run.returncode != 0:
            said = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise (ShardRefusedError if run.returncode == 2 else RuntimeError)(said)
        return json.loads(run.stdout), path.read_bytes()


def threads_by_worker(client: Any) -> dict[str, int]:
    return dict(client.nthreads())


def run_round(client: Any, request: Event) -> Iterator[Event]:
    if not threads_by_worker(client):
        yield {"notice": "waiting for a worker to join the cluster"}
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    seed = Path(request["database"])
    binary, database = request["binary"], seed.read_bytes()
    shards = {}
    for index, (worker, threads) in enumerate(sorted(threads_by_worker(client).items())):
        replays = request["replays"] and index == 0
        flags = [*request["flags"], f"--seed={request['seed'] + index}", f"--jobs={threads}"]
        flags += [] if replays else ["--no-replay"]
        future = client.submit(run_shard, binary, flags, database, workers=[worker], pure=False)
        shards[worker] = future, replays
    yield {"notice": f"a round of {request['seconds']:.0f} s, shards: {len(shards)}"}

    deadline = time.monotonic() + request["seconds"] + GRACE_SECONDS
    refusals = []
    count = len(shards)
    while shards:
        time.sleep(0.2)
        present = threads_by_worker(client)
        for worker, (future, replays) in list(shards.items()):
            if not future.done() and worker in present and time.monotonic() < deadline:
                continue
            del shards[worker]
            try:
                summary, content = future.result(timeout=GRACE_SECONDS if future.done() else 0)
            except Exception as error:
                future.cancel()
                if isinstance(error, (ShardRefusedError, FileNotFoundError)):
                    refusals.append(f"{worker}: {error}")
                yield {"lost": f"{worker}: {error if worker in present else 'the worker is gone'}"}
                continue
            path = seed.with_name(f"{future.key}.db")
            path.write_bytes(content)
            yield {"summary": summary, "database": str(path), "replays": replays}
    yield {"error": refusals[0]} if len(refusals) == count else {"is_over": True}


def serve(connection: socket.socket) -> None:
    request = frames.receive(connection)
    if request is None:
        return
    try:
        client = Client(request["address"], timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        cause = f"no Dask scheduler answers at {request['address']}: {error}"
        connection.sendall(frames.encode({"error": cause}))
        return
    while request is not None:
        for event in run_round(client, request):
            connection.sendall(frames.encode(event))
        request = frames.receive(connection)


if __name__ == "__main__":
    serve(socket.socket(fileno=3))
