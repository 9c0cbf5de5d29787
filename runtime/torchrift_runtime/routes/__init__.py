"""One file for each way in which a script can take a route. Its `install` puts it in the way."""

from __future__ import annotations

import importlib
import pkgutil
import sys

# Pyro patches PyTorch, which a script that does not import it must not see.
ON_DEMAND = {"pyro"}


def modules() -> list[str]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return [f"{__name__}.{name}" for name in names if name not in ON_DEMAND or name in sys.modules]


def load() -> None:
    for name in modules():
        importlib.import_module(name)


def install() -> None:
    for name in modules():
        importlib.import_module(name).install()
