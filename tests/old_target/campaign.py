"""Run by scripts/test_old_target, which installs the target."""

import os


def test_a_campaign_on_an_old_pytorch_blames_it_for_nothing_that_it_lacks(torchrift):
    arguments = ["--python", os.environ["OLD_PYTHON"], "--cases", 80, "--seed", 1, "--jobs", 1]
    summary = torchrift.json("fuzz", *arguments, "--reduce-share", 1)
    assert summary["torch_version"].startswith("2.5.1")
    assert all(summary["by_route"][route] for route in ["aot", "inductor", "export", "elbo"])
    assert summary["invalid"] <= 4
    assert any("the target has no" in reason for reason in summary["skips"])
    for row in torchrift.json("list"):
        finding = torchrift.json("show", row["id"])
        # A missing name or argument is raised by the caller, so it has no frame in the library.
        assert finding["kind"] != "exception" or finding["frame"], finding["reproducer"]
