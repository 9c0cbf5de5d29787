"""The fork server for scripts. It loads a library only when a run needs it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import socket
import sys
import warnings
from typing import Any, Callable

from .. import frames
from ..frames import Message
from . import syntax
from .confinement import Workplace, run_confined


class Server:
    def __init__(self, connection: socket.socket, settings: Message) -> None:
        self._connection = connection
        self._settings = settings
        self._workplace = Workplace(settings)
        self._warm_backends: set[str] = set()
        self._tried_pyro = False
        self._toolchain: Any = None

    def answer(self, request: Message) -> Message:
        action = request["action"]
        if action == "parse":
            return syntax.parse(request["source"])
        if action == "render":
            return syntax.render(request["tree"], request["is_final"])
        if action == "describe":
            from .. import target

            return target.describe()
        return self._run(request)

    def _run(self, request: Message) -> Message:
        gc.disable()  # imports leave little to collect
        from .. import routes, target
        from ..modules import coverage
        from . import run

        routes.load()
        target.compile_in_one_thread()
        if self._settings["is_for_campaign"]:
            self._serve_a_campaign(request)
        self._warm_up("")
        self._warm_up(request["warm_backend"])
        gc.freeze()
        gc.enable()
        coverage.take()
        os.ftruncate(1, 0)  # the log holds one run's output
        path = self._workplace.prepare(request["source"])
        request = {**self._settings, **request, "path": path, "may_ask_pyro": not self._tried_pyro}

        def work(count_call: Callable[[], None]) -> Message:
            self._connection.close()
            return run.execute(request, count_call) | {"features": coverage.take()}

        def report(calls: int) -> None:
            self._connection.sendall(frames.encode({"calls": calls}))

        with contextlib.suppress(FileNotFoundError):  # of a run that started over
            os.unlink(request["spool"])
        reply = run_confined(work, request["seconds"], request["memory_bytes"], report)
        for module in reply.pop("imports", ()):
            if str(module).partition(".")[0] in run.WARM_LIBRARIES:
                with contextlib.suppress(Exception):
                    importlib.import_module(module)
        if not reply.get("wants_pyro"):
            return reply
        # Not sooner: Pyro patches PyTorch, which a script that does not import it must not see.
        self._tried_pyro = True
        with contextlib.suppress(Exception):  # the script's own import will tell
            importlib.import_module("..routes.pyro", __package__)
        return self._run(request)

    def _serve_a_campaign(self, request: Message) -> None:
        from ..modules import coverage, kernels, shortcuts

        if not self._warm_backends:
            self._toolchain = kernels.quick_toolchain(self._settings["quick_compiler"])
            shortcuts.take_shortcuts()
            coverage.start()
        if self._toolchain is not None:
            self._toolchain.switch(is_on=not request["stock_toolchain"])

    def _warm_up(self, backend: str) -> None:
        """Pays once for the compiler's lazy imports, and with a backend for its tables."""
        if backend in self._warm_backends:
            return
        self._warm_backends.add(backend)
        import torch
        import torch._dynamo

        from ..observing.compiler_state import validation_kept

        def sample(x: Any) -> Any:
            return x.sin() + 1

        with contextlib.suppress(Exception), warnings.catch_warnings(), validation_kept():
            warnings.simplefilter("ignore")
            compiled = torch.compile(sample, backend=backend or "eager")
            if backend:
                compiled(torch.ones(2, requires_grad=True))
        torch._dynamo.reset()
        torch._dynamo.utils.counters.clear()


def serve(descriptor: int) -> None:
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    settings = frames.receive(connection)
    if settings is None:
        return
    # The runtime's own folder must not hide a module beside the script.
    sys.path.append(sys.path.pop(0))
    server = Server(connection, settings)
    connection.sendall(frames.encode({}))
    while (request := frames.receive(connection)) is not None:
        connection.sendall(frames.encode(server.answer(request)))
