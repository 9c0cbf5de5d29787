import torch
import torch._inductor.config


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.arange(4).reshape(2, 2).to(torch.float8_e5m2)

    def forward(self, x):
        return torch.nn.functional.linear(x, self.w)


model = Model()
x = torch.arange(2).to(torch.float8_e5m2)
model(x)  # works
optimized = torch.compile(model, options={"freezing": True})
optimized1 = torch._inductor.config.patch(freezing=True)(lambda *args: optimized(*args))
torch.no_grad()(lambda *args: optimized1(*args))(x)  # fails
