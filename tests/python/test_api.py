import copy
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torchrift as api

PACKAGE = Path(api.__file__).parent


def wrong_when_compiled(x):
    return x + 1 if torch.compiler.is_compiling() else x + 0


def test_a_training_model_agrees_and_is_left_unchanged():
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4), torch.nn.Dropout())
    x = torch.linspace(-1, 2, 15).view(5, 3).square().requires_grad_()
    before, rng = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    routes = ["dynamo", "aot", "inference", "export", "fx", "jit", "copy"]
    result = api.compare(model, x, routes=routes)
    assert {name: r.verdict for name, r in result.routes.items()} == dict.fromkeys(routes, "agree")
    torch.testing.assert_close(model.state_dict(), before)
    assert x.grad is None and model[0].weight.grad is None
    assert torch.equal(torch.get_rng_state(), rng)


def test_a_difference_is_explained():
    result = api.compare(wrong_when_compiled, torch.zeros(2), routes=["aot", "copy", "dynamo"])
    assert (bool(result), result.stage, result.routes["aot"].kind) == (False, "dynamo", "value")
    with pytest.raises(AssertionError, match="0 in eager and 1 compiled"):
        api.assert_consistent(wrong_when_compiled, torch.zeros(2), routes=["dynamo"])


def test_a_write_and_a_gradient_are_compared():
    def writes(x):
        x.add_(2 if torch.compiler.is_compiling() else 1)

    def detaches(x):
        return x + (x.detach() if torch.compiler.is_compiling() else x)

    x = torch.ones(2)
    assert api.compare(writes, x, routes="dynamo").routes["dynamo"].kind == "mutation"
    assert x.tolist() == [1, 1]
    computed = torch.ones(2, requires_grad=True) * 2
    assert api.compare(detaches, computed, routes="dynamo").routes["dynamo"].kind == "gradient"


def test_what_cannot_be_judged_is_a_skip():
    def rounds_otherwise(x):
        return ((x + 1e7) - 1e7) if torch.compiler.is_compiling() else ((x + 2e7) - 2e7)

    calls = []
    x = torch.linspace(0.1, 9.3, 30)
    for function, route, reason in [
        (rounds_otherwise, "dynamo", "float64"),
        (lambda x: (calls.append(1), x + len(calls))[1], "dynamo", "two eager runs"),
        (lambda x: x if x.sum() > 0 else -x, "fx", "FX cannot trace"),
    ]:
        result = api.compare(function, x, routes=[route]).routes[route]
        assert (result.verdict, reason in result.detail) == ("skip", True), result
    with pytest.raises(api.Error, match="unknown route 'gpu'"):
        api.compare(abs, x, routes=["gpu"])


def test_a_comparison_in_which_no_route_ran_is_not_true():
    model, x = torch.nn.LSTM(3, 2), torch.ones(2, 1, 3)
    result = api.compare(model, x, routes="aot")
    assert (bool(result), result.stage, result.routes["aot"].ran) == (False, None, False)
    with pytest.raises(AssertionError, match="no route ran"):
        api.assert_consistent(model, x, routes="aot")


def test_an_internal_assert_of_export_is_no_skip(monkeypatch):
    def export(*args, **kwargs):
        raise AssertionError("a node has lost its metadata")

    monkeypatch.setattr(torch.export, "export", export)
    with pytest.raises(AssertionError, match="export differs from eager"):
        api.assert_consistent(torch.nn.Tanh(), torch.ones(2), routes="export")


def test_the_module_needs_no_torch():
    code = "import torchrift; print('libtorch' in open('/proc/self/maps').read())"
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE.parent)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"False\n"


def test_commands_return_their_json_and_raise_their_errors(tmp_path):
    assert len(api.generate(3, tmp_path / "scripts", family=["alias", "fx"], seed=1)["files"]) == 3
    (tmp_path / "in.py").write_text("import sys\nunused = 1\nraise KeyError(sys.argv[1])\n")
    assert "KeyError: '-x'" in api.check(tmp_path / "in.py", ["-x"])["detail"]
    with pytest.raises(api.Error, match="unknown family 'nope'"):
        api.fuzz(family="nope")
    with pytest.raises(api.Error, match="there is no database"):
        api.findings(tmp_path / "none.db")


def test_ctrl_c_ends_a_campaign_cleanly(tmp_path, monkeypatch):
    class Interrupting:
        def write(self, line):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(sys, "stderr", Interrupting())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        api.fuzz(time="1h", family="alias", route="copy", jobs=1, db=tmp_path / "a.db")
    assert (tmp_path / "a.db").exists()
    assert not (tmp_path / "a.db-wal").exists()


def test_findings_are_read_and_run_as_regression_tests(night):
    database = night.folder / "torchrift.db"
    assert [row.id for row in api.findings(database)] == [row["id"] for row in night.json("list")]
    assert (
        api.finding(night.clone[:6], database).reproducer == night.run("repro", night.clone).stdout
    )
    draft, _, versions = api.report(night.clone, database).partition("### Versions")
    assert versions and night.run("report", night.clone).stdout.startswith(draft)

    night.run("retest", night.clone)
    path = f"{PACKAGE.parent}:{night.environment['PYTHONPATH']}"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "torchrift.pytest_plugin",
        "--torchrift-db",
        "torchrift.db",
    ]
    run = subprocess.run(
        [*command, "-k", f"{night.clone} or {night.flip}"],
        cwd=night.folder,
        env={**night.environment, "PYTHONPATH": path, "FAULT": "value"},
        capture_output=True,
        text=True,
        check=False,
    )
    summary = run.stdout.splitlines()[-1]
    assert "1 failed" in summary and "1 xfailed" in summary, run.stdout
