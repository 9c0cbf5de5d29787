import pytest
import torch


def premultiply(image):
    try:
        alpha = image.select(0, 3)
    except IndexError:
        alpha = torch.ones_like(image[0])
    return image[:3] * alpha


@pytest.fixture
def compiled():
    torch.compiler.reset()
    return torch.compile(premultiply, backend="eager")


@pytest.mark.parametrize(("channels", "level"), [(4, 0.25), (3, 0.5)])
def test_premultiply(compiled, channels, level):
    result = compiled(torch.full((channels, 2, 2), 0.5))
    assert torch.equal(result, torch.full((3, 2, 2), level))
