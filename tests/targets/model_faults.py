"""Backends that spoil `silu`, each under one condition that a whole model must be used in."""

import torch
import torch.nn.functional as F


def spoiling(is_due, spoil=lambda out, x: out + 0.5):
    def backend(graph, _):
        class Spoiling(torch.fx.Interpreter):
            def call_function(self, target, args, kwargs):
                out = super().call_function(target, args, kwargs)
                return spoil(out, args[0]) if target is F.silu and is_due(graph, args[0]) else out

        return lambda *inputs: Spoiling(graph).run(*inputs)

    return backend


def drops_out(graph):
    return any(node.target is F.dropout and node.args[2] for node in graph.graph.nodes)


def is_the_third_shape(x, shapes=[]):  # noqa: B006
    shapes += [x.shape] * (x.shape not in shapes)
    return shapes.index(x.shape) == 2


always = spoiling(lambda graph, x: True)
slightly = spoiling(lambda graph, x: True, lambda out, x: out * 1.001)
at_one_length_in_eight = spoiling(lambda graph, x: x.size(1) % 8 == 5)
in_training = spoiling(lambda graph, x: drops_out(graph))
on_the_third_shape = spoiling(lambda graph, x: is_the_third_shape(x))
after_tanh = spoiling(lambda graph, x: any(n.target is torch.tanh for n in graph.graph.nodes))
at_one_value = spoiling(lambda graph, x: (x == 0.625).any())
in_the_gradient = spoiling(lambda graph, x: True, lambda out, x: out + x - x.detach())
