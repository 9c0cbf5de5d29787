import io

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x // 1.0


model = Model()
x = torch.arange(2)
eager = model(x)
scripted = torch.jit.trace(model, (x.clone(),), check_trace=False)
file = io.BytesIO()
torch.jit.save(scripted, file)
file.seek(0)
compiled = torch.jit.load(file)(x)
torch.testing.assert_close(compiled, eager)
