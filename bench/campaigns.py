"""What campaigns find and reach, and how fast. Each starts from an empty database."""

from __future__ import annotations

import argparse
import contextlib
import functools
import importlib
import itertools
import json
import os
import re
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

GRAPH_CACHES = ("TORCHINDUCTOR_FX_GRAPH_CACHE", "TORCHINDUCTOR_AUTOGRAD_CACHE")
COUNTS = ("by_route", "operators_by_route")
COMPILER_STAGES = ("aot", "inductor", "triton")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}

# A model with a place for each planted fault of a pass, a lowering or a decomposition.
MODEL = """import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.up, self.down = nn.LayerNorm(8), nn.Linear(8, 19), nn.Linear(19, 8)

    def forward(self, x):
        return x + self.down(nn.functional.gelu(self.up(self.norm(x))))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = Block(), Block()

    def forward(self, x, ids, count):
        x = self.first(x)
        count.add_(1)
        x = x + torch.atan2(x.flip(0), x) + (x * 3).long().float()
        x = x + torch.diag_embed(x[:, 1:], offset=-1).sum(1)
        x = x + self.first.up(x).add(torch.arange(19)).amax(1, keepdim=True) / 9
        x = x + torch.div(ids, 3, rounding_mode="floor")
        return self.last(x)


torch.manual_seed(0)
with torch.no_grad():
    torch.compile(Model())(torch.randn(4, 8), torch.arange(-4, 4), torch.zeros(2, 3).t())
"""


def source_lines(hits: Path) -> set[str]:
    """Without the lines of generated code, whose file names can hold spaces."""
    return set(re.findall(r"^\S+\.py:\d+$", hits.read_text(), re.MULTILINE))


def forget_kernels() -> None:
    """A seed repeats its first programs, whose kernels an earlier run has built. Headers stay."""
    for folder in Path(os.environ["XDG_CACHE_HOME"]).glob("torchrift/workers/*/inductor/??"):
        shutil.rmtree(folder, ignore_errors=True)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.database = folder / "campaign.db"

    def command(self, *words: object) -> list[str]:
        return [
            f"{self.options.binaries}/torchrift",
            *map(str, words),
            f"--db={self.database}",
            "--json",
        ]

    def ask(self, *words: object) -> Any:
        return json.loads(subprocess.check_output(self.command(*words)))

    def fuzz(self, minutes: float, *flags: object, **environment: str) -> Any:
        if self.options.db:
            self.database = self.options.db
            return json.loads(self.rows("SELECT summary FROM campaigns")[0][0])
        self.database = Path(tempfile.mkdtemp(dir=self.folder), "campaign.db")
        seed = () if "--seed" in flags else ("--seed", self.options.seed)
        command = self.command(
            "fuzz", "--time", f"{self.options.minutes or minutes}m", *seed, *flags
        )
        return json.loads(subprocess.check_output(command, env={**os.environ, **environment}))

    def reproducers(self) -> dict[str, Path]:
        scripts = {row["id"]: self.folder / f"repro_{row['id']}.py" for row in self.ask("list")}
        for finding, path in scripts.items():
            path.write_text(self.ask("repro", finding)["reproducer"])
        return scripts

    def rows(self, sql: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(sql).fetchall()

    def seconds_to_find(self) -> dict[str, int]:
        """Findings are stored in order, and a campaign notes their number every few seconds."""
        sql = """
            SELECT id, ifnull((SELECT min(seconds) FROM samples WHERE findings >= found.rowid),
                              (SELECT max(seconds) FROM samples))
            FROM findings AS found"""
        return dict(self.rows(sql))

    def causes(self) -> None:
        """Prints every finding, to be read."""
        summary = self.fuzz(30, *self.options.flags)
        scripts, seconds = self.reproducers(), self.seconds_to_find()
        for finding, path in scripts.items():
            shown = self.ask("show", finding)
            print(f"# {finding} after {seconds[finding]} s [{shown['stage']}] {shown['title']}")
            print(f"# {shown['detail']}; culprit: {shown['culprit']}")
            print(path.read_text())
        lines = [len(path.read_text().splitlines()) for path in scripts.values()] or [0]
        print({key: summary[key] for key in ("seconds", "cases", "invalid", "pending", "by_route")})
        print(
            f"{len(scripts)} findings; lines: median {statistics.median(lines)}, most {max(lines)}"
        )
        compiled = [row for row in self.ask("list") if row["stage"] in COMPILER_STAGES]
        named = [row for row in compiled if row["culprit"]]
        print(f"{len(named)} of {len(compiled)} findings of {COMPILER_STAGES} have a culprit")

    def plant(self) -> Any:
        """Puts the faults on the path of targets, and returns the module that scores them."""
        plants = self.options.shared.resolve() / "plants"
        folders = [str(plants / "wide"), str(plants)] if self.options.wide else [str(plants)]
        os.environ["PYTHONPATH"] = os.pathsep.join(folders)
        sys.path[:0] = folders
        return importlib.import_module("score")

    def faults_shown(self) -> dict[str, str]:
        """By finding, as score.py tells it, but in forks, which takes a fifth of the time."""
        scripts, log = self.reproducers(), self.folder / "fired"
        with contextlib.ExitStack() as stack:

            @functools.cache
            def runner(plant: str) -> Callable[[Path], bool]:
                cached = "0" if plant == "all" else "1"
                caches = dict.fromkeys(GRAPH_CACHES, cached)
                return stack.enter_context(self.forks(PLANT=plant, PLANT_LOG=str(log), **caches))

            def cause(script: Path) -> str:
                if runner("")(script):
                    return "(fails with no plant)"
                log.write_text("")
                runner("all")(script)
                suspects = sorted(set(log.read_text().split()))
                return next((s for s in suspects if runner(s)(script)), "(does not reproduce)")

            return {finding: cause(script) for finding, script in scripts.items()}

    @contextlib.contextmanager
    def forks(self, **environment: str) -> Iterator[Callable[[Path], bool]]:
        """Gives a function that runs a script, and says whether it fails."""
        runtime = Path(self.options.binaries).with_name("share") / "torchrift/runtime"
        sys.path.append(str(runtime))
        frames = importlib.import_module("torchrift_runtime.frames")
        near, far = socket.socketpair()
        serve = f"from torchrift_runtime import plain; plain.serve({far.fileno()})"
        server = subprocess.Popen(
            [sys.executable, "-c", serve],
            cwd=runtime,
            env={**os.environ, **ONE_THREAD, **environment},
            pass_fds=[far.fileno()],
        )
        far.close()

        def fails(script: Path) -> bool:
            near.sendall(frames.encode({"script": str(script), "log": os.devnull, "seconds": 300}))
            return bool(frames.receive(near)["code"])

        with server, near:
            yield fails

    def planted(self) -> None:
        score = self.plant()
        summary = self.fuzz(30, *self.options.flags, PLANT="all")
        causes, seconds = self.faults_shown(), self.seconds_to_find()
        faults = score.planting.FAULTS
        culprits = {row["id"]: row["culprit"] for row in self.ask("list")}
        for fault in dict.fromkeys([*faults, *causes.values()]):
            times = [seconds[finding] for finding, cause in causes.items() if cause == fault]
            print(f"{fault:32}{len(times):3} findings, first after {min(times, default='-')} s")
            print(*{f"    {culprits[id]}\n" for id in causes if causes[id] == fault}, end="")
        print(f"found {len(set(faults) & set(causes.values()))} of {len(faults)}")
        print({key: summary[key] for key in ("cases", "invalid", "work", "by_route")})

    def culprits(self) -> None:
        """What `check` blames for each planted fault that is named."""
        self.plant()
        script = self.folder / "model.py"
        script.write_text(MODEL)
        for fault in self.options.flags:
            command = self.command("check", script, "--no-store")
            done = subprocess.run(command, env={**os.environ, "PLANT": fault}, capture_output=True)
            report = json.loads(done.stdout)
            print(f"{fault}: {report['verdict']}, {report.get('culprit')}", flush=True)

    def python(self) -> None:
        """The family `python` on one job: its pace, and how much of it Dynamo traces."""
        summary = self.fuzz(5, "--family", "python", "--jobs", 1)
        work, statements = summary["work"], summary["statements"]
        rate = summary["judged"] / (work["cheap"] + work["codegen"])
        overall = summary["judged"] / summary["seconds"]
        print(f"{rate:.1f} programs a second; {overall:.1f} with the start and reduction")
        print(f"{statements['traced'] / statements['drawn']:.1%} traced, of {statements}")

    def lines(self) -> None:
        meter, hits = self.options.shared.resolve() / "linecov", self.folder / "hits"
        self.fuzz(10, "--jobs", 1, PYTHONPATH=str(meter), LINECOV=str(hits))
        hits.write_text("\n".join(source_lines(hits)))
        subprocess.run([sys.executable, meter / "report.py", hits], check=True)

    def feedback(self) -> None:
        """Both sides of a seed run side by side, so under the same load."""
        score = self.plant()

        def campaign(seed: int, flags: tuple[str, ...]) -> Bench:
            side = Bench(self.options, Path(tempfile.mkdtemp(dir=self.folder)))
            side.fuzz(10, "--jobs", 1, "--seed", seed, *flags, PLANT="all")
            return side

        for seed in range(self.options.seed, self.options.seed + self.options.seeds):
            forget_kernels()
            with ThreadPoolExecutor(2) as pool:
                sides = list(pool.map(campaign, [seed, seed], [(), ("--no-feedback",)]))
                shown = list(pool.map(Bench.faults_shown, sides))
            for name, causes in zip(("with", "without"), shown):
                found = set(causes.values()) & set(score.planting.FAULTS)
                print(f"seed {seed}, {name} feedback: {len(found)}, {sorted(found)}", flush=True)

    def optimizer(self) -> None:
        seconds = round(60 * (self.options.minutes or 10))
        subprocess.run([f"{self.options.binaries}/programs", "optimizer", str(seconds)], check=True)

    def baseline(self) -> Iterator[float]:
        """The seconds that each program takes through stock torch.compile, in this process."""
        import torch

        made = subprocess.check_output([f"{self.options.binaries}/programs", "baseline", "200"])
        for line in made.splitlines():
            names: dict[str, Any] = {"__name__": "__main__"}
            started = time.monotonic()
            try:
                exec(json.loads(line), names)
                names["main"](lambda *_, **__: None)
            except Exception as error:
                print(f"a baseline program raises {type(error).__name__}", file=sys.stderr)
            torch.compiler.reset()
            yield time.monotonic() - started

    def speed(self) -> None:
        """The baseline runs before, between and after the campaigns, as a machine's pace drifts."""
        programs = f"{self.options.binaries}/programs"
        print(
            f"built-in executor: {int(subprocess.check_output([programs, 'speed', '5']))} a second"
        )
        os.environ.update(ONE_THREAD, TORCHINDUCTOR_CACHE_DIR=str(self.folder / "cache"))
        times = itertools.islice(self.baseline(), 3, None)  # the first ones warm up
        baselines = [1 / statistics.mean(itertools.islice(times, 20))]
        rates = {}
        for route in ("inductor", "triton"):
            forget_kernels()
            flags = ("--family", "tensor", "--route", route)
            summary = self.fuzz(3, "--jobs", 1, "--reduce-share", 0, *flags)
            seconds = summary["work"]["cheap"] + summary["work"]["codegen"]
            rates[route] = [summary[key][route] / seconds for key in COUNTS]
            baselines.append(1 / statistics.mean(itertools.islice(times, 20)))
        baseline = statistics.harmonic_mean(baselines)
        print(f"baseline: {baseline:.2f} a second, of {[round(rate, 2) for rate in baselines]}")
        for route, (judged, calls) in rates.items():
            print(f"{route}: {judged:.2f} programs a second, {judged / baseline:.1f} times")
            print(f"{route}: {calls:.1f} operator calls, {calls / baseline / 10:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries")
    measures = [
        "causes",
        "planted",
        "culprits",
        "python",
        "lines",
        "feedback",
        "speed",
        "optimizer",
    ]
    parser.add_argument("measure", choices=measures)
    parser.add_argument("flags", nargs="*", help="after --, for `causes`, `planted` or `culprits`")
    parser.add_argument("--wide", action="store_true", help="the planted faults of plants/wide")
    parser.add_argument(
        "--shared", type=Path, default=Path("../shared"), help="has plants/ and linecov/"
    )
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3, help="how many, for `feedback`")
    parser.add_argument("--keep", type=Path, help="a folder for the databases and reproducers")
    parser.add_argument("--db", type=Path, help="a finished campaign, for `causes` or `planted`")
    options = parser.parse_intermixed_args()
    os.environ["XDG_CACHE_HOME"] = str(Path(options.binaries).resolve().with_name("bench-cache"))
    forget_kernels()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, (options.keep or Path(folder)).resolve())
        bench.folder.mkdir(exist_ok=True)
        getattr(bench, options.measure)()


if __name__ == "__main__":
    main()
