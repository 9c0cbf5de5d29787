"""Tells the user's code from a library's."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
from types import FrameType
from typing import Any

OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]

# Set by the run.
script_path = ""


@functools.cache
def library_of(file_name: str) -> str:
    """`torch/nn/functional.py` for a file of PyTorch or Pyro, else empty."""
    for package in ("torch", "pyro"):
        folder = os.path.dirname(getattr(sys.modules.get(package), "__file__", None) or "")
        if folder and file_name.startswith(folder + os.sep):
            return package + file_name[len(folder) :]
    return ""


@functools.cache
def is_users_file(file_name: str) -> bool:
    return not (
        file_name.startswith(("<", OWN_FOLDER, _STANDARD_LIBRARY))
        or "-packages/" in file_name
        or any(part.startswith(("inductor", "torchinductor")) for part in file_name.split("/")[:-1])
        or library_of(file_name)
    )


def is_users_module(name: str) -> bool:
    """A prompt's or a notebook's has no file."""
    if name == "__main__" or name not in sys.modules:
        return True
    file_name = getattr(sys.modules[name], "__file__", None)
    return isinstance(file_name, str) and (file_name.startswith("<") or is_users_file(file_name))


def is_users_class(cls: type) -> bool:
    return is_users_module(cls.__module__) and not is_pytorchs_class(cls)


def is_pytorchs_class(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] in ("torch", "pybind11_builtins")


def is_pythons_class(cls: type) -> bool:
    """Of the standard library, or built in."""
    file_name = getattr(sys.modules.get(cls.__module__), "__file__", None) or _STANDARD_LIBRARY
    return file_name.startswith(_STANDARD_LIBRARY) and "-packages/" not in file_name


def is_called_by_pytorch() -> bool:
    """PyTorch compiles and traces for its own ends too, as in `torch.cond`."""
    frame: Any = sys._getframe(2)
    # Dynamo wraps the tracers so as not to look into them.
    while library_of(frame.f_code.co_filename) == "torch/_dynamo/eval_frame.py" and (
        frame.f_code.co_name == "_fn"
    ):
        frame = frame.f_back
    caller = library_of(frame.f_code.co_filename)
    passes_it_on = caller in ("torch/nn/modules/module.py", "torch/compiler/__init__.py")
    return caller.startswith("torch/") and not passes_it_on


def script_frames() -> list[FrameType]:
    """The script's frames on the stack, the innermost first."""
    found = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code.co_filename == script_path:
            found.append(frame)
        frame = frame.f_back
    return found
