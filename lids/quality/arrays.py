"""Small operations on arrays that several checks need."""

import re
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_DIGITS_KEPT = 12  # a float's last digits are noise from arithmetic
_IN_ASCII = {r"\pL": "A-Za-z", r"\p{Lu}": "A-Z", r"\p{Ll}": "a-z", r"\pZ": " "}
_CLASS = "|".join(map(re.escape, _IN_ASCII))


def matches(texts: pa.Array, pattern: str) -> Mask:
    # Compiling a Unicode class takes a hundred times as long as matching a sample does.
    if "\\p" in pattern and pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        pattern = _for_ascii(pattern)
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


@cache
def _for_ascii(pattern: str) -> str:
    r"""
    >>> _for_ascii(r"^\p{Lu}[\pL9]")
    '^[A-Z][A-Za-z9]'
    """

    def narrow(part: re.Match[str]) -> str:
        if part[0] in _IN_ASCII:
            return f"[{_IN_ASCII[part[0]]}]"
        return re.sub(_CLASS, lambda name: _IN_ASCII[name[0]], part[0])

    return re.sub(rf"{_CLASS}|\\.|\[(\\.|[^]])*]", narrow, pattern)


def totals(groups: Integers, counts: Integers, size: int = 0) -> Integers:
    """Add up `counts` within each group."""
    return np.bincount(groups, counts, size).astype(np.int64)


def sample(items: NDArray[Any], most: int) -> NDArray[Any]:
    """Return at most `most` items in their order, and the same ones each time."""
    if len(items) <= most:
        return items
    return items[np.sort(np.random.default_rng(0).choice(len(items), most, replace=False))]


def quantile(numbers: Floats, counts: Integers, share: float) -> float:
    """Of ascending numbers that occur `counts` times each."""
    return float(numbers[counts.cumsum().searchsorted(share * counts.sum())])


def last_digit(numbers: Floats) -> Integers:
    """Return the power of ten of each number's last digit that is not 0.

    >>> last_digit(np.array([1200, 7, 0.25])).tolist()
    [2, 0, -2]
    """
    sizes = np.clip(np.abs(np.where(numbers == 0, 1, numbers)), 1e-200, 1e200)
    powers = np.floor(np.log10(sizes)).astype(int) - _DIGITS_KEPT + 1
    digits = np.round(sizes / 10.0**powers).astype(np.int64)
    return powers + sum(digits % 10**n == 0 for n in range(1, _DIGITS_KEPT + 1))


def crosses_smoothly(margins: Floats) -> bool:
    """Whether the negative margins are only the tail of the others, as late deliveries are.

    Beyond a real limit there are either far fewer rows than just inside it, or none just inside.
    """
    beyond = -margins[margins < 0]
    width = np.median(beyond)
    inside = np.count_nonzero((margins >= 0) & (margins <= width))
    return bool(0.3 <= inside / np.count_nonzero(beyond <= width) <= 10)
