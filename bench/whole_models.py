"""Measures `fuzz --model`, `check`, `reduce` and `compare` on whole models."""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MODELS = ["llama", "gpt2", "bert", "t5", "vit", "mixtral", "encoder", "lstm"]
CONDITIONS = ["at_one_length_in_eight", "in_training", "on_the_third_shape"]
SPOILED = """import torch
import spoiling, tiny

torch.manual_seed(0)
model, args, *kwargs = tiny.{model}(depth=12)
spoiling.put_mish(model, 7)
torch._dynamo.config.allow_rnn = True
torch.compile(model.eval(), backend=spoiling.backend)(*args, **dict(*kwargs))
"""
CONDITIONAL = """import torch
from torch import nn

def build():
    layers = [nn.LayerNorm(8), nn.Linear(8, 8), nn.Dropout(), nn.SiLU(), nn.Linear(8, 3)]
    return nn.Sequential(nn.Embedding(50, 8), *layers), (torch.randint(50, (2, 8)),)
"""


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder

    def ask(self, *words: object) -> tuple[Any, float]:
        """With the seconds that it took."""
        command = [f"{self.options.binaries}/torchrift", *map(str, words), "--json"]
        started = time.monotonic()
        output = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE).stdout
        return json.loads(output), time.monotonic() - started

    def fuzz(self, name: str, model: object, *flags: object) -> Any:
        database = f"--db={name}.db"
        common = ["--time", f"{self.options.minutes}m", "--jobs", 1, "--seed", 1, database]
        summary, _ = self.ask(
            "fuzz", "--model", model, "--python", self.options.python, *common, *flags
        )
        print(name, {key: summary[key] for key in ("cases", "by_route", "pending", "skips")})
        for row in self.ask("list", database)[0]:
            print(f"  {row['id']} [{row['stage']}] {row['title']}, in {row['module']}")
        return summary

    def campaigns(self) -> None:
        """The findings are to be read."""
        for model in self.options.models:
            summary = self.fuzz(model, f"{ROOT}/bench/models/tiny.py:{model}")
            print(f"  held: {summary['held'].get('use')}", flush=True)

    def conditions(self) -> None:
        (self.folder / "conditional.py").write_text(CONDITIONAL)
        shutil.copy(ROOT / "tests/targets/model_faults.py", self.folder)
        for fault in CONDITIONS:
            self.fuzz(fault, "conditional.py:build", "--backend", f"model_faults:{fault}")

    def layers(self) -> None:
        """The eighth of twelve layers is the faulty one."""
        shutil.copytree(ROOT / "bench/models", self.folder, dirs_exist_ok=True)
        target = ["--python", self.options.python, f"--db={self.folder}/layers.db"]
        for model in self.options.models:
            script, small = self.folder / f"in_{model}.py", self.folder / f"small_{model}.py"
            script.write_text(SPOILED.format(model=model))
            report, seconds = self.ask("check", script, "--no-store", *target)
            print(f"{model}: {report['verdict']} in {report.get('module')}, {seconds:.0f} s")
            result, seconds = self.ask("reduce", script, "-o", small, "--jobs", 1, *target)
            imports = [line for line in small.read_text().splitlines() if "import " in line]
            print(f"  {result['lines_after']} lines in {seconds:.0f} s; {imports}", flush=True)

    def compare(self) -> None:
        """A process for each side, for its peak of memory. The first warms the caches."""
        for side in ("compiles", "compiles", "step", "compare"):
            command = [sys.executable, __file__, self.options.binaries, "large", f"--side={side}"]
            subprocess.run(command, check=True)

    def large(self) -> None:
        sys.path.insert(0, str(Path(self.options.binaries).with_name("python")))
        import torch
        import torchrift

        layers = [m for _ in range(24) for m in (torch.nn.Linear(2048, 2048), torch.nn.GELU())]
        model, x = torch.nn.Sequential(*layers), torch.randn(32, 2048)
        started = time.monotonic()
        if self.options.side == "compare":
            assert torchrift.compare(model, x)
        else:
            model(x).sum().backward()
        if self.options.side == "step":
            torch.optim.SGD(model.parameters()).step()
        for backend in ("eager", "aot_eager", "inductor") * (self.options.side == "compiles"):
            model.zero_grad()
            torch.compiler.reset()
            torch.compile(model, backend=backend)(x).sum().backward()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"{self.options.side}: {time.monotonic() - started:.1f} s, {peak} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries")
    parser.add_argument(
        "measure", choices=["campaigns", "conditions", "layers", "compare", "large"]
    )
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--python", default=sys.executable, help="a target with transformers")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--keep", type=Path, help="a folder for the databases and scripts")
    parser.add_argument("--side", help="of `large`, which `compare` runs")
    options = parser.parse_intermixed_args()
    options.binaries = Path(options.binaries).resolve()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, (options.keep or Path(folder)).resolve())
        bench.folder.mkdir(exist_ok=True)
        os.environ.update(OMP_NUM_THREADS="1", PYTHONPATH=str(bench.folder))
        os.environ.update(TORCHINDUCTOR_FX_GRAPH_CACHE="0", TORCHINDUCTOR_AUTOGRAD_CACHE="0")
        getattr(bench, options.measure)()


if __name__ == "__main__":
    main()
