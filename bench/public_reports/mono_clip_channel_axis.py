import torch


def as_batch(clip):
    clip = clip.to(torch.float32)
    clip.unsqueeze_(1)
    return clip * 0.5


prepare = torch.compile(as_batch, backend="eager")
for dtype in (torch.int16, torch.float32):
    try:
        print(dtype, tuple(prepare(torch.ones(2, 5, dtype=dtype)).shape))
    except Exception as problem:
        print(dtype, "was not prepared:", type(problem).__name__)
