"""With this folder on PYTHONPATH, ATen has four more operators, which Inductor decomposes."""

import os
import signal

import torch
from torch._inductor.decomposition import decompositions

library = torch.library.Library("aten", "FRAGMENT")


def define(schema, kernel, decomposition, tags=()):
    name = library.define(schema, tags=tags)
    library.impl(name, kernel, "CPU")
    library.impl(name, lambda x, *_args, **_kwargs: x.new_empty(x.shape), "Meta")
    decompositions[getattr(torch.ops.aten, name).default] = decomposition


def blend(x, other, dim, *, gain=1.0):
    if x.dtype not in (torch.float32, torch.float64):
        raise RuntimeError("blend takes wide floats")
    return (x.flip(dim) + other * gain).contiguous()


def blend_without_its_gain(x, other, dim, *, gain=1.0):
    return x.flip(dim) + other


def crash(_x):
    os.kill(os.getpid(), signal.SIGKILL)


define(
    "blend(Tensor self, Tensor other, int dim, *, float gain=1.0) -> Tensor",
    blend,
    blend_without_its_gain,
)
define("brittle(Tensor self) -> Tensor", crash, torch.clone)
define("jitter(Tensor self) -> Tensor", torch.clone, torch.clone, torch.Tag.nondeterministic_seeded)
define("peek(Tensor(a) self) -> Tensor(a)", torch.clone, torch.clone)
