"""Builds Inductor's CPU kernels with Clang and lld, unoptimized, against a prebuilt header.

Whatever Clang cannot build or the loader cannot load goes to the stock command, so an error that a
run reports is always the stock compiler's.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

# Inductor's cache is keyed by source, so this keeps the two kinds of kernel apart.
MARK = "// built by the quick toolchain\n"
# Kernels must be able to call every function of the header in the prebuilt library.
HEADER = """#define visibility(kind) visibility("default")
#define __visibility__(kind) __visibility__("default")
#include <torch/csrc/inductor/cpp_prefix.h>
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <sstream>
"""
KEPT_PREFIXES = (
    "-D",
    "-I",
    "-m",
    "-std=",
    "-fPIC",
    "-fno-math",
    "-ffp-",
    "-fsigned",
    "-fno-finite",
)
# A kernel runs a few times on a few hundred elements, so optimizing it never pays.
OWN_FLAGS = ("-O0", "-w", "-fopenmp")


def _succeeds(*command: object) -> bool:
    try:
        subprocess.run(list(map(str, command)), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def _loads(library: Path) -> bool:
    try:
        ctypes.CDLL(str(library))
    except OSError:  # as under a target with an older C++ library than Clang's
        library.unlink()
        return False
    return True


class QuickToolchain:
    def __init__(self, compiler: str) -> None:
        from torch._inductor import codecache, cpp_builder

        builder: Any = cpp_builder
        self._compiler = compiler
        self._linker = Path(compiler).with_name("ld.lld")
        self._kernels: Any = codecache.CppPythonBindingsCodeCache
        self._stock_suffix = self._kernels.suffix_template
        self._stock_build = builder.run_compile_cmd
        builder.run_compile_cmd = self._build

    def switch(self, is_on: bool) -> None:
        self._kernels.suffix_template = self._stock_suffix + (MARK if is_on else "")

    def _build(self, command_line: str, cwd: str) -> None:
        if not self._builds_quickly(shlex.split(command_line)):
            self._stock_build(command_line, cwd)

    def _builds_quickly(self, words: list[str]) -> bool:
        sources = [Path(word) for word in words if word.endswith(".cpp")]
        is_kernel = len(sources) == 1 and "-shared" in words
        if not is_kernel or not (source := sources[0].read_text()).endswith(MARK):
            return False
        if "cpp_prefix.h" not in source or "inductor_entry" in source:  # a C++ wrapper
            return False
        compile_ = [self._compiler, *OWN_FLAGS, *_compile_flags(words)]
        linking = [word for word in words if word.startswith(("-L", "-l")) and word != "-lgomp"]
        runtime = _runtime(compile_, linking)
        if runtime is None:
            return False
        library = Path(words[words.index("-o") + 1])
        header, code = runtime.with_suffix(".pch"), library.with_suffix(".o")
        # Two commands, since the driver would start Clang a second time and read all of LibTorch.
        # Clang's `bounds` holds a check that would need another precompiled header.
        traps = [w.replace(",bounds", ",array-bounds") for w in words if w.startswith("-fsanitize")]
        is_built = _succeeds(
            *compile_, *traps, "-include-pch", header, "-c", sources[0], "-o", code
        ) and _succeeds(self._linker, "-shared", "--eh-frame-hdr", code, runtime, "-o", library)
        code.unlink(missing_ok=True)
        return is_built and _loads(library)


def _runtime(compile_: list[str], linking: list[str]) -> Path | None:
    """A library with the code of the header's inline functions, beside the precompiled header."""
    import torch

    key = hashlib.sha256(repr((compile_, HEADER, os.path.getmtime(torch.__file__))).encode())
    source = Path(os.environ["TORCHINDUCTOR_CACHE_DIR"], f"quick-{key.hexdigest()[:16]}.h")
    header, library, built, refused = map(source.with_suffix, (".pch", ".so", ".built", ".refused"))
    if not built.exists() and not refused.exists():
        source.write_text(HEADER)
        precompile = ("-fpch-instantiate-templates", "-fpch-codegen", "-c", "-x", "c++-header")
        link = ("-shared", "-fuse-ld=lld", header, "-o", library, *linking)
        works = (
            _succeeds(*compile_, *precompile, source, "-o", header)
            and _succeeds(*compile_, *link)
            and _loads(library)
        )
        (built if works else refused).touch()
    return library if built.exists() else None


def _compile_flags(words: list[str]) -> list[str]:
    """Those that say what the code means, without one compiler's tuning."""
    joined = " ".join(map(shlex.quote, words)).replace(" -D ", " -D")
    return [word for word in shlex.split(joined) if word.startswith(KEPT_PREFIXES)]


def quick_toolchain(compiler: str) -> QuickToolchain | None:
    """None for a PyTorch that builds its kernels in another way."""
    try:
        return QuickToolchain(compiler) if compiler else None
    except (ImportError, AttributeError):
        return None
