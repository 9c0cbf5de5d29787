import torch


@torch.jit.script
def local_hour(utc: torch.Tensor, offset: float) -> torch.Tensor:
    hour = utc + offset
    hour %= 24.0
    return hour


print(local_hour(torch.tensor([2.0, 7.5, 23.0]), -8.0).tolist())
