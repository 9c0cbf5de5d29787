"""Heights along a trail are stored as one-byte steps."""

import numpy as np
import torch


@torch.compile(backend="eager")
def heights(steps):
    return np.cumsum(steps)


steps = np.array([40, 55, 60, -10, 35], dtype=np.int8)
profile = heights(steps)
print("profile:", profile.tolist(), "summit:", profile.max())
