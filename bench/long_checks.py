"""Measures `check` on training scripts: its time for a large model, its memory for many steps."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TRAINING = """import torch
from torch import nn

width, layers, steps = {width}, {layers}, {steps}
model = nn.Sequential(*(m for _ in range(layers) for m in (nn.Linear(width, width), nn.GELU())))
compiled = torch.compile(model)
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
for _ in range(steps):
    optimizer.zero_grad()
    compiled(torch.randn(32, width)).square().mean().backward()
    optimizer.step()
"""
MOST_SLOWDOWN = 4
MOST_GROWTH = 2


def proportional_kib(pid: int) -> int:
    """Of a process and all below it. Pages that forks share count once."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        files = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for file in files for child in file.read_text().split()]
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return own + sum(map(proportional_kib, children))


def measure(command: list[str], samples_memory: bool = False) -> tuple[float, int, str]:
    """Seconds, the most MiB, and the output."""
    started, most = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
            while samples_memory and process.poll() is None:
                most = max(most, proportional_kib(process.pid))
                time.sleep(0.05)
        output.seek(0)
        return time.monotonic() - started, most >> 10, output.read()


def check(binary: str, script: Path, samples_memory: bool = False) -> tuple[float, int]:
    command = [f"{binary}/torchrift", "check", str(script), "--no-store", "--json"]
    seconds, mib, output = measure(command, samples_memory)
    report = json.loads(output)
    print(f"  {report['verdict']}: {report['detail']}; not compared: {report['not_compared']}")
    return seconds, mib


def main(binary: str) -> int:
    # As `check` runs a script: on one core, with its kernels cached and its graphs not.
    os.environ.update(OMP_NUM_THREADS="1", TORCHINDUCTOR_COMPILE_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "training.py")
        script.write_text(TRAINING.format(width=2048, layers=24, steps=10))
        uncached = ["env", "TORCHINDUCTOR_FX_GRAPH_CACHE=0", "TORCHINDUCTOR_AUTOGRAD_CACHE=0"]
        plain = min(measure([*uncached, sys.executable, str(script)])[0] for _ in range(2))
        checked = min(check(binary, script)[0] for _ in range(2))
        print(f"101 million parameters, ten steps: {plain:.0f} s plain, {checked:.0f} s checked")

        memory = {}
        for steps in (100, 1000):
            script.write_text(TRAINING.format(width=256, layers=4, steps=steps))
            seconds, memory[steps] = check(binary, script, samples_memory=True)
            print(f"{steps} steps: {memory[steps]} MiB, {seconds:.0f} s")
    return int(checked > MOST_SLOWDOWN * plain or memory[1000] > MOST_GROWTH * memory[100])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
