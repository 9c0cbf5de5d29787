import torch


class Model(torch.nn.Module):
    def forward(self, x, y, z):
        return z.index_add(0, x, y, alpha=2)


model = Model()
x = torch.arange(2)
y = torch.arange(2) % 2 == 1
z = torch.arange(2) % 2 == 1
model(x, y, z)  # works
exported = torch.export.export(model, (x, y, z))
exported = exported.run_decompositions()
exported.module()(x, y, z)  # fails
