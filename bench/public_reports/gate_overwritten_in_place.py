# torch.compile complains about an in-place operation in this gate.
import torch
from torch import nn

torch.manual_seed(0)
gate = nn.Sequential(nn.Linear(4, 4), nn.Sigmoid(), nn.LeakyReLU(0.1, inplace=True))
fast_gate = torch.compile(gate, backend="aot_eager")
score = fast_gate(torch.randn(2, 4)).mean()
score.backward()
print(gate[0].bias.grad)
