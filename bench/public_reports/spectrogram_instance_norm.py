import torch
from torch import nn

torch.manual_seed(2)
normalize = nn.InstanceNorm1d(2)
spectrogram = torch.randn(1, 2, 600_000) * 3 + 20

plain = normalize(spectrogram)
compiled = torch.compile(normalize)(spectrogram)
print("largest gap:", (plain - compiled).abs().max().item())
print("MATCH" if torch.allclose(plain, compiled, rtol=1e-7, atol=1e-8) else "MISMATCH")
