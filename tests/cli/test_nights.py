import json
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest


def status_of(torchrift, finding):
    return torchrift.json("show", finding)["status"]


def test_a_configured_campaign_writes_its_pages(first_night):
    summary = first_night.summary
    assert summary["cases"] == 60
    assert len(summary["new"]) == summary["findings"] >= 2
    suite = ElementTree.parse(first_night.folder / "night.xml").find("testsuite")
    assert int(suite.get("failures")) == len(suite.findall("*/failure")) == summary["findings"]
    assert any("<img src=x" in case.get("name") for case in suite)
    page = (first_night.folder / "night.md").read_text()
    assert page.startswith(f"# torchrift: {summary['findings']} new, 0 regressed, 0 fixed")
    assert "\\<img" in page
    assert " <img" not in page


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'\ntiem = "1m"', "line 2: unknown key 'tiem'"),
        (b'time = "soon"', "line 1: 'soon' is not a duration"),
        (b"jobs = 0", "line 1: --jobs"),
        (b"family = []", "family is empty"),
        (b"time = 1m", "torchrift.toml, line 1"),
        (b'time = "1m"\ncases = 1', "not both"),
        ("jobs = 1".encode("utf-16"), "not UTF-8"),
        (b"jobs = 1\rcases = 1\r", "end in CR alone"),
        (b"```toml\njobs = 1\n```", "line 1: this is a Markdown code fence"),
        ("jobs\u00a0= 1".encode(), "line 1: this line has a no-break space"),
    ],
)
def test_a_bad_configuration_names_its_line(torchrift, content, cause):
    (torchrift.folder / "torchrift.toml").write_bytes(content)
    assert cause in torchrift.run("fuzz", status=2).stderr


def test_flags_override_a_file_whose_paths_start_from_its_folder(night):
    (night.folder / "settings").mkdir()
    (night.folder / "settings/a.toml").write_bytes(
        b'\xef\xbb\xbfdb = "../torchrift.db"\r\ntime = "9h"'
    )
    assert night.json("list", "--config", "settings/a.toml") == night.json("list")
    assert (
        "other.db"
        in night.run("list", "--config", "settings/a.toml", "--db", "other.db", status=2).stderr
    )


def test_a_finding_is_fixed_regresses_and_changes(night):
    assert night.json("retest", night.clone, "--fail-on-new")["fixed"] == [night.clone]

    night.environment["FAULT"] = "value"
    replay = (
        "fuzz",
        "--cases",
        1,
        "--jobs",
        1,
        "--kernel",
        "kernels:clone=clone",
        "--family",
        "tensor",
    )
    summary = night.json(*replay, "--reduce-share", 0, "--fail-on-new", status=1)
    assert summary["regressed"] == [night.clone]
    assert summary["replayed"] == len(night.json("list"))
    assert status_of(night, night.flip) == "open"

    night.environment["FAULT"] = "raise"
    assert night.json("retest", night.clone)["changed"] == [night.clone]
    shown = night.json("show", night.clone)
    assert [row["status"] for row in shown["sightings"]] == ["changed", "regressed", "fixed", "new"]
    assert "OverflowError" in shown["sightings"][0]["detail"]

    del night.environment["PYTHONPATH"]
    assert "kernels" in night.json("retest", night.clone)["not_run"][night.clone]
    assert status_of(night, night.clone) == "changed"


def test_a_suppressed_finding_fails_no_campaign(first_night, torchrift):
    torchrift.environment = first_night.environment
    (torchrift.folder / "known.toml").write_text('[[suppress]]\ntitle = "img"\nreason = "Ours."')
    flags = ("--cases", 4, "--seed", 2, "--jobs", 1, "--family", "tensor", "--reduce-share", 1)
    summary = torchrift.json(
        "fuzz",
        *flags,
        "--kernel",
        "kernels:flip=flip",
        "--fail-on-new",
        "--suppressions",
        "known.toml",
    )
    assert summary["suppressed"] == summary["new"] != []


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('id = "ab"', "needs a reason or a url"),
        ('reason = "x"', "nothing to match"),
        ('reason = "x"\ntitle = "("', "line 3: title is not a regular expression"),
        ('reason = "x"\ntitel = "a"', "unknown key 'titel'"),
    ],
)
def test_a_bad_suppression_is_named(torchrift, entry, cause):
    (torchrift.folder / "known.toml").write_text(f"[[suppress]]\n{entry}\n")
    assert cause in torchrift.run("fuzz", "--suppressions", "known.toml", status=2).stderr


def test_triage_is_recorded_and_undone(night):
    note = "'); DROP TABLE findings; --"
    night.run("triage", night.clone, "reported", "--url", "https://example.com/1", "--note", note)
    night.run("triage", night.clone[:6], "--duplicate-of", night.flip[:6])
    assert (
        "itself" in night.run("triage", night.flip, "--duplicate-of", night.clone, status=2).stderr
    )
    assert "https://" in night.run("triage", night.flip, "--url", "javascript:1", status=2).stderr
    assert f"duplicate of {night.flip}" in night.run("show", night.clone).stdout
    undone = night.json("triage", night.clone, "--undo")
    assert (undone["triage"], undone["note"], undone["duplicate_of"]) == ("reported", note, None)
    assert undone["status"] == "new"
    assert night.json("triage", night.clone, "--undo")["triage"] is None
    assert "no triage to undo" in night.run("triage", night.clone, "--undo", status=2).stderr


def test_a_split_case_becomes_a_finding_until_that_is_undone(night):
    before = night.json("list")
    case = night.json("show", night.flip)["cases"][0]["id"]
    night.run("triage", night.flip, "--split", case)
    night.environment["FAULT"] = "value"
    assert night.json("reduce")["new_findings"] == 1
    assert sum(row["count"] for row in night.json("list")) == sum(row["count"] for row in before)
    night.run("triage", night.flip, "--undo")
    assert [row | {"revision": 0} for row in night.json("list")] == before


def test_a_report_has_the_values_the_stages_and_the_versions(night):
    draft = night.run("report", night.clone).stdout
    assert f"```python\n{night.run('repro', night.clone).stdout}```" in draft
    for part in (
        "| Index | eager |",
        "against float64 is 0 in eager and 1 ",
        '(backend="aot_eager")` | agrees |',
        "PyTorch: 2.",
    ):
        assert part in draft
    assert "\n````pytb\n" in night.run("report", night.flip).stdout


def test_merge_is_idempotent_and_keeps_triage(night):
    night.run("triage", night.clone, "confirmed")
    added = night.json("merge", "torchrift.db", "--db", "all.db")
    assert added["findings"] == len(night.json("list"))
    assert set(night.json("merge", "torchrift.db", "all.db", "--db", "all.db").values()) == {0}
    assert set(night.json("merge", "all.db").values()) == {0}
    assert night.json("show", night.clone, "--db", "all.db") == night.json("show", night.clone)


def test_any_backend_can_be_tested(torchrift):
    flags = ("--cases", 4, "--seed", 1, "--jobs", 1, "--family", "tensor", "--reduce-share", 0)
    summary = torchrift.json("fuzz", *flags, "--backend", "kernels:shifted_backend")
    assert summary["by_route"]["backend:kernels:shifted_backend"] > 0
    assert summary["discrepancies"] > 0


def test_recorded_requests_run_without_torchrift_and_are_judged_here(torchrift):
    flags = ("--count", 8, "--seed", 1, "--family", "tensor", "--route", "copy")
    torchrift.run(
        "generate", *flags, "--backend", "kernels:shifted_backend", "--requests", "-o", "kit"
    )
    replay = [sys.executable, "worker", "--replay", "requests.jsonl", "replies.jsonl"]
    subprocess.run(replay, cwd=torchrift.folder / "kit", env=torchrift.environment, check=True)
    verdicts = torchrift.json("judge", "kit/replies.jsonl", status=1)
    assert verdicts["passed"] >= 4
    assert {row["stage"] for row in verdicts["discrepancies"]} == {
        "backend:kernels:shifted_backend"
    }
    assert "line 1" in torchrift.run("judge", "kit/requests.jsonl", status=2).stderr


def test_cuda_scripts_are_written_without_a_gpu(torchrift):
    torchrift.run(
        "generate", "--count", 150, "--seed", 2, "--device", "cuda", "--requests", "-o", "kit"
    )
    scripts = [path.read_text() for path in (torchrift.folder / "kit").glob("*.py")]
    for script in scripts:
        compile(script, "script", "exec")
        assert 'torch.set_default_device("cuda")' in script
        assert script.count("generator=") == script.count('device="cpu").cuda()')
    assert any("triton.cudagraphs" in script for script in scripts)
    requests = (torchrift.folder / "kit/requests.jsonl").read_text().splitlines()
    assert all("option cuda" in json.loads(line)["program"] for line in requests)


def test_cuda_agrees_on_a_gpu(torchrift):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU, and a PyTorch that is built for it")
    assert torchrift.json("doctor", "--device", "cuda", "--route", "aot,inductor")["ok"]
