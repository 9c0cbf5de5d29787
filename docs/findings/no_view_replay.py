import torch
import torch._functorch.config


def f(x):
    a = x.t()
    a.add_(1)
    return a


def run(fn):
    base = torch.arange(3.0)
    x = base[::2]
    return fn(x)


eager = run(f)
compiled = run(
    torch._functorch.config.patch(view_replay_for_aliased_outputs=False)(
        torch.compile(f, backend="aot_eager")
    )
)
torch.testing.assert_close(compiled, eager)
