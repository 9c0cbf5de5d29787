import torch
from torch import nn


class Powers(nn.Module):
    def forward(self, t):
        columns = [t]
        columns.extend(columns[-1] * t for _ in range(3))
        return torch.stack(columns, dim=-1)


program = torch.export.export(Powers(), (torch.rand(2),), strict=True)
print(program.module()(torch.tensor([2.0, 3.0])).tolist())
