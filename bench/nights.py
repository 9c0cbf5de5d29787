"""A month of nights on one database, and the start of a campaign on a large corpus."""

from __future__ import annotations

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

# Operator, dtype and what goes wrong, in the order of planting. Every second one is in an operator
# that has a finding by then.
FAULTS = [
    ("sub", "float32", "out + 1"),
    ("sub", "int64", "-out"),
    ("mul", "float32", "out * 2"),
    ("mul", "int64", "out + 1"),
    ("sum", "float32", "out - 1"),
    ("sum", "float64", "out * 3"),
    ("add", "int64", "out - 2"),
    ("add", "float32", "out / 2"),
    ("clone", "float32", "out + 3"),
    ("clone", "int64", "out * 0 + 7"),
]
NIGHTS_BETWEEN_FAULTS = 3
NIGHTS_TO_NOTICE = 2
SYMBOLS = {"add": "+", "sub": "-", "mul": "*"}

# The route `aot` gets the faults that PLANTED lists.
TARGET = """import json, os, torch
real, faults = torch.compile, json.loads(os.environ["PLANTED"])
class Faulty(torch.fx.Interpreter):
    def run_node(self, node):
        out = super().run_node(node)
        name = getattr(node.target, "__name__", node.target)
        first = next((self.env[n] for n in node.all_input_nodes), None)
        for operator, dtype, wrong in faults if node.op.startswith("call") else ():
            if name == operator and getattr(first, "dtype", None) == getattr(torch, dtype):
                wide = out.long() if out.dtype == torch.bool else out  # which has no `-`
                out = eval(wrong, {"out": wide}).to(out.dtype)
        return out
def compile(model=None, backend="inductor", **options):
    faulty = lambda graph, _: Faulty(graph).run
    return real(model, backend=faulty if backend == "aot_eager" else backend, **options)
torch.compile = compile
"""


def torchrift(binary: str, folder: Path, *arguments: object, **variables: str) -> Any:
    command = [binary, *map(str, arguments), "--json"]
    environment = {**os.environ, **variables}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return json.loads(run.stdout)


def culprits(folder: Path, reproducer: str, planted: int) -> list[int]:
    """The faults that make a reproducer fail, each by itself; none when it fails without any."""

    def fails(faults: list[tuple[str, str, str]]) -> bool:
        script.write_text(reproducer)
        environment = {**os.environ, "PYTHONPATH": str(folder), "PLANTED": json.dumps(faults)}
        run = subprocess.run([sys.executable, script], env=environment, capture_output=True)
        return run.returncode != 0

    def is_named(operator: str) -> bool:
        return operator in reproducer or f" {SYMBOLS.get(operator)} " in reproducer

    script = folder / "repro.py"
    suspects = [index for index in range(planted) if is_named(FAULTS[index][0])]
    found = [index for index in suspects if fails([FAULTS[index]])]
    return [] if found and fails([]) else found


def planted_by(night: int) -> int:
    return min(night // NIGHTS_BETWEEN_FAULTS + 1, len(FAULTS))


def run_night(options: argparse.Namespace, folder: Path, night: int) -> dict[str, Any]:
    planted = planted_by(night)
    target = folder / f"target{night}"
    target.unlink(missing_ok=True)
    target.symlink_to(sys.prefix)
    summary = torchrift(
        options.binary,
        folder,
        *["fuzz", "--time", options.time, "--family", "tensor", "--route", "aot"],
        *["--seed", night, "--python", target / "bin/python"],
        *(["--jobs", options.jobs] if options.jobs else []),
        PYTHONPATH=str(folder),
        PLANTED=json.dumps(FAULTS[:planted]),
    )
    news = [torchrift(options.binary, folder, "show", id) for id in summary["new"]]
    return {
        "drawn": summary["cases"] - summary["from_corpus"],
        **{key: summary[key] for key in ("from_corpus", "discrepancies", "pending", "replayed")},
        "seconds": {kind: round(seconds) for kind, seconds in summary["work"].items()},
        "faults": [i for new in news for i in culprits(folder, new["reproducer"], planted)],
        "new": [finding["title"] for finding in news],
    }


def month(options: argparse.Namespace, folder: Path) -> bool:
    (folder / "sitecustomize.py").write_text(TARGET)
    announced: dict[int, list[int]] = {}
    drawn = []
    for night in range(options.nights):
        record = folder / f"night{night}.json"
        if not record.exists():
            record.write_text(json.dumps(run_night(options, folder, night)))
        result = json.loads(record.read_text())
        print(f"night {night}: {result}", flush=True)
        drawn.append(result["drawn"])
        for index in result["faults"]:
            announced.setdefault(index, []).append(night)
    planted = planted_by(options.nights - 1)
    in_time = sum(
        nights[0] - index * NIGHTS_BETWEEN_FAULTS <= NIGHTS_TO_NOTICE
        for index, nights in announced.items()
    )
    twice = sum(len(nights) > 1 for nights in announced.values())
    span = min(5, options.nights // 2)
    share = sum(drawn[-span:]) / sum(drawn[:span])
    print(f"{in_time} of {planted} faults announced in time, {twice} more than once: {announced}")
    print(f"the last {span} nights drew {share:.0%} as many new programs as the first")
    return in_time >= 0.8 * planted and not twice and share >= 0.8


def start(options: argparse.Namespace, folder: Path) -> bool:
    def seconds(*more: object) -> float:
        started = time.monotonic()
        torchrift(options.binary, folder, "fuzz", "--route", "copy", "--jobs", 1, *more)
        return time.monotonic() - started

    seconds("--cases", 300, "--seed", 1)
    with closing(sqlite3.connect(folder / "torchrift.db")) as database, database:
        rows = database.execute("SELECT family, program FROM corpus").fetchall()
        for number in range(len(rows), 20_000):
            family, program = rows[number % len(rows)]
            padded = program + " " * (number // len(rows))
            features = json.dumps([number * 5 + i for i in range(5)])
            row = (number, family, padded, features)
            database.execute("INSERT INTO corpus VALUES (NULL, 1, ?, ?, ?, ?)", row)
    (folder / "other").symlink_to(sys.prefix)
    first = ("--cases", 1, "--seed", 2)
    empty = min(seconds(*first, "--db", f"empty{run}.db") for run in range(2))
    same, other = seconds(*first), seconds(*first, "--python", folder / "other/bin/python")
    print(f"one program: {empty:.1f} s with no corpus; with 20,000 programs ", end="")
    print(f"{same:.1f} s on their own target and {other:.1f} s on another")
    return max(same, other) - empty <= 5


def main() -> int:
    measures = {measure.__name__: measure for measure in (month, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda folder: os.path.abspath(f"{folder}/torchrift"))
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--time", default="2m")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="a folder in which a month can go on later")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        return int(not measures[options.measure](options, folder))


if __name__ == "__main__":
    sys.exit(main())
