import torch


def f(x, y):
    a = torch.arange(x.item(), y.tolist()[0] + 1, 1.0)
    return a


x = torch.arange(1).reshape(())
y = torch.arange(2)
f(x, y)  # works
torch._dynamo.config.patch(capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True)(
    torch.compile(f)
)(x, y)  # fails
