from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "targets/older"


def test_what_a_target_lacks_is_not_tried(torchrift):
    torchrift.environment["PYTHONPATH"] = str(TARGET)
    arguments = ["--family", "module", "--route", "export,aoti", "--cases", 20, "--seed", 1]
    result = torchrift.run("fuzz", *arguments, "--jobs", 1, "--reduce-share", 0, "--json")
    assert "has no torch._inductor.aoti_compile_and_package" in result.stderr
    assert "the target has no torch.export.Dim.AUTO" in result.stdout
