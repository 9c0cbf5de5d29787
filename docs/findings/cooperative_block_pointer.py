import torch

# It was seen in Triton's interpreter, which `torchrift check` provides.
device = "cuda" if torch.cuda.is_available() else "cpu"
if device == "cuda":
    torch.set_default_device(device)
else:
    from torchrift_runtime.interpreter import stand_in_for_a_gpu

    stand_in_for_a_gpu()


def f(x):
    return x.sum()


x = torch.arange(2.0)
eager = f(x)
compiled = torch.compile(
    f,
    options={
        "triton.use_block_ptr": True,
        "triton.force_cooperative_reductions": True,
        "cpu_backend": "triton",
    },
)(x)
torch.testing.assert_close(compiled, eager)
