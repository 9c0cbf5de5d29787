import unittest

import torch


class ReverseGradient(torch.autograd.Function):
    @staticmethod
    def forward(features):
        return features * 1.0

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def backward(ctx, upstream):
        return -0.5 * upstream


def domain_loss(features):
    return ReverseGradient.apply(features).square().sum()


def adversarial_direction(features):
    return torch.func.grad(domain_loss)(features)


class AdversarialTest(unittest.TestCase):
    def test_direction_is_reversed(self):
        direction = torch.compile(adversarial_direction, backend="aot_eager")
        self.assertEqual(direction(torch.tensor([1.0, -3.0])).tolist(), [-1.0, 3.0])


if __name__ == "__main__":
    unittest.main()
