"""Measures `check` and `reduce` on a folder of bug reports, and C-Vise on the same faults.

Each `expected.tsv` below the folder has the columns file, torch, verdict and stage. A row for
another PyTorch than this one needs `--target VERSION=PYTHON`.
"""

from __future__ import annotations

import argparse
import csv
import importlib.metadata
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Row:
    script: Path
    torch: str
    verdicts: list[str]
    stage: str
    python: str


def rows(options: argparse.Namespace) -> Iterator[Row]:
    own = importlib.metadata.version("torch").partition("+")[0]
    targets = {own: sys.executable, **dict(target.split("=", 1) for target in options.target)}
    for table in sorted(options.folder.resolve().rglob("expected.tsv")):
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            script = table.parent / row["file"]
            if options.names and not any(name in str(script) for name in options.names):
                continue
            if row["torch"] not in targets:
                print(f"{script.name}: left out, since there is no --target {row['torch']}")
                continue
            verdicts = row["verdict"].split("|")
            yield Row(script, row["torch"], verdicts, row["stage"], targets[row["torch"]])


class Stopwatch:
    """Wall time, the machine's load, and the CPU time of the processes below this one."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._ticks: dict[int, int] = {}

    def wait(self, process: subprocess.Popen[str], seconds: float = 3600) -> None:
        """Samples, since a sandbox's processes never report their usage to a parent."""
        while process.poll() is None and time.monotonic() - self._started < seconds:
            self._ticks[process.pid] = max(self._ticks.get(process.pid, 0), ticks(process.pid))
            time.sleep(0.25)

    def __str__(self) -> str:
        wall = time.monotonic() - self._started
        cpu = sum(self._ticks.values()) / os.sysconf("SC_CLK_TCK")
        return f"{wall:4.0f} s, {cpu:4.0f} s CPU, load {os.getloadavg()[0]:.1f}"


def ticks(pid: int) -> int:
    try:
        times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        files = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for file in files for child in file.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, times)) + sum(map(ticks, children))


def torchrift(binary: str, row: Row, *arguments: object) -> tuple[Any, str]:
    command = [binary, *map(str, arguments), "--python", row.python, "--json"]
    with tempfile.TemporaryFile("w+") as output:
        watch = Stopwatch()
        watch.wait(subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, text=True))
        output.seek(0)
        return json.loads(output.read() or "{}"), str(watch)


def last_error(row: Row, script: Path) -> str:
    """Of a run in plain Python; empty when it exits with 0."""
    path = f"{Path(row.python).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "TORCHINDUCTOR_CACHE_DIR": str(script.parent)}
    run = subprocess.run(
        [row.python, script], env=environment, capture_output=True, text=True, check=False
    )
    errors = [line for line in run.stderr.splitlines() if "Error" in line.partition(":")[0]]
    return (errors or ["failed"])[-1].strip() if run.returncode else ""


def count_lines(script: Path) -> int:
    return sum(bool(line.strip()) for line in script.read_text().splitlines())


def check(options: argparse.Namespace, row: Row) -> bool:
    report, cost = torchrift(options.binary, row, "check", row.script, "--no-store")
    verdict, stage = report.get("verdict"), report.get("stage") or "-"
    is_right = verdict in row.verdicts and (row.stage in (stage, "-") or verdict == "fails")
    print(f"{row.script.name:34} {row.torch:7} {verdict!s:12} {stage:9} {cost}", end="")
    print("" if is_right else f"  EXPECTED {row.verdicts} {row.stage}", flush=True)
    return is_right


def reduce(options: argparse.Namespace, row: Row) -> bool:
    if not {"discrepancy", "fails"} & {*row.verdicts}:
        return True
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, row.script.name)
        arguments = ("reduce", row.script, "-o", small, "--time", options.seconds)
        jobs = ("--jobs", options.jobs) if options.jobs else ()
        result, cost = torchrift(options.binary, row, *arguments, *jobs)
        error = last_error(row, small) if result else ""
    sizes = f"{result.get('lines_before')} -> {result.get('lines_after')} lines"
    print(f"{row.script.name:34} {sizes:16} {result.get('queries')} queries {cost}  {error[:70]}")
    print(result.get("reproducer", "") if options.show else "", end="", flush=True)
    return bool(error)


def cvise(options: argparse.Namespace, row: Row) -> bool:
    """With the test that its user would write: the script still ends in the same error."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(shutil.copy(row.script, folder))
        script.chmod(0o644)
        before, error = count_lines(script), last_error(row, script)
        queries, test = Path(folder, "queries"), Path(folder, "test.sh")
        run = f"{shlex.quote(row.python)} {shlex.quote(script.name)}"
        test.write_text(
            f"#!/bin/sh\necho >>{shlex.quote(str(queries))}\n"
            f"{run} 2>&1 | grep -qF {shlex.quote(error)}\n"
        )
        test.chmod(0o755)
        command = ["cvise", "--not-c", "--n", str(options.jobs or 1), str(test), script.name]
        watch = Stopwatch()
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, text=True, start_new_session=True, **quiet)
        watch.wait(process, options.seconds)
        state, cost = "finished" if process.poll() is not None else "stopped", str(watch)
        if state == "stopped":
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        sizes = f"{before} -> {count_lines(script)} lines"
        verdict = torchrift(options.binary, row, "check", script, "--no-store")[0].get("verdict")
        print(f"{script.name:34} {sizes:16} {len(queries.read_text())} queries {cost}", end="")
        print(f"  {state}; check says {verdict}")
        print(script.read_text() if options.show else "", end="", flush=True)
    return bool(error)


def main() -> int:
    measures = {measure.__name__: measure for measure in (check, reduce, cvise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda folder: f"{folder}/torchrift")
    parser.add_argument("folder", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("names", nargs="*", help="only scripts whose path has one of these")
    parser.add_argument("--target", action="append", default=[], metavar="VERSION=PYTHON")
    parser.add_argument("--seconds", type=int, default=600, help="the limit for one reduction")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--show", action="store_true", help="print each reduced script")
    options = parser.parse_args()
    results = [measures[options.measure](options, row) for row in rows(options)]
    print(f"{sum(results)} of {len(results)} as expected")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
