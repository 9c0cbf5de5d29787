"""With this folder on PYTHONPATH, the part of Inductor that FAULT names is wrong."""

import os
import sys

if "--scripts" in sys.argv or "--plain" in sys.argv or sys.argv[0].endswith((".py", "runtime")):
    import torch
    from torch._inductor import decomposition, lowering
    from torch._inductor.fx_passes import post_grad

    aten = torch.ops.aten

    def wrong_lowering(x):
        return lowering.lowerings[aten.cos.default](x)

    def wrong_decomposition(x):
        return x * x

    def wrong_pass(graph):
        for node in graph.find_nodes(op="call_function", target=aten.atan.default):
            node.target = aten.tanh.default

    if os.environ["FAULT"] == "lowering":
        lowering.lowerings[aten.sinh.default] = wrong_lowering
    elif os.environ["FAULT"] == "decomposition":
        decomposition.decompositions[aten.hardswish.default] = wrong_decomposition
    else:
        post_grad.remove_noop_ops = wrong_pass
