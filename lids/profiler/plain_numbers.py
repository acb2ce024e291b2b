"""The quick way to read a batch of numbers as programs write them: 12, -0.5, 1e-05."""

from collections import Counter
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..tables.format import COMMA, POINT
from ..tables.numbers import read_numbers
from ..tables.texts import flatten
from ..tables.views import PREFIX, take_texts, views_of
from .codes import padded_decimals
from .counting import CountedTexts

_PROBED = 24


def read_plain_numbers(cells: pa.Array) -> tuple[NDArray[Any], Counter[str], frozenset[int]] | None:
    """Return the numbers in string views, the placeholders among them, and `padded_decimals`.

    None says that some cell needs a closer look, or that the numbers read two ways.
    """
    is_plain = _plain_starts().take(views_of(cells)[:, PREFIX].astype(np.uint16))
    plain = cells if is_plain.all() else take_texts(cells, np.flatnonzero(is_plain))
    probe = flatten(plain.slice(0, _PROBED))
    if not len(probe) or (first := (readings := read_numbers(probe)).get(POINT)) is None:
        return None
    is_whole = first.dtype.kind == "i"
    if not is_whole and COMMA in readings:
        return None
    placeholders = Counter[str]()
    if len(plain) < len(cells):
        rest = CountedTexts.from_cells(take_texts(cells, np.flatnonzero(~is_plain)))
        others, _, placeholders = rest.without_placeholders()
        if len(others):
            return None
    try:
        probe.cast(kind := pa.int64() if is_whole else pa.float64())  # a cast is slow to fail
        numbers = plain.cast(kind).to_numpy()
    except pa.ArrowInvalid:
        return None
    if is_whole:
        return numbers, placeholders, frozenset({0})
    # A code such as 10E100 is among the whole numbers.
    whole = np.flatnonzero(numbers == np.floor(numbers))
    if len(whole) and POINT not in read_numbers(flatten(take_texts(plain, whole))):
        return None
    return numbers, placeholders, padded_decimals(plain)


@cache
def _plain_starts() -> NDArray[np.bool_]:
    """By a cell's second and first byte, whether a number starts so. 007 and 0x1F do not."""
    starts, digits = np.zeros((256, 256), bool), slice(ord("0"), ord("9") + 1)
    starts[:, ord("1") : ord("9") + 1] = starts[digits, ord("-")] = starts[digits, ord(".")] = True
    starts[[0, ord(".")], ord("0")] = True
    return starts.ravel()
