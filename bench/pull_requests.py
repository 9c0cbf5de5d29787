"""Runs `fuzz --base` on copies of the target, each with one line changed."""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The file, a text that it has once, and what takes its place.
EDITS = {
    "lowering": (
        "_inductor/lowering.py",
        "idx[dim] = (sizes[dim] - 1) - idx[dim]",
        "idx[dim] = (sizes[dim] - 1) - idx[dim] if dim == dims[0] else idx[dim]",
    ),
    "decomposition": (
        "_decomp/decompositions.py",
        "out_grad, out_grad * z / (z + 1.0))",
        "out_grad, out_grad * z / (z + beta))",
    ),
    "pass": (
        "_inductor/fx_passes/post_grad.py",
        "idx = torch.arange(1, dim_size + 1, device=device, dtype=acc_dtype)",
        "idx = torch.arange(0, dim_size, device=device, dtype=acc_dtype)",
    ),
    "dynamo": (
        "_dynamo/variables/tensor.py",
        "fma_var.call_function(tx, [product, value, self], {})",
        "fma_var.call_function(tx, [product, self, value], {})",
    ),
    "codegen": ("_inductor/codegen/cpp.py", 'f"std::log10({x})"', 'f"std::log2({x})"'),
    "harmless": (
        "_decomp/decompositions.py",
        "self * torch.clamp(torch.clamp(self + 3, min=0), max=6)",
        "self * torch.clamp(self + 3, min=0, max=6)",
    ),
}


def edited_target(folder: Path, file: str, old: str, new: str) -> Path:
    """An interpreter whose PyTorch links to all of this one's but a file."""
    spec = importlib.util.find_spec("torch")
    assert spec and spec.origin
    source, copy = Path(spec.origin).parent, folder / "torch"
    for part in Path(file).parts:
        copy.mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name not in (part, "__pycache__"):
                (copy / entry.name).symlink_to(entry)
        source, copy = source / part, copy / part
    assert source.read_text().count(old) == 1, f"this PyTorch's {file} is another"
    copy.write_text(source.read_text().replace(old, new))
    python = folder / "bin/python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries")
    parser.add_argument("edits", nargs="*", default=list(EDITS))
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--keep", type=Path, help="a folder for the targets and databases")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.edits:
            # At one path, so that the compiler's headers are built once.
            folder = Path(os.path.abspath(options.keep or temporary))
            shutil.rmtree(folder / "target", ignore_errors=True)
            python = edited_target(folder / "target", *EDITS[name])
            torchrift = [f"{options.binaries}/torchrift", f"--db={folder}/{name}.db", "--json"]
            flags = [f"--python={python}", f"--base={sys.executable}", "--jobs=1", "--seed=1"]
            fuzz = [*torchrift, "fuzz", f"--time={options.minutes}m", *flags]
            summary = json.loads(subprocess.check_output(fuzz))
            keys = ("cases", "changed_lines", "changed_lines_reached", "new")
            print(name, {key: summary[key] for key in keys})
            for row in json.loads(subprocess.check_output([*torchrift, "list"])):
                print(f"  {row['id']} {row['title']}; culprit: {row['culprit']}", flush=True)


if __name__ == "__main__":
    main()
