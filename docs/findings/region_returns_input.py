import torch


def step(x):
    return x * 1


def f(x):
    region = torch.compiler.nested_compile_region(step)
    a = region(x).minimum(region(x))
    return a + 1


def run(fn):
    x = torch.arange(2.0)
    fn(x)
    return x


eager = run(f)
compiled = run(
    torch.compile(
        f,
        options={
            "post_grad_fusion_options": {
                "batch_aten_" + name: {"min_fuse_set_size": 2}
                for name in ["add", "sub", "mul", "div", "tanh", "sigmoid", "relu"]
            }
        },
    )
)
torch.testing.assert_close(compiled, eager)
