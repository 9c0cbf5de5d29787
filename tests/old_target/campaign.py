"""Run by scripts/test_old_target, which installs the targets."""

import json
import os
import sqlite3
from contextlib import closing


def test_a_campaign_on_an_old_pytorch_blames_it_for_nothing_that_it_lacks(torchrift, tmp_path):
    arguments = ["--python", os.environ["OLD_PYTHON"], "--cases", 60, "--seed", 1, "--jobs", 1]
    # Nothing is reduced, since this Inductor takes ten seconds for each program.
    summary = torchrift.json("fuzz", *arguments, "--reduce-share", 0)
    assert summary["torch_version"].startswith("2.5.1")
    assert all(summary["by_route"][route] for route in ["aot", "inductor", "export", "elbo"])
    assert summary["invalid"] <= 4
    with closing(sqlite3.connect(tmp_path / "torchrift.db")) as database:
        cases = database.execute("SELECT symptom, family, detail FROM cases").fetchall()
    assert cases
    for text, family, detail in cases:
        symptom = json.loads(text)
        assert not detail.endswith("_pass'"), "a pass that this PyTorch lacks"
        # Bytecode that Dynamo has rewritten wrongly raises in the program's own frame.
        if family == "python" and detail.endswith(("is not callable", "no attribute 'close'")):
            continue
        # A missing name or argument is raised by the caller, or by a module of settings.
        is_in_the_library = symptom["frame"] and "_config_module" not in symptom["frame"]
        assert symptom["kind"] != "exception" or is_in_the_library, symptom


WRONG_RUNTIME = """import torch.onnx
real = torch.onnx.ONNXProgram.__call__
def call(*arguments):
    return [out + 1 if out.is_floating_point() else out for out in real(*arguments)]
torch.onnx.ONNXProgram.__call__ = call
"""


def test_the_route_onnx_passes_programs_and_shows_a_wrong_runtime(torchrift, tmp_path):
    arguments = ["--python", os.environ["ONNX_PYTHON"], "--route", "onnx", "--family", "module"]
    arguments += ["--cases", 20, "--seed", 2, "--jobs", 1, "--reduce-share", 0, "--no-feedback"]
    sound = torchrift.json("fuzz", *arguments)
    assert sound["by_route"]["onnx"] >= 2 * sound["discrepancies"] + 3
    (tmp_path / "sitecustomize.py").write_text(WRONG_RUNTIME)
    torchrift.environment["PYTHONPATH"] = str(tmp_path)
    faulty = torchrift.json("fuzz", *arguments, "--db", "faulty.db")
    assert faulty["discrepancies"] >= sound["discrepancies"] + 3
