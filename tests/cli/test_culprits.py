import json
import os
import sqlite3
import sys
from pathlib import Path

import pytest
import torch

TARGETS = Path(__file__).resolve().parents[1] / "targets"
SCRIPT = """import torch
def f(x):
    return torch.nn.functional.hardswish(x.sinh() + 1).atan() * 2
torch.compile(f)(torch.arange(3.0))
"""


@pytest.mark.parametrize(
    ("fault", "culprit"),
    [
        ("lowering", "lowering of aten.sinh"),
        ("decomposition", "decomposition of aten.hardswish"),
        ("pass", "the pass remove_noop_ops"),
    ],
)
def test_check_names_the_part_of_inductor_and_its_line(torchrift, tmp_path, fault, culprit):
    torchrift.environment.update(PYTHONPATH=str(TARGETS / "spoiled_compiler"), FAULT=fault)
    (tmp_path / "bug.py").write_text(SCRIPT)
    report = torchrift.json("check", "bug.py", "--no-store", status=1)
    assert report["culprit"] == culprit
    file, _, line = report["culprit_place"].rpartition(":")
    assert f"def wrong_{fault}" in Path(file).read_text().splitlines()[int(line) - 1]
    if fault != "decomposition":
        (tmp_path / "bug.py").write_text(f"import torch\n{report['workaround']}\n{SCRIPT}")
        assert torchrift.json("check", "bug.py")["verdict"] == "agree"


def python_with(folder, name, **variables):
    """An interpreter of its own, as far as its environment goes."""
    path = folder / name / "bin/python"
    path.parent.mkdir(parents=True)
    exports = "".join(f"export {key}='{value}'\n" for key, value in variables.items())
    path.write_text(f'#!/bin/sh\n{exports}exec {sys.executable} "$@"\n')
    path.chmod(0o755)
    return path


def test_a_finding_is_bisected_over_interpreters_and_keeps_the_result(night):
    targets = []
    for version, fault in [("2.1.0", ""), ("2.2.0", "value"), ("2.3.0", "raise"), ("2.10.0", "")]:
        site = night.folder / f"site{version}"
        site.mkdir()
        (site / "sitecustomize.py").write_text(f"import torch\ntorch.__version__ = '{version}'\n")
        path = f"{site}:{TARGETS}"
        targets.append(python_with(night.folder, version, FAULT=fault, PYTHONPATH=path))
    result = night.json("bisect", night.clone, "--targets", ",".join(map(str, targets)))
    assert [result[key] for key in ("last_good", "first_bad", "fixed_in")] == [
        "2.1.0",
        "2.2.0",
        "2.10.0",
    ]
    assert result["versions"][2]["result"] == "not tried"
    assert (
        "It came with 2.2.0; 2.1.0 passes. 2.10.0 fixed it."
        in night.run("show", night.clone).stdout
    )
    retested = night.json("retest", night.clone, "--python", targets[0])
    assert (retested["fixed"], retested["still_failing"]) == ([], 0)
    assert night.json("show", night.clone)["status"] == "open"


def test_a_release_that_cannot_be_installed_leaves_nothing(torchrift, tmp_path):
    manager = tmp_path / "bin/micromamba"
    manager.parent.mkdir()
    manager.write_text('#!/bin/sh\nmkdir -p "$4/lib"\necho "Download error (6)"\nexit 1\n')
    manager.chmod(0o755)
    torchrift.environment["PATH"] = f"{manager.parent}:{os.environ['PATH']}"
    torchrift.environment["XDG_CACHE_HOME"] = str(tmp_path)
    error = torchrift.run("doctor", "--torch", "2.8.0", status=2).stderr
    assert error.endswith("installing PyTorch 2.8.0 has failed: conda-forge cannot be reached\n")
    assert torchrift.json("targets") == [] and not list(tmp_path.glob("torchrift/targets/2*"))
    assert "no version of PyTorch 2" in torchrift.run("list", "--torch", "../x", status=2).stderr
    assert "not installed" in torchrift.run("targets", "--remove", "2.8.0", status=2).stderr


def test_every_program_has_an_operator_of_the_focus(torchrift):
    flags = ["--route", "dynamo", "--cases", 12, "--seed", 1, "--jobs", 1, "--reduce-share", 0]
    torchrift.json("fuzz", "--focus", "torch.atan2,aten.cummax.default", *flags)
    programs = sqlite3.connect(torchrift.folder / "torchrift.db").execute(
        "SELECT program FROM corpus"
    )
    found = [("atan2" in text, "cummax" in text) for (text,) in programs]
    assert len(found) > 5 and all(map(any, found)) and all(map(any, zip(*found)))
    assert "unknown operator 'nope'" in torchrift.run("fuzz", "--focus", "nope", status=2).stderr


def changed_copy(folder, file, old, new):
    """Links to all of PyTorch but one file."""
    source, copy = Path(torch.__file__).parent, folder / "torch"
    for part in Path(file).parts:
        copy.mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name not in (part, "__pycache__"):
                (copy / entry.name).symlink_to(entry)
        source, copy = source / part, copy / part
    assert source.read_text().count(old) == 1
    copy.write_text(source.read_text().replace(old, new))


@pytest.mark.long
def test_only_what_a_change_breaks_is_new(torchrift, tmp_path):
    old = "        method = self.tp_methods.get(name)\n"
    new = f'        if name == "lgamma":  # aten.lgamma\n            return self\n{old}'
    changed_copy(tmp_path / "site", "_dynamo/variables/tensor.py", old, new)
    changed = python_with(tmp_path, "pr", PYTHONPATH=tmp_path / "site")
    flags = ["--route", "dynamo", "--family", "tensor", "--seed", 1, "--jobs", 1, "--cases", 25]
    flags += ["--reduce-share", 1, "--base", sys.executable]
    summary = torchrift.json("fuzz", "--python", changed, *flags)
    assert summary["changed_lines"] == summary["changed_lines_reached"] == 2
    assert {tuple(row["operators"]) for row in torchrift.json("list")} == {("lgamma",)}
    assert "is the target itself" in torchrift.run("fuzz", *flags, status=2).stderr


@pytest.mark.long
def test_a_draft_keeps_tabs_and_has_the_environment_and_a_trace(torchrift, tmp_path):
    torchrift.environment.update(PYTHONPATH=str(TARGETS / "faulty"), FAULT="value")
    script = 'import torch\ntorch.compile(lambda x: x.clone(), backend="aot_eager")(torch.ones(2))'
    (tmp_path / "bug.py").write_text(script)
    finding = torchrift.json("check", "bug.py", status=1)["finding"]
    with sqlite3.connect(tmp_path / "torchrift.db") as database:
        database.execute("UPDATE findings SET reproducer = reproducer || 'if 1:\n\tpass\n'")
    draft = torchrift.run("report", finding, "--trace", "trace.log").stdout
    for part in (
        "\n\tpass\n",
        "Is debug build:",
        "module: correctness (silent)",
        "/issues?q=is%3A",
    ):
        assert part in draft
    records = [line for line in (tmp_path / "trace.log").read_text().splitlines() if "] {" in line]
    assert any("dynamo_start" in json.loads(line.partition("] ")[2]) for line in records)
