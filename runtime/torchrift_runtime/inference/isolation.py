"""Runs a function in a fork, since a model may count its calls, print or use up a data loader."""

from __future__ import annotations

import os
import pickle
import signal
import warnings
from typing import Callable, TypeVar

import torch

MOST_SECONDS = 60

Result = TypeVar("Result")


def in_fork(function: Callable[[], Result]) -> Result | None:
    """None when it raises, dies or takes too long."""
    reading, writing = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
        if child == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(MOST_SECONDS)
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
                with open(writing, "wb") as answer:
                    answer.write(pickle.dumps(function()))
            finally:
                os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    has_ended_well = os.waitpid(child, 0)[1] == 0
    return pickle.loads(data) if data and has_ended_well else None
