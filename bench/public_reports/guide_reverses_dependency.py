import pyro
import pyro.distributions as dist
import torch
from pyro.infer import SVI, TraceEnum_ELBO
from pyro.optim import Adam


def weather():
    pressure = pyro.sample("pressure", dist.Normal(0.0, 2.0))
    pyro.sample("storm", dist.Bernoulli(logits=-pressure))


def guide():
    odds = pyro.param("odds", torch.tensor(0.2))
    storm = pyro.sample("storm", dist.Bernoulli(logits=odds), infer={"enumerate": "parallel"})
    pyro.sample("pressure", dist.Normal(1.0 - 2.0 * storm, 1.5))


pyro.set_rng_seed(3)
svi = SVI(weather, guide, Adam({"lr": 0.05}), TraceEnum_ELBO(max_plate_nesting=0))
for _ in range(3):
    print(svi.step())
