import contextlib
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a command"),
        ("frob", "frob"),
        ("fuzz --frob", "--frob"),
        ("fuzz --time soon", "'soon' is not a duration"),
        ("fuzz --time 0s", "not a duration"),
        ("fuzz --time 1m --cases 3", "excludes"),
        ("fuzz --jobs 0", "--jobs"),
        ("fuzz --seed -1", "--seed"),
        ("fuzz --family tensor,tenser", "unknown family 'tenser'; the families are tensor"),
        ("fuzz --route gpu", "unknown route 'gpu'"),
        ("fuzz --device tpu", "--device"),
        ("fuzz --device cuda", "has no GPU"),
        ("fuzz --device cuda --family pyro", "runs only on the CPU"),
        ("fuzz --backend os;x", "neither a name nor module:function"),
        ("fuzz --backend nonesuch --jobs 1", "cannot load nonesuch"),
        ("fuzz --kernel a:b=frob", "'frob' is no operator"),
        ("fuzz --junit no/folder.xml", "cannot write"),
        ("fuzz --config no.toml", "cannot read no.toml"),
        ("fuzz --dask x --cases 1", "needs --time"),
        ("merge no.db", "there is no database no.db"),
        ("dashboard --host 192.0.2.1", "needs --token"),
        ("fuzz --python /no/python", "'/no/python' does not exist"),
        ("fuzz --python /bin/true", "not a working Python"),
        ("fuzz --db .", "is a folder"),
        ("fuzz --db no/folder.db", "cannot open the database no/folder.db"),
        ("list", "there is no database torchrift.db"),
        ("show", "id is required"),
        ("generate --count 1 -o /dev/null/x", "cannot create the folder"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(torchrift, arguments, cause):
    result = torchrift.run(*arguments.split(), status=2)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert result.stdout == ""


def test_a_python_without_torch_is_named(torchrift, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    result = torchrift.run("doctor", "--python", "bare/bin/python", status=2)
    assert "No module named 'torch'" in result.stderr


def test_generate_writes_distinct_scripts_that_a_seed_repeats(torchrift, tmp_path):
    def scripts(folder):
        files = torchrift.json("generate", "--count", 300, "--seed", 5, "-o", folder)["files"]
        return [(tmp_path / file).read_text() for file in files]

    first = scripts("a")
    assert len(set(first)) == 300
    assert scripts("b") == first
    for script in first:
        compile(script, "script", "exec")
    edited = min((tmp_path / "a").iterdir())
    subprocess.run([sys.executable, edited], check=True)

    edited.write_text("my changes")
    refused = torchrift.run("generate", "--count", 1, "--seed", 5, "-o", "a", status=2)
    assert "exists with other content" in refused.stderr
    assert edited.read_text() == "my changes"


def test_ops_sets_ours_against_the_targets(torchrift):
    ops = torchrift.json("ops")
    assert len(ops["covered"]) >= 600
    assert {"add", "unfold", "index_put"} <= set(ops["covered"])
    assert set(ops["reasons"]) == set(ops["uncovered"])
    assert ops["reasons"]["lift"] == "it goes behind autograd's back"
    assert "sent_to_inductor" not in ops
    assert not set(ops["covered"]) & set(ops["uncovered"])
    assert not (torchrift.folder / "torchrift.db").exists()


def test_ops_counts_what_campaigns_have_sent_to_inductor(night):
    with contextlib.closing(sqlite3.connect(night.folder / "torchrift.db")) as database, database:
        for name, route in [("sin", "inductor"), ("clamp_between", "inductor"), ("cos", "aot")]:
            database.execute(
                "INSERT INTO coverage SELECT id, 'operator', ?, ?, 1 FROM campaigns", (name, route)
            )
    assert night.json("ops")["sent_to_inductor"] == ["clamp", "sin"]


def test_doctor_tries_the_routes(torchrift):
    report = torchrift.json("doctor", "--route", "aot,inductor,elbo")
    checks = {check["name"]: check["ok"] for check in report["checks"]}
    assert checks["aot"] and checks["inductor"] and checks["elbo"]
    torchrift.environment["CXX"] = "/no/compiler"
    assert "FAILED  compiler" in torchrift.run("doctor", "--route", "copy", status=2).stdout


def test_bash_completes_commands_and_flags(torchrift):
    def completions(*words):
        call = f"COMP_WORDS=(torchrift {' '.join(words)}); COMP_CWORD={len(words)}; _torchrift"
        script = f"{torchrift.run('completion', 'bash').stdout}{call}; echo ${{COMPREPLY[@]}}"
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    assert completions("rep") == ["repro", "report"]
    assert completions("fuzz", "--fa") == ["--family", "--fail-on-new"]


def test_the_launcher_says_how_to_get_a_package_manager(tmp_path):
    for tool in ("bash", "cut", "dirname", "flock", "mkdir", "readlink", "sha256sum"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    launcher = Path(__file__).resolve().parents[2] / "torchrift"
    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    result = subprocess.run(
        [launcher], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "needs micromamba, mamba or conda" in line
