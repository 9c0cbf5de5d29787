import pyro.distributions.transforms as T
import torch
import torch.distributions as td

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
td.Distribution.set_default_validate_args(False)
base = td.Normal(torch.linspace(0.5, 1.0, 4).reshape(2, 2), 1.0)
flow = td.TransformedDistribution(
    base, [T.DiscreteCosineTransform(dim=-2), td.AffineTransform(0.5, -2.0, event_dim=2)]
)
x = torch.linspace(-1.13, 1.27, 4).reshape(2, 2)
y = td.ComposeTransform(flow.transforms)(x)
actual = flow.batch_shape + flow.event_shape
expected = (2, 2)
assert actual == expected, (actual, expected)
actual = flow.log_prob(y).shape
expected = flow.batch_shape
assert actual == expected, (actual, expected)
actual = flow.sample().shape
expected = (2, 2)
assert actual == expected, (actual, expected)
actual = flow.expand((5, *flow.batch_shape)).sample().shape
expected = (5, 2, 2)
assert actual == expected, (actual, expected)
actual = flow.batch_shape
expected = ()
assert actual == expected, (actual, expected)
