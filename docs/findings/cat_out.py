import torch


def f(x, y, z):
    torch.cat([y, x], out=z)


def run(fn):
    x = torch.arange(33.0)
    y = torch.arange(33.0)
    z = torch.arange(66.0)
    fn(x, y, z)
    return z


eager = run(f)
compiled = run(
    torch.compile(
        f,
        options={
            "pre_grad_fusion_options": {
                name + "_pass": {}
                for name in [
                    "normalization",
                    "merge_splits",
                    "split_cat",
                    "unbind_stack",
                    "merge_getitem_cat",
                    "mutate_cat",
                ]
            }
        },
    )
)
torch.testing.assert_close(compiled, eager)
