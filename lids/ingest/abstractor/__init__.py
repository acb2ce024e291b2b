"""Static analysis of notebooks and scripts. Nothing that they contain is run or imported."""

from .analysis import abstract
from .model import (
    ApiKind,
    Call,
    Control,
    Derivation,
    Family,
    Input,
    Join,
    Notebook,
    Operation,
    Origin,
    Output,
    Selection,
    Statement,
)

__all__ = [
    "ApiKind",
    "Call",
    "Control",
    "Derivation",
    "Family",
    "Input",
    "Join",
    "Notebook",
    "Operation",
    "Origin",
    "Output",
    "Selection",
    "Statement",
    "abstract",
]
