"""Fuzzing and differential testing for PyTorch. Importing this does not import torch."""

from . import _core
from ._commands import check, fuzz, generate, reduce
from ._compare import Comparison, RouteResult, assert_consistent, compare
from ._core import Error
from ._findings import Finding, finding, findings, report
from ._flows import FlowCheck, check_flow

__version__ = _core.version
__all__ = [
    "Comparison",
    "Error",
    "Finding",
    "FlowCheck",
    "RouteResult",
    "assert_consistent",
    "check",
    "check_flow",
    "compare",
    "finding",
    "findings",
    "fuzz",
    "generate",
    "reduce",
    "report",
]
