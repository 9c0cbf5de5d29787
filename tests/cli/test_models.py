import json
import subprocess
import sys

import pytest

MODEL = """import torch
from torch import nn

class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(11, 4)
        self.layers = nn.Sequential(nn.Linear(4, 4), nn.Dropout(), nn.SiLU(), nn.Linear(4, 3))

    def forward(self, ids, mask=None, scale=1):
        return {"logits": self.layers(self.embed(ids)) * mask[..., None] * scale}

def build():
    return Tagger(), (torch.randint(11, (2, 8)),), {"mask": torch.ones(2, 8), "scale": 2}
"""


def run_plainly(torchrift, script):
    command = [sys.executable, script]
    return subprocess.run(
        command, cwd=torchrift.folder, env=torchrift.environment, capture_output=True, text=True
    )


@pytest.mark.long
def test_a_users_model_is_varied_until_a_fault_of_one_length_shows(torchrift, tmp_path):
    (tmp_path / "my-model.py").write_text(MODEL)
    backend = "model_faults:at_one_length_in_eight"
    flags = ["--model", "my-model.py:build", "--backend", backend, "--seed", 1, "--jobs", 1]
    summary = torchrift.json("fuzz", *flags, "--cases", 24, "--reduce-share", 1)
    assert summary["by_family"] == {"model": 24}
    held = summary["held"]
    assert {"training", "eval", "a backward pass"} <= held["use"].keys()
    assert len(held["size of ids in dim 1"]) > 5
    assert not any(int(size) % 8 == 5 for size in held["size of ids in dim 1"])
    assert not any("rejects" in reason for reason in summary["skips"]), "ids and mask move together"
    (finding,) = torchrift.json("list")
    assert (finding["module"], finding["module_type"]) == ("layers.2", "SiLU")
    assert finding["module_place"].startswith("my-model.py:11: return")
    (tmp_path / "repro.py").write_text(torchrift.run("repro", finding["id"]).stdout)
    assert "AssertionError" in run_plainly(torchrift, "repro.py").stderr
    assert (tmp_path / "my-model.py").read_text() == MODEL


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "build() raises ZeroDivisionError: division by zero (line 3"),
        ("return torch.nn.ReLU()", "must return (module, args) or (module, args, kwargs)"),
        ("return torch.nn.Linear(2, 2), (torch.ones(3),)", "fails in eager: RuntimeError"),
        ("return torch.nn.ReLU(), (torch.tensor(time.time_ns()),)", "not repeatable: out"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_with_the_cause(torchrift, tmp_path, body, cause):
    (tmp_path / "net.py").write_text(f"import time, torch\ndef build():\n    {body}\n")
    flags = ["--model", "net.py:build", "--route", "aot", "--cases", 1, "--jobs", 1]
    assert cause in torchrift.run("fuzz", *flags, status=2).stderr


def test_a_wrong_spelling_of_the_model_is_refused_at_once(torchrift):
    assert "FILE.py:function" in torchrift.run("fuzz", "--model", "net", status=2).stderr
    assert "does not exist" in torchrift.run("fuzz", "--model", "net.py:f", status=2).stderr


def script_with(layers, backend, call="compiled(torch.randn(30, 10))"):
    return f"""import torch
from torch import nn
import model_faults
torch.manual_seed(0)
class Chaos(nn.Module):
    def forward(self, x):
        return (x * 9).sin()
model = nn.Sequential({layers})
compiled = torch.compile(model, backend=model_faults.{backend})
{call}
"""


def test_check_names_two_layers_that_go_wrong_only_when_fused(torchrift, tmp_path):
    layers = "nn.Linear(10, 4), nn.ReLU(), nn.Tanh(), nn.SiLU(), nn.Linear(4, 4)"
    (tmp_path / "bug.py").write_text(script_with(layers, "after_tanh"))
    assert torchrift.json("check", "bug.py", "--no-store", status=1)["module"] == "2 + 3"


def test_a_fault_in_an_early_layer_does_not_drown_in_rounding(torchrift, tmp_path):
    layers = "nn.Linear(10, 4), nn.SiLU(), *[Chaos() for _ in range(24)]"
    (tmp_path / "bug.py").write_text(script_with(layers, "slightly"))
    report = torchrift.json("check", "bug.py", "--no-store", status=1)
    assert (report["module"], report["kind"]) == ("1", "value")


def test_reduce_leaves_the_model_and_says_when_it_keeps_its_values(torchrift, tmp_path):
    call = "x = torch.randn(30, 10)\nx[7, 3] = 0.625\ncompiled(x)"
    layers = "nn.Identity(), nn.SiLU(), nn.Linear(10, 4)"
    (tmp_path / "bug.py").write_text(script_with(layers, "at_one_value", call))
    result = torchrift.json("reduce", "bug.py", "-o", "small.py", "--jobs", 1, "--time", "10s")
    script = (tmp_path / "small.py").read_text()
    assert result["recorded_values"] and "may be weights" in script.splitlines()[0]
    (data,) = result["data_files"]
    assert f"torch.load({json.dumps(data)})" in script.replace("'", '"')
    assert "Sequential" not in script and result["lines_after"] <= 20
    assert "AssertionError" in run_plainly(torchrift, "small.py").stderr


DOUBLING = """import torch
import torch.distributions as td

class Doubling(td.Transform):
    domain = codomain = td.constraints.real
    def _call(self, x):
        return 2 * x
    def _inverse(self, y):
        return y / 2
    def log_abs_det_jacobian(self, x, y):
        return torch.full_like(x, {})

flow = td.TransformedDistribution(td.Normal(0.0, 1.0), [td.ExpTransform(), Doubling()])
print(flow.log_prob(torch.tensor([0.5, 3.0])))
"""


def test_check_holds_a_scripts_own_transform_to_the_laws(torchrift, tmp_path):
    (tmp_path / "flow.py").write_text(DOUBLING.format(0.0))
    report = torchrift.json("check", "flow.py", status=3)
    assert (report["law"], report["module_type"], report["line"]) == ("jacobian", "Doubling", 13)
    (tmp_path / "flow.py").write_text(DOUBLING.format(0.69314718))
    assert torchrift.json("check", "flow.py")["verdict"] == "agree"


def test_a_law_that_a_library_breaks_is_a_finding_whose_reproducer_fails(torchrift, tmp_path):
    (tmp_path / "flow.py").write_text(
        "import torch\nimport torch.distributions as td\n"
        "td.ExpTransform.log_abs_det_jacobian = lambda self, x, y: y\n"
        "t = td.ExpTransform()\nt(torch.tensor([0.5, 3.0]))\n"
    )
    report = torchrift.json("check", "flow.py", status=1)
    (tmp_path / "repro.py").write_text(torchrift.run("repro", report["finding"]).stdout)
    assert "AssertionError" in run_plainly(torchrift, "repro.py").stderr
