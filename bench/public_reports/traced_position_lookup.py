# The traced lookup goes out of range, though each of these positions is in the table.
import torch
from torch import nn


class Lookup(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(10, 2)

    def forward(self, positions):
        positions += 4
        return self.table(positions)


lookup = Lookup()
positions = torch.tensor([0, 3])
expected = lookup(positions)
traced = torch.jit.trace(lookup, torch.tensor([0, 0]), check_trace=False)
torch.testing.assert_close(traced(positions), expected)
