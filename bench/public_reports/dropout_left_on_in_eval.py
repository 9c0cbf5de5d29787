# Same seed, eval mode, and the compiled head still answers differently.
import torch
import torch.nn.functional as F
from torch import nn


class Head(nn.Module):
    def forward(self, tokens):
        return F.dropout(tokens, 0.25).sum(dim=1)


def seeded(head, tokens):
    torch.manual_seed(7)
    with torch.no_grad():
        return head(tokens)


head = Head().eval()
tokens = torch.arange(48.0).view(3, 16)
print("plain   ", seeded(head, tokens))
print("compiled", seeded(torch.compile(head), tokens))
