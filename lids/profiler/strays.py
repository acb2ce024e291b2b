"""Decide whether the cells that do not fit a format are strays, or make the column text."""

import numpy as np
import pyarrow.compute as pc

from ..tables.texts import matches
from .codes import are_codes, is_named_like_code
from .tally import Tally

# The share of a column's cells that may be strays of any kind. Typos leave a number a number, but
# a date that they have hit is best kept as text, by which keys can still be matched.
_MOST_STRAYS = {"int": 0.05, "date": 0.02, "boolean": 0.01}
_VALUES_FOR_ONE_STRAY = 9
# Up to half of a column may be a few texts that stand in for values, such as (X) or <0.5.
_MOST_STAND_INS, _LEAST_DISTINCT = 3, 10
_MOST_LEVELS, _ROWS_OF_A_LEVEL, _SHARE_OF_A_LEVEL = 30, 5, 0.01
_BOUND = r"^([<>≤≥]=?) ?[-0-9.,]+%?$"


def are_strays(name: str, kind: str, values: Tally, strays: Tally, slack: float = 1) -> bool:
    """`slack` widens the limits, for a sample of the column."""
    assert strays.texts is not None
    fitting, unfit = int(values.weights.sum()), int(strays.weights.sum())
    if unfit > slack * fitting or _are_levels(values, strays):
        return False
    is_whole = not values.fractional
    if kind == "int" and (
        is_named_like_code(name, is_whole=is_whole) or are_codes(strays.texts, is_whole=is_whole)
    ):
        return False
    if unfit <= slack * _MOST_STRAYS[kind] * (fitting + unfit):
        return True
    if unfit == 1 and fitting >= _VALUES_FOR_ONE_STRAY and kind != "boolean":
        return True
    # A text with digits that stands once is a typo, and no stand-in.
    is_typo = matches(strays.texts, "[0-9]") & ~matches(strays.texts, _BOUND) & (strays.counts < 2)
    stand_ins = pc.replace_substring_regex(strays.texts, _BOUND, r"\1")
    commonest = pc.dictionary_encode(stand_ins).indices.to_numpy()
    rows = np.sort(np.bincount(commonest, np.where(is_typo, 0, strays.weights)))
    others = unfit - rows[-_MOST_STAND_INS:].sum()
    return values.distinct >= _LEAST_DISTINCT and others <= slack * _MOST_STRAYS[kind] * fitting


def _are_levels(values: Tally, strays: Tally) -> bool:
    """Whether a text is one more step of a short scale: X among chromosomes, 3+ among children."""
    rows = values.weights.sum() + strays.weights.sum()
    if values.distinct > _MOST_LEVELS or np.median(values.weights) < _ROWS_OF_A_LEVEL:
        return False
    is_common = strays.weights >= max(_SHARE_OF_A_LEVEL * rows, 2)
    is_step = matches(strays.texts, "[0-9]") & (strays.weights >= _ROWS_OF_A_LEVEL)
    return bool((is_common & (is_step | (2 * strays.weights >= np.median(values.weights)))).any())
