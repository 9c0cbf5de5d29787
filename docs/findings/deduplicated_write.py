import torch
import torch._dynamo.config


def f(x):
    for _ in range(2):
        a = x + 1
        x.add_(1)
        b = a + x
    return b


def run(fn):
    x = torch.arange(2.0)
    return fn(x)


eager = run(f)
compiled = run(
    torch._dynamo.config.patch({"use_graph_deduplication": True})(torch.compile(f, backend="eager"))
)
torch.testing.assert_close(compiled, eager)
