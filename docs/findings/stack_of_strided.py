import torch


def f(x):
    return torch.stack([x.unbind(-1)[0]])


base = torch.arange(18.0).reshape(3, 3, 2)
x = base[::2]
eager = f(x)
compiled = torch.compile(
    f,
    options={
        "pre_grad_fusion_options": {
            name + "_pass": {}
            for name in [
                "normalization",
                "remove_split_with_size_one",
                "merge_stack_tahn_unbind",
                "split_cat_to_slices",
                "unbind_cat_to_view",
                "split_stack_to_cats",
                "unbind_stack_to_slices",
                "move_reshape_out_of_split_stack",
            ]
        }
    },
)(x)
torch.testing.assert_close(compiled, eager)
