"""The compilers' caches of graphs on disk, which only a program that restarts is given."""

from __future__ import annotations

import importlib
import os
import shutil
from pathlib import Path

RESTART = "torch.compiler.reset()"
SWITCHES = {
    "torch._inductor.config": "fx_graph_cache",
    "torch._functorch.config": "enable_autograd_cache",
}
FOLDERS = ("fxgraph", "aotautograd")


def prepare_for(source: str) -> None:
    """They start empty, since what another program left would give a fault that never repeats."""
    is_on = RESTART in source
    for folder in FOLDERS if is_on else ():
        shutil.rmtree(Path(os.environ["TORCHINDUCTOR_CACHE_DIR"], folder), ignore_errors=True)
    for module, name in SWITCHES.items():
        config = importlib.import_module(module)
        if hasattr(config, name):
            setattr(config, name, is_on)
