"""The bars of a column's histogram."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_LARGEST_EXACT = 2**40  # far below where a float would misplace an edge


class Bar(NamedTuple):
    start: float  # these three as shares of the drawing
    width: float
    height: float
    rows: int


def bars(counts: Sequence[int], least: Any, greatest: Any) -> list[Bar]:
    """Equal bins hold unequal numbers of integers, and would draw an even spread as a comb."""
    edges = list(range(len(counts) + 1))
    if type(least) is int and type(greatest) is int and max(-least, greatest) < _LARGEST_EXACT:
        shares = (number / len(counts) for number in range(1, len(counts)))
        inner = (math.ceil(least * (1 - share) + greatest * share) - least for share in shares)
        edges = [0, *inner, greatest - least + 1]
    bins = [(a, b - a, rows) for (a, b), rows in zip(pairwise(edges), counts, strict=True) if a < b]
    tallest = max(rows / width for _, width, rows in bins) or 1
    return [
        Bar(at / edges[-1], width / edges[-1], rows / width / tallest, rows)
        for at, width, rows in bins
    ]
