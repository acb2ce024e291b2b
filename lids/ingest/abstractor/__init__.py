"""Static analysis of notebooks and scripts. Nothing that they contain is run or imported."""

from .analysis import abstract
from .model import (
    ApiKind,
    Call,
    Control,
    Family,
    Input,
    Notebook,
    Operation,
    Selection,
    Statement,
)

__all__ = [
    "ApiKind",
    "Call",
    "Control",
    "Family",
    "Input",
    "Notebook",
    "Operation",
    "Selection",
    "Statement",
    "abstract",
]
