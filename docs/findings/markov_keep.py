import pyro
import pyro.distributions as dist
import torch
from pyro.infer import TraceEnum_ELBO


def model():
    p_a = torch.tensor([-1.3, 0.9])
    stages = pyro.markov(range(2), keep=True)
    for t in range(2):
        for s in stages:
            pyro.sample(f"a_{t}_{s}", dist.Categorical(logits=p_a))


def guide():
    q_a = torch.tensor([[-0.7, -1.2], [0.6, 0.5]])
    a = {}
    stages = pyro.markov(range(2), keep=True)
    for t in range(2):
        for s in stages:
            a[t, s] = pyro.sample(
                f"a_{t}_{s}",
                dist.Categorical(logits=q_a[a.get((t, s - 1), 0)]),
                infer={"enumerate": "parallel"},
            )


torch.set_default_dtype(torch.float64)
loss = TraceEnum_ELBO().loss(model, guide)
torch.testing.assert_close(loss, 3.0627179701)  # by brute force
