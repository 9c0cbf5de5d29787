"""The package that observes, which lies beside the binary since targets run it too."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

RUNTIME = str(Path(__file__).parent / "share/torchrift/runtime")


def import_runtime(module: str) -> Any:
    if RUNTIME not in sys.path:
        sys.path.append(RUNTIME)
    return importlib.import_module(f"torchrift_runtime.{module}")
