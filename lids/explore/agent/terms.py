"""The terms that a column can be filtered by, and the rows that each of them keeps."""

import operator
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..variables import CATEGORY, DATE, ORDINAL, RARE, TEXT, Mask, Variable

CONTAINS = "contains"
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATORS = (*COMPARISONS, CONTAINS)
RANGES = ("<", "<=", ">", ">=")

_MOST_TERMS, _MOST_WORDS, _CELLS_READ = 48, 16, 1000
_WORD = re.compile(r"[^\W\d_][^\W_]{2,19}")
_EMPTY_WORD = re.compile(
    "about|after|all|also|and|any|are|been|but|can|com|could|did|for|from|had|has|have|her|him|his|"
    "how|https?|into|its|just|more|not|one|our|out|she|than|that|the|their|them|then|there|these|"
    "they|this|too|very|was|were|what|when|which|while|who|will|with|would|www|you|your",
    re.IGNORECASE,
)


def suits(column: Variable, name: str) -> bool:
    """Whether an operator means anything for a column."""
    if column.profile.sensitivity:  # a stand-in would pick nothing from the user's own table
        return False
    if name == CONTAINS:
        return column.numbers is None and (column.kind == TEXT or len(column.levels) > 12)
    if name == "==":
        return not column.is_binned and column.sizes.max() >= RARE
    if name == "!=":  # of two values, the other one says it better
        return suits(column, "==") and len(column.levels) > 2
    return column.is_ordered


def terms_of(column: Variable, name: str) -> list[Any]:
    if name == CONTAINS:
        return common_words(column)
    if name in ("==", "!="):
        return [column.value(at) for at in np.flatnonzero(column.sizes >= RARE)[:_MOST_TERMS]]
    terms = [*column.edges]
    if column.kind == ORDINAL:  # "at most the least" would be a roundabout ==
        levels = range(name == "<=", len(column.levels) - (name == ">="))
        terms = [column.value(at) for at in levels]
    return terms[:: len(terms) // _MOST_TERMS + 1]


def passing(column: Variable, name: str, term: Any) -> Mask:
    """Return the rows that a filter keeps. As in pandas, a missing value passes only `!=`."""
    if name == CONTAINS:
        return containing(column, term)
    if name in ("==", "!="):
        return COMPARISONS[name](column.codes, column.levels.get_loc(term))
    limit = pd.Timestamp(term).timestamp() if column.kind == DATE else term
    return COMPARISONS[name](column.numbers, limit)


def common_words(column: Variable) -> list[str]:
    """Return words that several different cells share, and that are not in nearly all."""
    codes = column.codes[column.codes >= 0]
    present, sizes = np.unique(codes[:: len(codes) // _CELLS_READ + 1], return_counts=True)
    rows, cells = Counter[str](), Counter[str]()
    for cell, size in zip(column.levels[present], sizes.tolist(), strict=True):
        words = dict.fromkeys(_WORD.findall(cell[:500]), size)
        rows.update(words)
        cells.update(words.keys())
    least = 3 if column.kind == CATEGORY else RARE
    return [
        word
        for word, size in rows.most_common()
        if cells[word] >= least
        and RARE <= size < 0.8 * sizes.sum()
        and not _EMPTY_WORD.fullmatch(word)
    ][:_MOST_WORDS]


def containing(column: Variable, word: str) -> Mask:
    is_sample = len(column.codes) < len(column.levels)
    cells = column.levels[column.codes] if is_sample else column.levels
    found = np.asarray(cells.str.contains(word, regex=False), bool)
    return (found if is_sample else found[column.codes]) & (column.codes >= 0)
