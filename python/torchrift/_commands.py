"""The long commands. Each runs the binary, and returns what it prints with `--json`.

A keyword stands for the flag of its name: `reduce_share=0.2` is `--reduce-share 0.2`, a list is
joined with commas, and True is the bare flag. The target is this interpreter unless `python` is
given. Ctrl-C lets the command save its work, and then raises KeyboardInterrupt.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Union

from ._core import Error

FileName = Union[str, "os.PathLike[str]"]
Reply = dict[str, Any]
BINARY = Path(__file__).parent / "bin/torchrift"
ERROR_PREFIX = "torchrift: "


def _flags(options: dict[str, object]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif value is not None and value is not False:
            yield from (flag, ",".join(value) if isinstance(value, (list, tuple)) else str(value))


def _run(words: Sequence[str], options: dict[str, object], after: Sequence[str] = ()) -> Reply:
    is_quiet = options.pop("quiet", False)
    flags = _flags(options if "torch" in options else {"python": sys.executable, **options})
    command = [str(BINARY), *words, "--json", *flags, *(["--", *after] if after else [])]
    said = ""
    # In a session of its own, so that Ctrl-C reaches it once; a second one would kill it.
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            command,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process,
    ):
        try:
            for said in process.stderr or ():
                if not is_quiet and not said.startswith(ERROR_PREFIX):
                    sys.stderr.write(said)
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
        process.wait()
        output.seek(0)
        text = output.read()
    if not text:
        raise Error(said.strip().removeprefix(ERROR_PREFIX) or f"exit status {process.returncode}")
    return dict(json.loads(text))


def _as_argument(file: FileName) -> str:
    name = os.fspath(file)
    return f"./{name}" if name.startswith("-") else name


def check(script: FileName, args: Sequence[str] = (), **options: object) -> Reply:
    """Says whether a script shows a bug: see the keys `verdict`, `stage` and `detail`."""
    return _run(["check", _as_argument(script)], options, args)


def reduce(script_or_id: FileName, args: Sequence[str] = (), **options: object) -> Reply:
    """Minimizes a script or a finding. The key `reproducer` has the result."""
    return _run(["reduce", _as_argument(script_or_id)], options, args)


def generate(count: int, output: FileName, **options: object) -> Reply:
    """Writes self-checking scripts to the folder `output`. The key `files` lists them."""
    return _run(["generate"], {"count": count, "output": output, **options})


def fuzz(**options: object) -> Reply:
    """Runs a campaign and returns its summary, as in `fuzz(time="2m", family=["alias"])`.

    `kernel="mylib:softmax=softmax"` tests a library's function against the operator that it should
    equal. `model="file.py:build"`, or that function itself, fuzzes your own model.
    `quiet=True` keeps progress off standard error.
    """
    if callable(build := options.get("model")):
        file = getattr(getattr(build, "__code__", None), "co_filename", "")
        name = getattr(build, "__qualname__", "")
        if not os.path.isfile(file) or not name.isidentifier():
            raise Error("model must be a function at the top of a file, or 'FILE.py:function'")
        options["model"] = f"{file}:{name}"
    return _run(["fuzz"], options)
