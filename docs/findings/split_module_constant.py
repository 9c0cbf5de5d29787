import torch
import torch.fx.passes.split_module


class Model(torch.nn.Module):
    def forward(self, x):
        return x + 1, torch.arange(1)


model = Model()
x = torch.arange(2.0)
model(x)  # works
traced = torch.fx.symbolic_trace(model)
nodes = list(traced.graph.nodes)
traced = torch.fx.passes.split_module.split_module(
    traced, traced, lambda node: nodes.index(node) // 2, keep_original_order=True
)
traced(x)  # fails
