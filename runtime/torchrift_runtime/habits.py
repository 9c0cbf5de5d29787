"""What the target's compiler says of itself: its switches, and the patterns that it looks for."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from typing import Any

CONFIGS = ("inductor", "dynamo", "functorch")
PASSES = "torch._inductor.fx_passes."

Chain = tuple[str, ...]


def switches() -> dict[str, bool]:
    """Each setting that is on or off, with its default."""
    found: dict[str, bool] = {}
    for owner in CONFIGS:
        config: Any = importlib.import_module(f"torch._{owner}.config")
        try:
            settings = config.get_config_copy()
        except (AttributeError, TypeError):  # 2.0 has none, and that of 2.1 cannot copy a module
            continue
        found |= {f"{owner}.{name}": on for name, on in settings.items() if isinstance(on, bool)}
    return found


def _name_of(function: Any) -> str:
    packet = getattr(function, "overloadpacket", function)
    return str(getattr(packet, "__name__", packet))


def _chains(pattern: Any) -> Iterator[Chain]:
    """The operators on each way from an input to the result."""
    if isinstance(pattern, (list, tuple)):
        for item in pattern:
            yield from _chains(item)
    elif hasattr(pattern, "fns"):
        operands = [*getattr(pattern, "args", ()), *getattr(pattern, "kwargs", {}).values()]
        for start in set(_chains(operands)) or {()}:
            yield (*start, _name_of(pattern.fns[0]))
    elif hasattr(pattern, "outputs") or hasattr(pattern, "pattern"):
        yield from _chains(getattr(pattern, "outputs", None) or pattern.pattern)


def _passes(value: object) -> Iterator[Any]:
    if type(value).__name__ == "PatternMatcherPass":
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            if type(item).__name__ == "PatternMatcherPass":
                yield item


def patterns() -> list[list[Chain]]:
    """For each handler that is registered by now, the chains of its patterns."""
    by_handler: dict[str, set[Chain]] = {}
    modules = [module for name, module in sys.modules.items() if name.startswith(PASSES)]
    for module in modules:
        for matcher in (found for value in vars(module).values() for found in _passes(value)):
            for entry in (entry for entries in matcher.patterns.values() for entry in entries):
                # Those that replace a traced function have no handler, and go by their result.
                handler = getattr(getattr(entry, "handler", None), "__name__", "")
                for chain in _chains(entry.pattern):
                    by_handler.setdefault(handler or chain[-1], set()).add(chain)
    return [sorted(chains) for _, chains in sorted(by_handler.items())]
