from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "targets/without_pyro"


def test_a_target_without_pyro_gets_one_line_and_runs_the_other_flows(torchrift):
    torchrift.environment["PYTHONPATH"] = str(TARGET)
    arguments = ["--family", "flow,pyro", "--route", "inverse,elbo", "--cases", 40, "--seed", 1]
    result = torchrift.run("fuzz", *arguments, "--jobs", 1)
    (line,) = [line for line in result.stderr.splitlines() if "pyro" in line]
    assert "the target has no pyro; left out: the family pyro" in line
    assert "Ran 40 programs" in result.stdout
    assert "; 0 invalid" in result.stdout


def test_the_route_onnx_without_its_packages_is_an_error_that_names_them(torchrift):
    error = torchrift.run("fuzz", "--route", "onnx", "--cases", 1, status=2).stderr
    assert "the route onnx needs onnx and onnxscript and onnxruntime in the target" in error


def test_so_is_the_route_triton(torchrift, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['triton'] = None\n")
    torchrift.environment["PYTHONPATH"] = str(tmp_path)
    error = torchrift.run("fuzz", "--route", "triton", "--cases", 1, status=2).stderr
    assert "the route triton needs triton in the target" in error
