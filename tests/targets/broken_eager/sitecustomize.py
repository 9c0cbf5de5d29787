"""With this folder on PYTHONPATH, eager's `sigmoid` fails in the way that FAULT names."""

import os
import signal

import torch


def sigmoid(*_args, **_kwargs):
    if os.environ["FAULT"] == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if os.environ["FAULT"] == "assert":
        raise RuntimeError('false INTERNAL ASSERT FAILED at "/src/UnaryOps.cpp":7, please report')
    raise RuntimeError("not implemented here")


torch.Tensor.sigmoid = sigmoid
