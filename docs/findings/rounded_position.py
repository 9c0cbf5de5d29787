import torch


def f(x, y):
    return y.select(0, round(x.item()) + 1)


x = torch.arange(1.0)
y = torch.arange(2.0)
f(x, y)  # works
torch._dynamo.config.patch(capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True)(
    torch.compile(f)
)(x, y)  # fails
