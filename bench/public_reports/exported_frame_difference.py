# One blank frame serves as the example for both inputs.
import torch
from torch import nn


class Motion(nn.Module):
    def forward(self, previous, current):
        return (current - previous).abs().sum(dim=1)


blank = torch.zeros(2, 3)
motion = torch.export.export(Motion(), (blank, blank)).module()
print(motion(torch.ones(2, 3), torch.arange(6.0).view(2, 3)).tolist())
