import math

import pyro.distributions.transforms as T
import pytest
import torch
import torch.distributions as td
import torchrift as api

KINDS = {
    "coupling": lambda: T.affine_coupling(4),
    "autoregressive": lambda: T.affine_autoregressive(4),
    "spline": lambda: T.spline_coupling(4),
}


def points():
    return torch.linspace(-2, 2, 24).view(6, 4).roll(5)


def flow_of(kind):
    torch.manual_seed(0)
    return [KINDS[kind]() for _ in range(8)]


def spoil(layer, method):
    real = getattr(type(layer), method)
    members = {method: lambda self, *values: real(self, *values) + 0.01}
    layer.__class__ = type("Spoiled", (type(layer),), members)


@pytest.mark.parametrize("kind", KINDS)
def test_eight_right_layers_pass_and_a_spoiled_one_is_named(kind):
    base = td.Independent(td.Normal(torch.zeros(4), 1), 1)
    right = api.check_flow(td.TransformedDistribution(base, flow_of(kind)), points())
    assert right and (right.held, right.not_compared) == (8 * 4 + 1, ())
    for method, law in [("log_abs_det_jacobian", "jacobian"), ("_inverse", "inverse")]:
        layers = flow_of(kind)
        spoil(layers[5], method)
        result = api.check_flow(td.ComposeTransform(layers), points())
        assert (bool(result), result.layer, result.law) == (False, "5", law)


def test_callables_over_float32_weights_and_modules_that_return_pairs():
    weight = torch.tensor([[2.0, 1.0], [0.0, 3.0]])
    forward, inverse = (lambda x: x @ weight), (lambda y: y @ weight.inverse())
    assert api.check_flow((forward, inverse, lambda x: math.log(6)), points()[:, :2])
    wrong = api.check_flow(forward, points()[:, :2], inverse=inverse, log_det=lambda x, y: 0.0)
    assert "is 0, but that of its Jacobian is 1.79176" in wrong.detail

    class Scale(torch.nn.Module):
        def forward(self, z):
            return 2 * z, z.new_full(z.shape[:1], z.size(1) * math.log(2))

        def inverse(self, z):
            return z / 3, None

    assert api.check_flow([Scale()], points()).law == "inverse"


def test_saturation_is_no_fault_and_hides_none_in_other_rows():
    x = torch.tensor([[-800.0], [-40.0], [0.0], [18.0], [200.0]])
    for transform in (td.SigmoidTransform(), td.TanhTransform(), td.SoftplusTransform()):
        assert api.check_flow(transform, x), transform
    assert api.check_flow((torch.tanh, torch.atanh, torch.ones_like), x).law == "jacobian"


def test_a_flow_is_left_as_it_was_and_what_is_not_tried_is_said():
    layer = T.BatchNorm(4)
    result = api.check_flow(layer.inv, points())
    assert not layer.moving_mean.any() and layer.gamma.dtype == torch.float32
    assert any("mixes the members of a batch" in part for part in result.not_compared)
    with pytest.raises(api.Error, match="a str is no flow"):
        api.check_flow("planar", points())
    with pytest.raises(api.Error, match="raises RuntimeError"):
        api.check_flow(T.affine_coupling(7), points())
