import pyro
import pyro.distributions as dist
import torch
from pyro.infer import TraceTMC_ELBO


def model():
    pyro.sample("z", dist.Bernoulli(0.3), infer={"enumerate": "parallel"})


loss = TraceTMC_ELBO(max_plate_nesting=0).loss(model, lambda: None)
torch.testing.assert_close(loss, 0.0, rtol=0, atol=1e-5)
