import torch


def f(x):
    return x.chunk(2)[0]


x = torch.arange(3.0)
f(x)  # works
torch.compile(
    f,
    options={
        "post_grad_fusion_options": {
            name + "_aten_pass": {}
            for name in [
                "normalization",
                "split_cat",
                "select_cat",
                "unbind_stack",
                "move_view_after_cat",
            ]
        }
    },
)(x)  # fails
