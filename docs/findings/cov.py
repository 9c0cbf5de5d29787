import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.cov()


model = Model()
x = torch.arange(2.0)
model(x)  # works
exported = torch.export.export(model, (x,))
exported.module()(x)  # fails
