"""Report the counts with the newest row filled in, then start over."""

import torch
from torch import nn


class Tally(nn.Module):
    def forward(self, counts, newest):
        report = counts.select_scatter(newest, 0, 2)
        counts.fill_(0)
        return report


tally = torch.compile(Tally())
counts = torch.tensor([[3, 1], [4, 1], [0, 0]])
print("report:", tally(counts, torch.tensor([5, 9])).tolist())
print("counts:", counts.tolist())
