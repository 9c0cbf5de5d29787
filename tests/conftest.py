import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Torchrift:
    """The built binary, run in a folder of its own."""

    binary = str(ROOT / "build/bin/torchrift")

    def __init__(self, folder, fault=None):
        self.folder = folder
        self.environment = {**os.environ, "PYTHONPATH": str(ROOT / "tests/targets")}
        if fault:
            self.environment.update(PYTHONPATH=str(ROOT / "tests/targets/faulty"), FAULT=fault)

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        command = [self.binary, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, **streams
        )

    def run(self, *arguments, status=0):
        with self.start(*arguments) as process:
            try:
                out, err = process.communicate(timeout=1800)
            finally:
                process.kill()
        assert process.returncode == status, err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)


@pytest.fixture
def torchrift(tmp_path):
    return Torchrift(tmp_path)


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    return lambda fault: Torchrift(tmp_path_factory.mktemp("campaign"), fault)


@pytest.fixture(scope="session")
def first_night(tmp_path_factory):
    """A campaign on a library whose `clone` gives wrong values and whose `flip` raises."""
    torchrift = Torchrift(tmp_path_factory.mktemp("night"))
    torchrift.environment["FAULT"] = "value"
    (torchrift.folder / "torchrift.toml").write_text(
        'cases = 60\nseed = 3\njobs = 1\nfamily = ["tensor"]\nreduce_share = 1\n'
        'kernel = ["kernels:clone=clone", "kernels:flip=flip"]\n'
        'fail-on-new = true\nmarkdown = "night.md"\njunit = "night.xml"\n'
    )
    torchrift.summary = torchrift.json("fuzz", status=1)
    return torchrift


@pytest.fixture
def night(first_night, torchrift):
    """A copy of that campaign's database, with the ids of its two faults."""
    shutil.copy(first_night.folder / "torchrift.db", torchrift.folder)
    rows = torchrift.json("list")
    torchrift.clone = next(row["id"] for row in rows if row["title"] == "Wrong result for clone")
    torchrift.flip = next(row["id"] for row in rows if "<img" in row["title"])
    return torchrift
