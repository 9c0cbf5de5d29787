import json


def test_a_notebooks_files_and_variables_reach_its_script(torchrift, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/base.py").write_text("BASE = -2\n")
    cells = [
        "%env LENGTH=3",
        "%%writefile parts/power.py\nfrom parts.base import BASE\ndef f(n):\n    return BASE**n",
        "import os, torch\nfrom parts.power import f\ntraced = torch.fx.symbolic_trace(f)",
        "%timeit display(traced(torch.full((int(os.environ['LENGTH']),), 2.0)))",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    (tmp_path / "in.ipynb").write_text(json.dumps(notebook))
    result = torchrift.run("check", "in.ipynb", "--no-store", status=1)
    assert "note: what %timeit times runs once" in result.stderr
    assert not (tmp_path / "parts/power.py").exists()
