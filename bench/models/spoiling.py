"""A backend that spoils `mish`, and a way to put that into one layer of a model."""

import torch
import torch.nn.functional as F


def backend(graph, _):
    for node in graph.graph.nodes:
        if node.target is F.mish:
            node.target = F.silu
    graph.recompile()
    return graph


def put_mish(model, layer):
    """In the place of that layer's activation. Returns the layer's name."""
    for name, _ in model.named_modules():
        parts = name.split(".")
        if str(layer) in parts and any("act" in part for part in parts[-2:]):
            model.set_submodule(name, torch.nn.Mish())
            return ".".join(parts[: parts.index(str(layer)) + 1])
    raise LookupError("the layer has no activation")
