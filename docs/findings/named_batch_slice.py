import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x[9:]


model = Model()
x = torch.arange(51.0).reshape(17, 3)
model(x)  # works
shapes = [{0: torch.export.Dim("batch")}]
exported = torch.export.export(model, (x,), dynamic_shapes=shapes)
exported.module()(x)  # fails
