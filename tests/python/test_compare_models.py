import copy
import sys
import threading
from pathlib import Path

import pytest
import torch
import torchrift as api
from torch import nn

sys.path.append(str(Path(__file__).resolve().parents[1] / "targets"))
import model_faults


class Block(nn.Module):
    def __init__(self, activation):
        super().__init__()
        self.linear, self.act = nn.Linear(4, 4), activation

    def forward(self, x, *, gain):
        return x + self.act(self.linear(x)) * gain


class Stack(nn.Module):
    def __init__(self, faulty):
        super().__init__()
        self.layers = nn.ModuleList(
            Block(nn.SiLU() if i == faulty else nn.Tanh()) for i in range(4)
        )

    def forward(self, input_ids, mode=1.0):
        for layer in self.layers:
            input_ids = layer(input_ids, gain=mode)
        return input_ids


@pytest.mark.parametrize("backend", [model_faults.always, model_faults.in_the_gradient])
def test_the_layer_is_named_with_its_line(backend):
    result = api.compare(Stack(2), input_ids=torch.randn(3, 4), backend=backend, dynamic=True)
    assert (result.stage, result.module) == ("backend:backend", "layers.2.act")
    assert "self.act(self.linear(x))" in result.routes[result.stage].module_place
    with pytest.raises(AssertionError, match=r"first in layers\.2\.act"):
        api.assert_consistent(Stack(2), torch.randn(3, 4), backend=backend)


def test_keywords_reach_the_model_on_routes_that_trace():
    routes = ["aot", "export", "fx", "jit"]
    result = api.compare(Stack(9), input_ids=torch.randn(3, 4), kwargs={"mode": 2.0}, routes=routes)
    assert {name: r.verdict for name, r in result.routes.items()} == dict.fromkeys(routes, "agree")


def test_settings_reach_the_compiler_and_wrong_ones_are_no_finding():
    kinds = []

    def backend(graph, inputs):
        kinds.extend(map(type, inputs))
        return graph

    assert api.compare(torch.sin, torch.ones(3), backend=backend, dynamic=True)
    assert torch.SymInt in kinds
    for settings in ({"backend": "no_such_backend"}, {"mode": "fastest"}, {"backend": 3}):
        with pytest.raises(api.Error):
            api.compare(torch.sin, torch.ones(3), **settings)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_what_deepcopy_refuses_is_compared():
    model = nn.Sequential(nn.utils.weight_norm(nn.Linear(4, 4)), nn.SiLU())
    model.lock, model.cache = threading.Lock(), [model(torch.ones(4))]
    with pytest.raises((RuntimeError, TypeError)):
        copy.deepcopy(model)
    assert api.compare(model, torch.randn(2, 4), backend="aot_eager")
    assert api.compare(model, torch.randn(2, 4), backend=model_faults.always).module == "1"


def test_eagers_fast_path_for_transformers_is_no_discrepancy():
    layer = nn.TransformerEncoderLayer(4, 2, 4, batch_first=True)
    model = nn.TransformerEncoder(layer, 1).eval().requires_grad_(False)
    padding = torch.tensor([[False, False], [False, True]])
    code = torch.backends.mha.get_fastpath_enabled.__code__
    result = api.compare(model, torch.randn(2, 2, 4), src_key_padding_mask=padding, routes="aot")
    assert result.consistent
    assert "on purpose" in result.routes["aot"].detail
    assert torch.backends.mha.get_fastpath_enabled.__code__ is code


def test_a_product_may_overflow_in_another_order():
    def from_the_end(graph, _):
        return lambda x: [x.flip(0).prod()]

    def product(x):
        return x.prod()

    overflowing = torch.tensor([0.0, 1e30, 1e30])
    assert from_the_end(None, None)(overflowing)[0].isnan()
    result = api.compare(product, overflowing, backend=from_the_end)
    assert "some order" in result.routes["backend:from_the_end"].detail
    wrong = api.compare(product, torch.arange(3.0), backend=lambda *_: lambda x: [x.sum()])
    assert wrong.stage == "backend:<lambda>"
