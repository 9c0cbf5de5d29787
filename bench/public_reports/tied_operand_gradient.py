import torch


class Overlap(torch.autograd.Function):
    @staticmethod
    def forward(ctx, left, right):
        ctx.save_for_backward(left, right)
        return (left * right).sum()

    @staticmethod
    def backward(ctx, upstream):
        left, right = ctx.saved_tensors
        return upstream * right, upstream * left


def squared_length(vector):
    return Overlap.apply(vector, vector)


vector = torch.tensor([1.0, -2.0, 4.0], requires_grad=True)
torch.compile(squared_length, backend="aot_eager")(vector).backward()
torch.testing.assert_close(vector.grad, 2 * vector.detach())
print(vector.grad)
