"""`endurance [MINUTES [DB [FLAG...]]]`: memory, caches, throughput and findings in each sixth of a
long campaign. DB is where its database is kept."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PARTS = 6


def children(pid: int) -> list[int]:
    files = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in files for child in file.read_text().split()]


def memory_mib(pid: int) -> float:
    """Of a process and all below it. Pages that forks share count once."""
    with contextlib.suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        return own / 1024 + sum(map(memory_mib, children(pid)))
    return 0


def disk_mib(folder: Path) -> int:
    usage = subprocess.run(["du", "-sm", folder], capture_output=True, check=False)
    return int(usage.stdout.split()[0])


def main(binaries: str, minutes: str = "60", kept: str | None = None, *flags: str) -> None:
    seconds = float(minutes) * 60
    memory, caches = [0.0] * PARTS, [0] * PARTS
    with tempfile.TemporaryDirectory() as folder:
        database = kept or Path(folder, "campaign.db")
        seed = () if "--seed" in flags else ("--seed", "1")
        command = [f"{binaries}/torchrift", "fuzz", f"--time={minutes}m", "--json", *seed, *flags]
        environment = {**os.environ, "XDG_CACHE_HOME": folder}
        started = time.monotonic()
        with subprocess.Popen(
            [*command, f"--db={database}"], env=environment, stdout=subprocess.PIPE
        ) as campaign:
            while (elapsed := time.monotonic() - started) < seconds and campaign.poll() is None:
                part = int(PARTS * elapsed / seconds)
                memory[part] = max([memory[part], *map(memory_mib, children(campaign.pid))])
                caches[part] = max(caches[part], disk_mib(Path(folder)))
                time.sleep(min(10, seconds - elapsed))
            summary = json.loads(campaign.communicate()[0])
        print(f"ended after {time.monotonic() - started:.0f} s; findings: {summary['findings']}")
        with contextlib.closing(sqlite3.connect(database)) as connection:
            sql = "SELECT ifnull(max(cases), 0) FROM samples WHERE seconds <= ?"
            marks = [
                connection.execute(sql, [seconds * i / PARTS]).fetchone()[0] for i in range(PARTS)
            ]
    marks.append(summary["cases"])
    for part in range(PARTS):
        programs = marks[part + 1] - marks[part]
        print(
            f"part {part + 1}: {programs} programs, {memory[part]:.0f} MiB a job,",
            f"{caches[part]} MiB on disk",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
