"""What must stay true on one database, night after night."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SMALL = ["--family", "tensor", "--jobs", 1, "--no-replay"]
SUB = [*SMALL, "--kernel", "kernels:sub=sub", "--reduce-share", 1, "--fail-on-new"]
SIGMOID = """family tensor
inputs { v0: float32[4] = arange() }
function { v1: float32[4] = neg(v0) v2: float32[4] = sigmoid(v1) return(v2) }
scenario { call() }"""


def sql(torchrift, statement, *values):
    with closing(sqlite3.connect(torchrift.folder / "torchrift.db")) as database, database:
        return database.execute(statement, values).fetchall()


def another_target(torchrift, name):
    """The same interpreter, by another path."""
    (torchrift.folder / name).symlink_to(Path(sys.executable).parents[1])
    return ["--python", torchrift.folder / name / "bin/python"]


def night(torchrift, fault, seed, *more, status, known="", cases=120):
    torchrift.environment["FAULT"] = fault
    suppressions = torchrift.folder / "known.toml"
    suppressions.write_text(known + '[[suppress]]\nstage = "^eager$"\nreason = "real crashes"\n')
    flags = ["--cases", cases, "--seed", seed, "--suppressions", suppressions]
    summary = torchrift.json("fuzz", *SUB, *flags, *more, status=status)
    return {"new": [found for found in summary["new"] if found not in summary["suppressed"]]}


@pytest.mark.long
def test_a_known_bug_does_not_hide_the_next_in_its_operator(torchrift):
    (first,) = night(torchrift, "torch.float32", 1, status=1)["new"]
    extent = torchrift.json("show", first)["extent"]
    assert "sub dtype=float32" in extent["fails"] and "sub dtype=int64" in extent["passes"]
    assert "Fails for   sub dtype=float32; sub form=" in torchrift.run("show", first).stdout
    torchrift.run("triage", first, "wont-fix")
    assert night(torchrift, "torch.float32", 2, status=0)["new"] == []

    known = '[[suppress]]\ntitle = "^Wrong result for sub"\nreason = "known"\n'
    both = night(torchrift, "torch.float32 torch.int64", 3, status=1, known=known, cases=400)
    (second,) = both["new"]
    assert "int64" in torchrift.json("show", second)["title"]
    assert "int64" not in torchrift.run("repro", first).stdout

    # Found alone, it is still a finding of its own once it is merged.
    night(torchrift, "torch.int64", 3, "--db", "alone.db", status=1)
    for _ in range(2):
        torchrift.run("merge", "alone.db")
        rows = torchrift.json("list")
        assert {row["id"] for row in rows if row["stage"] != "eager"} == {first, second}


@pytest.mark.long
def test_a_new_target_runs_a_part_of_the_corpus_and_the_next_goes_on(torchrift):
    arguments = ["fuzz", *SMALL, "--route", "copy", "--cases", 100]
    torchrift.run(*arguments, "--seed", 1)
    order = "SELECT hash FROM corpus GROUP BY hash ORDER BY max(id)"
    waiting = sql(torchrift, order)
    for seed, name in enumerate(["monday", "tuesday"], 2):
        summary = torchrift.json(*arguments, "--seed", seed, *another_target(torchrift, name))
        assert 10 <= summary["from_corpus"] <= 20
        assert sql(torchrift, order)[0] in waiting[summary["from_corpus"] :][:2]
        waiting = sql(torchrift, order)


def test_a_pending_case_becomes_the_news_of_the_next_target(torchrift):
    torchrift.environment["FAULT"] = "torch.float32"
    arguments = ["fuzz", *SMALL, "--kernel", "kernels:sub=sub", "--fail-on-new", "--seed", 1]
    assert torchrift.json(*arguments, "--cases", 15, "--reduce-share", 0)["pending"] > 0
    target = another_target(torchrift, "tuesday")
    later = torchrift.json(*arguments, "--cases", 1, "--reduce-share", 1, *target, status=1)
    assert len(later["new"]) == 1


def with_sigmoid_in_the_corpus(torchrift, fault):
    arguments = ["fuzz", *SMALL, "--route", "copy", "--seed", 2, "--reduce-share", 1]
    torchrift.run(*arguments, "--cases", 1)
    sql(torchrift, "DELETE FROM corpus")
    for number in range(6):
        program = SIGMOID.replace("[4]", f"[{number + 4}]")
        sql(torchrift, "INSERT INTO corpus VALUES (NULL, 1, ?, 'tensor', ?, '[]')", number, program)
    torchrift.environment.update(PYTHONPATH=str(ROOT / "tests/targets/broken_eager"), FAULT=fault)
    return [*arguments, "--cases", 50, "--fail-on-new"]


@pytest.mark.parametrize(("fault", "kind"), [("crash", "crash"), ("assert", "exception")])
def test_a_crash_of_eager_is_a_finding(torchrift, fault, kind):
    summary = torchrift.json(*with_sigmoid_in_the_corpus(torchrift, fault), status=1)
    (finding,) = torchrift.json("list")
    assert (finding["stage"], finding["kind"], summary["invalid"]) == ("eager", kind, 0)
    script = torchrift.run("repro", finding["id"]).stdout
    assert "sigmoid" in script and "neg" not in script and "works" not in script


@pytest.mark.long
def test_what_kills_the_built_in_executor_first_is_a_finding_too(torchrift):
    arguments = ["fuzz", *SMALL, "--route", "copy", "--seed", 3, "--reduce-share", 1]
    torchrift.run(*arguments, "--cases", 1)
    # A real crash of LibTorch, which a job meets when it mutates this program.
    program = """family tensor
    inputs { v0: float16[2, 1] = arange() v1: int64[2] = arange() }
    function { v2: float16[2, 1] = index_reduce(v0, 0, v1, v0, "prod") return(v2) }
    scenario { call() }"""
    sql(torchrift, "UPDATE corpus SET program = ?", program)
    summary = torchrift.json(*arguments, "--cases", 60)
    (finding,) = torchrift.json("list")
    assert (finding["stage"], summary["restarts"]) == ("eager", 1)
    # It is a wild access, which now and then ends in an abort.
    assert re.match(r"Crash \(SIG(SEGV|ABRT)\) for index_reduce", finding["title"])


def test_a_surge_of_invalid_programs_is_said(torchrift):
    said = torchrift.run(*with_sigmoid_in_the_corpus(torchrift, "refusal")).stdout
    assert "Eager rejected" in said and "RuntimeError: not implemented here" in said


def test_unreadable_rows_are_counted_and_kept(torchrift):
    arguments = ["fuzz", *SMALL, "--route", "copy", "--cases", 3, "--seed", 1]
    torchrift.run(*arguments)
    sql(torchrift, "UPDATE corpus SET program = 'version 2 ' || program WHERE id = 1")
    symptom = '{"kind": "value", "stage": "aot", "type": "", "frame": "", "message": ""}'
    columns = "campaign_id, state, family, symptom, detail, original, reduced"
    for stored, text in [(symptom, "family tensor {"), ("{", SIGMOID)]:
        row = f"INSERT INTO cases ({columns}) VALUES (1, 'pending', 'tensor', ?, '', '', ?)"
        sql(torchrift, row, stored, text)
    assert "case 1 cannot be read" in torchrift.run("reduce").stderr
    assert torchrift.json(*arguments)["unreadable"] == 3
    assert sql(torchrift, "SELECT state FROM cases") == [("unreadable",)] * 2
    assert sql(torchrift, "SELECT count(*) FROM corpus WHERE program LIKE 'version%'") == [(1,)]


def test_the_programs_of_version_1_still_run(torchrift):
    with closing(sqlite3.connect(torchrift.folder / "torchrift.db")) as database:
        database.executescript((ROOT / "tests/corpus/version1.sql").read_text())
    stored = sql(torchrift, "SELECT count(DISTINCT hash) FROM corpus")[0][0]
    summary = torchrift.json(
        *["fuzz", "--route", "copy,inverse,elbo", "--no-replay", "--jobs", 1, "--seed", 1],
        *["--cases", 12 * stored, "--reduce-share", 0],
    )
    assert (summary["from_corpus"], summary["unreadable"], summary["invalid"]) == (stored, 0, 0)


def test_a_broken_compiler_stops_the_work_with_its_cause(torchrift):
    torchrift.environment.update(CXX="/bin/false", XDG_CACHE_HOME=str(torchrift.folder / "cache"))
    said = torchrift.run("fuzz", *SMALL, "--route", "inductor", "--cases", 5, status=2).stderr
    assert "the route inductor cannot run even x + 1" in said and "compiler" in said
    (torchrift.folder / "a.py").write_text("import torch\ntorch.compile(torch.sin)(torch.ones(1))")
    assert "compiler" in torchrift.run("check", "a.py", status=2).stderr


def test_a_route_that_breaks_in_the_night_is_no_finding(torchrift):
    (torchrift.folder / "sitecustomize.py").write_text(
        "import copy, os\n"
        "real = copy.deepcopy\n"
        "def deepcopy(value, *memo):\n"
        "    if type(value).__name__ == 'Model':\n"
        "        with open('copies', 'a') as log:\n"
        "            if log.write('.') and log.tell() > 12:\n"
        "                raise OSError('the mount is gone')\n"
        "    return real(value, *memo)\n"
        "copy.deepcopy = deepcopy\n"
    )
    torchrift.environment["PYTHONPATH"] = str(torchrift.folder)
    arguments = ["fuzz", *SMALL, "--route", "copy", "--cases", 200, "--reduce-share", 1]
    assert "the mount is gone" in torchrift.run(*arguments, "--seed", 1, status=2).stderr
    assert torchrift.json("list") == []
    assert sql(torchrift, "SELECT summary ->> 'cases' > 5 FROM campaigns WHERE ended_at") == [(1,)]


def test_the_folders_of_a_killed_run_are_cleared(torchrift):
    torchrift.environment["TMPDIR"] = str(temporary := torchrift.folder / "tmp")
    temporary.mkdir()
    arguments = ["fuzz", *SMALL, "--route", "copy"]
    with torchrift.start(*arguments, "--time", "5m") as running:
        running.stderr.readline()
        (folder,) = os.listdir(temporary)
        torchrift.run(*arguments, "--cases", 1)
        assert os.listdir(temporary) == [folder]
        running.kill()
    torchrift.run(*arguments, "--cases", 1)
    assert os.listdir(temporary) == []


def test_a_copy_returns_to_wal_and_waits_for_a_reader(torchrift):
    arguments = ["fuzz", *SMALL, "--route", "copy", "--cases", 1]
    torchrift.run(*arguments)
    copy = torchrift.folder / "copy.db"
    with closing(sqlite3.connect(torchrift.folder / "torchrift.db")) as database:
        database.execute("VACUUM INTO ?", (str(copy),))
    with closing(sqlite3.connect(copy, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with torchrift.start(*arguments, "--db", copy) as waiting:
            with pytest.raises(subprocess.TimeoutExpired):
                waiting.wait(1)
            writer.execute("COMMIT")
            assert waiting.wait() == 0
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
