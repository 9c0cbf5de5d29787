import signal
import subprocess
import sys

import pytest

# FX prints the base without its parentheses.
SILENT = """\
import torch
from shapes import LENGTH

traced = torch.fx.symbolic_trace(lambda n: (-2) ** n)
print(traced(torch.full((LENGTH,), 2.0, device="cuda")))
"""


@pytest.mark.long
def test_a_discrepancy_becomes_a_finding_that_others_join(torchrift, tmp_path):
    (tmp_path / "shapes.py").write_text("LENGTH = 3\n")
    (tmp_path / "first.py").write_text(SILENT)
    (tmp_path / "issue.md").write_text(f"It is wrong:\n```\n{SILENT.replace('-2', '-3')}```\n")
    first = torchrift.json("check", "first.py", "--device", "cpu", status=1)
    assert (first["verdict"], first["stage"], first["line"]) == ("discrepancy", "fx", 5)
    second = torchrift.json("check", "issue.md", "--device", "cpu", status=1)
    assert (second["finding"], second["is_new"]) == (first["finding"], False)
    (finding,) = torchrift.json("list")
    assert (finding["family"], finding["count"]) == ("script", 2)

    (tmp_path / "shapes.py").unlink()
    reproducer = torchrift.json("reduce", finding["id"])["reproducer"]
    assert torchrift.run("repro", finding["id"]).stdout == reproducer
    plain = subprocess.run([sys.executable, "-c", reproducer], capture_output=True, check=False)
    assert b"AssertionError" in plain.stderr


def test_standard_input_and_arguments_reach_the_script(torchrift):
    with torchrift.start("check", "-", "--", "--rate", "a b", stdin=subprocess.PIPE) as process:
        out, _ = process.communicate("import sys\nraise ValueError(sys.argv[1:])")
    assert process.returncode == 3
    assert "ValueError: ['--rate', 'a b']" in out


def test_a_command_is_a_predicate(torchrift, tmp_path):
    script = "import os\n\ndef main():\n    print('needle', os.sep)\n    print('hay')\n\nmain()\n"
    (tmp_path / "in.py").write_text(script)
    (tmp_path / "test.sh").write_text("python in.py | grep -q needle")
    result = torchrift.json("reduce", "in.py", "--test", "sh test.sh", "-o", "out.py")
    assert (tmp_path / "out.py").read_text() == 'print("needle")\n'
    assert (result["lines_before"], result["lines_after"]) == (5, 1)
    assert (tmp_path / "in.py").read_text() == script


def test_ctrl_c_leaves_the_best_so_far(torchrift, tmp_path):
    lines = [f"x{i} = x{i - 1} * {i}" for i in range(1, 300)]
    (tmp_path / "in.py").write_text("\n".join(["x0 = 0", *lines, "1 / x299"]))
    with torchrift.start("reduce", "in.py", "--jobs", 1) as process:
        assert any("keeping: ZeroDivisionError" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, "stopped early" in err) == (0, True)
    with pytest.raises(ZeroDivisionError):
        exec(out, {})


def test_a_flaky_fault_gets_its_rate(torchrift, tmp_path):
    # Only without the sandbox can a script count its runs.
    (tmp_path / "in.py").write_text(
        f"log = open({str(tmp_path / 'runs')!r}, 'a')\n"
        "print(file=log, flush=True)\n"
        "assert log.tell() % 2 == 0\n"
    )
    report = torchrift.json("check", "in.py", "--no-sandbox", status=3)
    assert (report["flaky"], report["rate"]) == (True, 0.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check missing.py", "cannot read missing.py"),
        ("check .", "Is a directory"),
        ("check /dev/zero", "limit of 32 MiB"),
        ("check in.py --python /bin/true", "not a working Python"),
        ("reduce in.py -o ./in.py", "never changed"),
        ("reduce in.py -o no/folder.py", "cannot write"),
        ("reduce in.py --test false", "must exit with 0"),
        ("list -- x", "only check, reduce and bisect"),
    ],
)
def test_bad_input_is_named(torchrift, tmp_path, arguments, cause):
    (tmp_path / "in.py").write_text("print(1)\n")
    (line,) = torchrift.run(*arguments.split(), status=2).stderr.splitlines()
    assert cause in line


def test_no_sandbox_must_be_asked_for(torchrift, tmp_path):
    (tmp_path / "in.py").write_text("print(1)\n")
    torchrift.environment["TORCHRIFT_BWRAP"] = "/bin/false"
    assert "--no-sandbox" in torchrift.run("check", "in.py", status=2).stderr
