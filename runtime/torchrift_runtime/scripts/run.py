"""Runs a script once, in a fork, and reports it in the form of executors/script_run.h."""

from __future__ import annotations

import ast
import builtins
import contextlib
import faulthandler
import os
import random
import sys
import threading
import warnings
from types import ModuleType
from typing import Any, Callable

import torch
import torch._dynamo
import torch._inductor.config

from .. import culprits, routes
from ..flows import uses
from ..frames import Message
from ..observing import compiler_state, layers, origins, questions
from ..observing.recorder import Stop
from . import cutout, faults, leniency, notes, tests
from .watching import recorder, watch_training

# The variable in which one of torchrift's own scripts leaves what it has learnt.
FACTS = "__torchrift_facts__"
# Slow to import, and leave PyTorch as it is. The server imports what a run has taken of them.
WARM_LIBRARIES = ("transformers",)


class WantsPyro(BaseException):
    """Has the server load Pyro and start over."""


class PyroFinder:
    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "pyro":
            raise WantsPyro


def _seed(seed: int) -> None:
    random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)


def _collect_warnings(found: set[tuple[str, str]]) -> None:
    def show(message: Any, category: type[Warning], *_: Any) -> None:
        found.add((category.__name__, str(message)[:400]))

    vars(warnings)["showwarning"] = show


def _watch(request: Message, count_call: Callable[[], None], listing: layers.Listing) -> None:
    recorder.start(request)
    recorder.stages = request["stages"]
    recorder.on_step = count_call
    focus = request["focus"]
    if request["instrument"]["name"] == "layers":
        recorder.look_into(listing, focus["calls"])
    elif focus["layers"]:
        recorder.look_into(layers.Focus(focus["layers"], recorder.observe_layer), focus["calls"])
    routes.install()
    watch_training()
    vars(builtins)["__torchrift_look__"] = recorder.look_around
    if not any(stage["is_real"] for stage in recorder.stages.values()):
        questions.install(recorder, says_yes=request["answers_as_compiled"])
        uses.watch(with_inputs=request["instrument"]["name"] == "laws")
    compiler_state.matching(request["matches_eager"]).__enter__()
    if request["instrument"]["name"] == "cut-out":
        recorder.instrument = cutout.CutOut(request["last_step"], bool(focus["layers"]))
    elif request["instrument"].get("ulps"):
        # Fills what `torch.empty` returns, so that a result that depends on it stands out.
        torch.use_deterministic_algorithms(True, warn_only=True)


def _run_as_main(code: Any, request: Message) -> Message:
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = request["path"]
    sys.argv = [request["path"], *request["arguments"]]
    sys.path.insert(0, request["script_folder"])
    try:
        exec(code, vars(main))
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    except Stop:
        pass
    except WantsPyro:
        return {"wants_pyro": True}
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (0, None):
            lines = [line for file, _, line in faults.places(error) if file == request["path"]]
            leniency.failed_lines.update(lines[-1:])
            ending = {"outcome": "raised", "failure": faults.describe_ending(error)}
            return {"ending": ending, "place": faults.locate(error)}
    return {"ending": {"outcome": "returned"}}


def execute(request: Message, count_call: Callable[[], None]) -> Message:
    faulthandler.enable()
    origins.script_path = request["path"]
    os.chdir(os.path.dirname(request["path"]))
    if request["may_ask_pyro"]:
        sys.meta_path.insert(0, PyroFinder)
    warned: set[tuple[str, str]] = set()
    _collect_warnings(warned)
    listing = layers.Listing()
    if request["is_watched"]:
        _watch(request, count_call, listing)
    name = request["instrument"]["name"]
    notebook = notes.Notebook(request["source"]) if name == "notes" else None
    tree = notebook.tree if notebook else ast.parse(request["source"])
    if name in ("float64", "probe"):
        tree = leniency.without_checks(tree)
    code = compile(tree, request["path"], "exec", dont_inherit=True)
    _seed(request["seed"])
    random_state = torch.get_rng_state()
    known_modules = set(sys.modules)
    with culprits.watched(request["switched_off"]) as suspects:
        reply = _run_as_main(code, request)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()

    instrument = recorder.instrument
    lists_tests = name == "tests" and reply.get("ending", {}).get("outcome") == "returned"
    reply.setdefault("ending", {}).update(
        compiled_graphs=compiler_state.compiled_graphs(),
        suspects=suspects(),
        draws_random=not torch.equal(random_state, torch.get_rng_state()),
        not_compared=recorder.finish() if request["is_watched"] else [],
    )
    return reply | {
        "steps": recorder.steps,
        "layers": list(listing.layers.values()),
        "uses_flows": uses.are_any(),
        "facts": uses.claims() if name == "laws" else vars(sys.modules["__main__"]).get(FACTS),
        "imports": [
            module
            for module in sys.modules
            if module.partition(".")[0] in WARM_LIBRARIES and module not in known_modules
        ],
        "stages": sorted(recorder.stages_used),
        "failed_lines": sorted(leniency.failed_lines),
        "warnings": sorted(f"{category}: {message}" for category, message in warned),
        "tests": tests.tests_in(vars(sys.modules["__main__"])) if lists_tests else [],
        "notes": notebook.report() if notebook else {},
        **(instrument.report() if isinstance(instrument, cutout.CutOut) else {}),
    }
