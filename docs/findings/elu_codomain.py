import pyro.distributions.transforms as T
import torch

torch.set_default_dtype(torch.float64)
t = T.ELUTransform()
y = t(torch.tensor(-1.13))
assert t.codomain.check(y).all()
