import math

import torch


def f(x, y):
    a = math.floor(x.item() + -3) + 9
    torch._check(a >= 0)
    torch._check(a <= 4)
    return torch._foreach_div([y], a)[0]


x = torch.tensor([-3.5])
y = torch.arange(2.0)
eager = f(x, y)
compiled = torch._dynamo.config.patch(
    capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True
)(torch.compile(f, backend="eager"))(x, y)
torch.testing.assert_close(compiled, eager)
