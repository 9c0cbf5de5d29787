"""Clip the gradient that reaches a hidden value, which the compiled function also returns."""

import torch

gain = torch.tensor([1.0, 2.0], requires_grad=True)


@torch.compile(backend="aot_eager")
def energy(drive):
    hidden = gain * drive
    return hidden, hidden.square().sum()


hidden, loss = energy(torch.tensor([3.0, 4.0]))
hidden.register_hook(lambda grad: None if grad is None else grad.clamp(-1, 1))
loss.backward()
print("gradient:", gain.grad.tolist())
