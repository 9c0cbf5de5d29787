import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

CHEAP = ("--route", "aot", "--jobs", 1)


def run_script(script, folder, environment):
    (folder / "repro.py").write_text(script)
    command = [sys.executable, "repro.py"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def read_until(stream, text):
    assert any(text in line for line in stream)


@pytest.fixture(scope="module")
def campaign(with_fault):
    """A campaign against a target in which `clone` adds one."""
    torchrift = with_fault("value")
    arguments = ("--cases", 150, "--seed", 1, "--family", "alias", "--reduce-share", 1)
    summary = torchrift.json("fuzz", *arguments, *CHEAP, "--fail-on-new", status=1)
    return torchrift, summary


def wrong_clone(torchrift):
    (finding,) = [row for row in torchrift.json("list") if row["title"] == "Wrong result for clone"]
    return finding


def test_a_fault_becomes_one_small_finding(campaign):
    torchrift, summary = campaign
    assert summary["cases"] == 150
    assert 120 < summary["by_route"]["aot"] <= 150
    assert summary["compiled"] == summary["by_route"]["aot"]
    assert summary["judged"] == summary["compiled"] + summary["by_route"].get("eager", 0)
    assert (summary["invalid"], summary["pending"], summary["disputed"]) == (0, 0, 0)
    assert summary["findings"] == len(torchrift.json("list"))
    finding = wrong_clone(torchrift)
    assert (finding["stage"], finding["family"], finding["status"]) == ("aot", "alias", "new")
    assert finding["count"] > 1
    script = torchrift.run("repro", finding["id"][:6]).stdout
    assert "return x.clone()" in script
    assert len(script.splitlines()) <= 10
    assert "return x.clone()" in torchrift.run("show", finding["id"]).stdout
    assert torchrift.json("show", finding["id"])["reproducer"] == script


def test_a_reproducer_fails_until_the_fault_is_gone(campaign):
    torchrift, _ = campaign
    script = torchrift.run("repro", wrong_clone(torchrift)["id"]).stdout
    assert b"AssertionError" in run_script(script, torchrift.folder, torchrift.environment).stderr
    assert run_script(script, torchrift.folder, os.environ).returncode == 0


def test_reduce_writes_a_finding_and_says_when_it_is_gone(campaign, torchrift):
    faulty, _ = campaign
    finding = wrong_clone(faulty)["id"]
    result = faulty.json("reduce", finding, "-o", "small.py")
    assert result["lines_after"] <= result["lines_before"]
    assert (faulty.folder / "small.py").read_text() == faulty.run("repro", finding).stdout
    healthy = torchrift.run("reduce", finding, "--db", faulty.folder / "torchrift.db", status=2)
    assert "does not repeat" in healthy.stderr


@pytest.mark.long
def test_crashes_do_not_end_a_campaign_and_reduce_finishes_them(with_fault):
    torchrift = with_fault("crash")
    summary = torchrift.json("fuzz", "--cases", 15, "--seed", 2, "--reduce-share", 0, *CHEAP)
    assert summary["cases"] == 15
    assert summary["pending"] > 0
    assert torchrift.json("list") == []
    assert torchrift.json("reduce")["pending"] == 0
    assert any(row["title"].startswith("Crash (SIGSEGV)") for row in torchrift.json("list"))


@pytest.mark.long
def test_a_seed_repeats_and_the_next_campaign_starts_from_the_corpus(torchrift):
    def fuzz(database, seed, cases):
        arguments = ("--cases", cases, "--seed", seed, "--db", database, "--reduce-share", 0)
        return torchrift.json("fuzz", *arguments, *CHEAP)

    first, second = fuzz("a.db", 3, 30), fuzz("b.db", 3, 30)
    assert first["programs_digest"] == second["programs_digest"]
    assert first["corpus"] > 10
    later = fuzz("a.db", 4, 3)
    assert later["cases"] == 3
    assert later["corpus"] >= first["corpus"]
    assert later["features"] >= first["features"]


def test_copies_do_not_count_as_compiled_and_no_feedback_keeps_no_corpus(torchrift):
    arguments = ("--cases", 10, "--seed", 1, "--jobs", 1, "--reduce-share", 0, "--no-feedback")
    summary = torchrift.json("fuzz", *arguments, "--family", "module", "--route", "copy")
    assert summary["judged"] > 0
    assert (summary["compiled"], summary["corpus"]) == (0, 0)


def test_a_killed_job_is_restarted_and_an_interrupt_gives_the_summary(torchrift):
    with torchrift.start("fuzz", "--time", "10m", "--json", *CHEAP) as process:
        read_until(process.stderr, "fuzzing PyTorch")
        os.kill(children_of(process.pid)[0], signal.SIGKILL)
        read_until(process.stderr, "a job died and is restarted: SIGKILL")
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.stdout.read())
    assert (process.returncode, summary["restarts"], summary["interrupted"]) == (0, 1, True)


def test_a_terminal_gets_a_live_line_and_the_summary_says_what_is_next(torchrift):
    ours, theirs = pty.openpty()
    with torchrift.start("fuzz", "--cases", 3, "--db", "my db", *CHEAP, stderr=theirs) as process:
        out = process.stdout.read()
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"\r\x1b[K0:00  starting PyTorch" in shown
    assert "torchrift fuzz --db 'my db'" in out
