import torch


@torch.compile
def update_taps(taps, slots, corrections):
    taps.index_add_(0, slots, corrections)
    taps += taps.flip(0)


taps = torch.arange(18.0).view(6, 3)
update_taps(taps, torch.tensor([1, 4]), torch.full((2, 3), 10.0))
print(taps[:, 0].tolist())
assert torch.equal(taps, taps.flip(0)), "the filter should be symmetric"
