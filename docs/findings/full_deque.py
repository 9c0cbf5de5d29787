import collections

import torch


def f(x, q):
    q.appendleft(1)
    return x + 1


def run(fn):
    q = collections.deque([3, 1, 2], maxlen=3)
    fn(torch.ones(2), q)
    return q[0]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
