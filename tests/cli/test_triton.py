import pytest

NO_MASK = """import re, sys
if sys.orig_argv[1].endswith(("runtime", "repro.py")):
    from torch._inductor.codecache import PyCodeCache
    load = PyCodeCache.load
    unmasked = lambda source: re.sub(r"(tl\\.store\\(.*), xmask\\)", r"\\1, None)", source)
    PyCodeCache.load = lambda source, *rest: load(unmasked(source), *rest)
"""


@pytest.mark.long
def test_the_route_triton_passes_programs_and_shows_a_store_without_its_mask(torchrift, tmp_path):
    arguments = ["--route", "triton", "--family", "tensor"]
    arguments += ["--seed", 2, "--jobs", 1, "--no-feedback"]
    sound = torchrift.json("fuzz", *arguments, "--cases", 30, "--reduce-share", 0)
    assert sound["outcomes"]["tensor"]["triton"]["pass"] >= 20
    (tmp_path / "sitecustomize.py").write_text(NO_MASK)
    torchrift.environment["PYTHONPATH"] = str(tmp_path)
    torchrift.json("fuzz", *arguments, "--cases", 4, "--reduce-share", 1, "--db", "faulty.db")
    finding = next(f for f in torchrift.json("list", "--db", "faulty.db") if f["stage"] == "triton")
    assert "a Triton kernel writes element" in finding["title"]
    script = torchrift.json("repro", finding["id"], "--db", "faulty.db")["reproducer"]
    assert "seen in Triton's interpreter" in script
    assert "torch.cuda.is_available()" in script
