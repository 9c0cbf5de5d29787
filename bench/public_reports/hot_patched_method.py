# A reloader swaps the code of a method in place, so that live objects pick up an edit.
import torch
from torch import nn


class Tariff:
    def charge(self, usage):
        return usage * 0.25


class Billing(nn.Module):
    def __init__(self):
        super().__init__()
        self.tariff = Tariff()

    def forward(self, usage):
        return self.tariff.charge(usage).sum()


def edited_charge(self, usage):
    return usage * 0.5 + 1


billing = Billing()
billing.compile(backend="eager")
usage = torch.tensor([4.0, 8.0, 20.0])
print("before the edit:", billing(usage).item())
Tariff.charge.__code__ = edited_charge.__code__
print("after the edit:", billing(usage).item())
