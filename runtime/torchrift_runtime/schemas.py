"""The schemas of the target's ATen operators, as data."""

from __future__ import annotations

from typing import Any

import torch

from .frames import Message


def _described(argument: Any) -> Message:
    described = {
        "name": argument.name,
        # `type` calls a dtype or a layout an int.
        "type": str(getattr(argument, "real_type", argument.type)),
        "length": argument.N or 0,
        "is_keyword_only": argument.kwarg_only,
        "has_default": argument.has_default_value(),
        "aliases": argument.alias_info is not None,
    }
    if isinstance(argument.default_value, (bool, int, str, list)):
        described["default"] = argument.default_value
    return described


def overloads_of(name: str) -> list[Message]:
    """Empty when there is no such operator. An argument that is written to `aliases`."""
    packet = getattr(torch.ops.aten, name, None)
    overloads = []
    for overload in packet.overloads() if packet is not None else ():
        operator = getattr(packet, overload)
        overloads.append(
            {
                "name": str(operator),
                "arguments": [_described(argument) for argument in operator._schema.arguments],
                "results": [_described(result) for result in operator._schema.returns],
                "tags": [tag.name for tag in operator.tags],
            }
        )
    return overloads
