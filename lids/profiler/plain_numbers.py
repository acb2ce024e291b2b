"""The quick way to read a batch of numbers as programs write them: 12, -0.5, 1e-05."""

import re
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..tables.format import POINT
from ..tables.numbers import read_numbers
from ..tables.texts import flatten
from ..tables.views import INLINE_BYTES, LENGTH, PREFIX, take_texts, views_of
from .codes import padded_decimals
from .counting import CountedTexts

_PROBED = 16
_PLAIN = re.compile(r"-?[0-9]{1,18}(?P<fraction>\.[0-9]+|[.0-9]*[eE][-+][0-9]{2,3})?")


def read_plain_numbers(cells: pa.Array) -> tuple[NDArray[Any], Counter[str], frozenset[int]] | None:
    """Return the numbers in string views, the placeholders among them, and `padded_decimals`.

    None says that some cell needs a closer look, or that the numbers read two ways.
    """
    is_plain = _plain_starts().take(views_of(cells)[:, PREFIX].astype(np.uint16))
    plain = cells if is_plain.all() else take_texts(cells, np.flatnonzero(is_plain))
    probe = [_PLAIN.fullmatch(text) for text in plain.slice(0, _PROBED).to_pylist()]
    fractions = [found["fraction"] for found in probe if found and found["fraction"]]
    # Before three digits, every point may mark thousands.
    if not probe or not all(probe) or {*map(len, fractions)} == {len(".000")}:
        return None
    placeholders = Counter[str]()
    if len(plain) < len(cells):
        rest = CountedTexts.from_cells(take_texts(cells, np.flatnonzero(~is_plain)))
        others, _, placeholders = rest.without_placeholders()
        if len(others):
            return None
    # Long cells lie scattered, and a parser that waits for each is slower than copying them first.
    is_scattered = views_of(plain)[:_PROBED, LENGTH].mean() > INLINE_BYTES
    texts = flatten(plain) if is_scattered else plain
    try:
        numbers = texts.cast(pa.float64() if fractions else pa.int64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if not fractions:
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
