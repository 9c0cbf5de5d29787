"""A library's own operators. FAULT names how they go wrong; without it they are right."""

import os

import torch


def clone(x):
    fault = os.environ.get("FAULT")
    if fault == "raise":
        raise OverflowError("another fault")
    can_add = x.is_floating_point() and x.element_size() > 1  # float8 has no arithmetic
    return torch.clone(x) + 1 if fault and can_add else torch.clone(x)


def flip(x, dims):
    if os.environ.get("FAULT"):
        raise ValueError("<img src=x onerror=document.title=name &\n> ``` </script>")
    return torch.flip(x, dims)


def shifted_backend(graph, _):
    return lambda *inputs: [t + 1 if t.is_floating_point() else t for t in graph(*inputs)]


def softmax(x, dim, dtype=None):
    return torch.softmax(x, dim, dtype=dtype)


def relu(x):
    return torch.relu(x)


def sub(x, *args, **kwargs):
    """FAULT lists the dtypes for which it is wrong."""
    out = torch.sub(x, *args, **kwargs)
    is_wrong = str(getattr(x, "dtype", "")) in os.environ.get("FAULT", "").split()
    return out + 1 if is_wrong else out
