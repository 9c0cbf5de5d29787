import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x


model = Model()
base = torch.ones(2, 3)
x = base[:, 1:]
model(x)  # works
shapes = [[torch.export.Dim.AUTO] * t.dim() for t in (x,)]
exported = torch.export.export(model, (x,), dynamic_shapes=shapes)
exported = exported.run_decompositions()
exported.module()(x)  # fails
