import torch


class Model(torch.nn.Module):
    def forward(self, x):
        a = torch.fake_quantize_per_tensor_affine(x, 1.0, 0, 0, 1)
        return a


model = Model()
x = torch.arange(2.0)
model(x)  # works
shapes = [[torch.export.Dim.AUTO] * t.dim() for t in (x,)]
exported = torch.export.export(model, (x,), dynamic_shapes=shapes)
exported.module()(x)  # fails
