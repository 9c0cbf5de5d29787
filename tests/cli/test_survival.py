import json
import random
import signal
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

QUICK = ("--kernel", "kernels:clone=clone", "--family", "tensor", "--no-replay")


def select(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return [row[0] for row in database.execute(sql)]


def processes_with(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [path.parent.name] if text.encode() in path.read_bytes() else []
        except OSError:
            continue
    return found


def wait_until(condition):
    assert any(condition() or time.sleep(0.1) for _ in range(1200))


def read_until(stream, text):
    return next(line for line in stream if text in line)


def test_a_kill_at_any_moment_loses_nothing_announced(torchrift, tmp_path):
    torchrift.environment.update(FAULT="value", MARK=str(tmp_path))
    database = tmp_path / "torchrift.db"
    moments = random.Random(1)
    announced = []
    corpus = 0
    for kill in range(12):
        with torchrift.start("fuzz", "--seed", kill, "--jobs", 1, *QUICK) as process:
            if kill % 2 == 1:
                assert f"corpus of {corpus} " in read_until(process.stderr, "fuzzing PyTorch")
            if kill == 5 and not announced:
                announced.append(read_until(process.stderr, "found ").split()[1])
            elif kill == 7:
                wait_until(lambda: select(database, "SELECT count(*) FROM corpus") != [0])
            else:
                time.sleep(moments.uniform(0, 0.03 if kill == 0 else 1.5))
            process.kill()
            announced += [line.split()[1] for line in process.stderr if line.startswith("found ")]
        wait_until(lambda: not processes_with(f"MARK={tmp_path}"))
        assert select(database, "PRAGMA integrity_check") == ["ok"]
        if kill > 0:
            assert set(announced) <= set(select(database, "SELECT id FROM findings"))
            (corpus,) = select(database, "SELECT count(*) FROM corpus")
    assert announced
    assert corpus > 0


def test_two_campaigns_and_the_dashboard_share_a_database_and_end_on_a_signal(night):
    night.environment["FAULT"] = "value"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        night.start("dashboard", "--port", 0) as dashboard,
        night.start("fuzz", "--json", "--seed", 2, "--jobs", 1, *QUICK) as first,
        night.start("fuzz", "--json", "--seed", 3, "--jobs", 1, *QUICK) as second,
    ):
        try:
            url = dashboard.stdout.readline().split()[-1]

            def running():
                rows = json.load(direct.open(url + "api/campaigns"))["campaigns"]
                return [row for row in rows if row["state"] == "running" and row["cases"]]

            wait_until(lambda: len(running()) == 2)
        finally:
            first.send_signal(signal.SIGINT)
            second.terminate()
            dashboard.terminate()
        summaries = [json.loads(process.communicate()[0]) for process in (first, second)]
    assert [process.returncode for process in (first, second, dashboard)] == [0, 0, 0]
    assert all(summary["interrupted"] and summary["cases"] > 0 for summary in summaries)
    database = night.folder / "torchrift.db"
    assert select(database, "SELECT count(*) FROM campaigns WHERE ended_at IS NULL") == [0]
    linked = select(database, "SELECT count(*) FROM cases WHERE finding_id IS NOT NULL")
    assert select(database, "SELECT sum(count) FROM findings") == linked


def in_mounts(torchrift, mounts, script):
    bwrap = [Path(sys.executable).with_name("bwrap"), "--dev-bind", "/", "/", *mounts]
    command = [*bwrap, "sh", "-c", script, torchrift.binary, *QUICK]
    return subprocess.run(
        command,
        cwd=torchrift.folder,
        env=torchrift.environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_full_disk_is_named_and_the_file_is_unharmed(night):
    (night.folder / "disk").mkdir()
    size = (night.folder / "torchrift.db").stat().st_size + 150_000
    script = 'cp *.db disk; cd disk; "$0" fuzz --jobs 1 "$@"; echo $?; cp -r . ../after'
    run = in_mounts(night, ["--size", str(size), "--tmpfs", night.folder / "disk"], script)
    assert run.stdout.split() == ["2"]
    assert "disk is full" in run.stderr.splitlines()[-1]
    assert select(night.folder / "after/torchrift.db", "PRAGMA integrity_check") == ["ok"]
    assert night.json("show", night.clone, "--db", "after/torchrift.db")["id"] == night.clone


def test_a_read_only_database_can_be_read_and_not_fuzzed(night):
    script = '"$0" list && "$0" fuzz "$@"'
    run = in_mounts(
        night, ["--ro-bind", night.folder, night.folder, "--chdir", night.folder], script
    )
    assert night.clone in run.stdout
    assert (run.returncode, run.stderr) == (
        2,
        "torchrift: the database torchrift.db is read-only\n",
    )


def test_a_corrupt_database_is_named_and_left_as_it_is(night):
    path = night.folder / "torchrift.db"
    content = path.read_bytes()
    path.write_bytes(spoiled := content[:-8192] + b"\xff" * 8192)
    assert "is corrupt" in night.run("fuzz", *QUICK, status=2).stderr
    assert path.read_bytes() == spoiled


@pytest.mark.parametrize(
    "dump",
    sorted(Path(__file__).parents[1].glob("corpus/version*.sql")),
    ids=lambda path: path.stem,
)
def test_a_database_of_each_version_opens_whole(torchrift, dump):
    path = torchrift.folder / "torchrift.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text())
    stored = dict(
        zip(
            select(path, "SELECT id FROM findings ORDER BY id"),
            select(path, "SELECT reproducer FROM findings ORDER BY id"),
        )
    )
    rows = torchrift.json("list")
    assert {row["id"]: torchrift.run("repro", row["id"]).stdout for row in rows} == stored
    assert {row["triage"] for row in rows} == {"confirmed", None}
    assert all("### Versions" in torchrift.run("report", row["id"]).stdout for row in rows)


@pytest.mark.long
def test_a_cluster_loses_only_the_shard_of_a_killed_worker(torchrift, tmp_path):
    torchrift.environment.update(FAULT="value", MARK=str(tmp_path))
    file = tmp_path / "scheduler.json"

    def dask(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--scheduler-file",
            file,
            "--host",
            "127.0.0.1",
        ]
        options = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [*command, *options], env=torchrift.environment, stderr=subprocess.PIPE, text=True
        )

    # The workers start in another folder, where this relative path means nothing.
    (tmp_path / "target").symlink_to(sys.prefix)
    cluster = [dask("scheduler", "--port", "0")]
    cluster += [dask("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        for worker in cluster[1:]:
            read_until(worker.stderr, "Registered to")
        address = json.loads(file.read_text())["address"]
        with torchrift.start(
            "fuzz",
            "--dask",
            address,
            "--time",
            "1h",
            "--round",
            "20s",
            "--python",
            "target/bin/python",
            "--seed",
            1,
            "--json",
            *QUICK,
        ) as process:
            try:
                assert "shards: 2" in read_until(process.stderr, "a round of")
                cluster[2].kill()
                assert "the worker is gone" in read_until(process.stderr, "a shard was lost")
                for _ in range(2):
                    assert "shards: 1" in read_until(process.stderr, "shard")
            finally:
                process.terminate()
            summary = json.loads(process.communicate()[0])
    finally:
        for member in cluster:
            member.kill()
            member.communicate()
    wait_until(lambda: not processes_with(f"MARK={tmp_path}"))
    database = tmp_path / "torchrift.db"
    assert summary["restarts"] >= 1  # also counts a job that a crash of eager has ended
    stored = select(database, "SELECT count(*) FROM cases WHERE state != 'disputed'")[0]
    assert summary["discrepancies"] == stored > 0
    assert select(database, "SELECT count(*) FROM campaigns") == [1]
    assert select(database, "SELECT count(*) FROM corpus")[0] >= summary["corpus"] > 0
    assert {row["status"] for row in torchrift.json("list")} <= {"new"}
