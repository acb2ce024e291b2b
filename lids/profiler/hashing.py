"""64-bit hashes of whole arrays.

Stored sketches are compared with new ones, so a hash must never change. Arrow and polars do not
promise that of theirs, and the libraries that do take one Python object at a time.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.texts import first_bytes, matches, text_bytes

Hashes = NDArray[np.uint64]

PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,17})(\.\d+)?$"
_LONG_INTEGER = 10**18  # from here on a number is hashed by its digits
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_HIGH_BITS = np.uint64(0x8080808080808080)
_SHORT_ROW = 16  # NumPy is slow along rows of fewer words
_WORDS_AT_ONCE = 1 << 15  # keeps the temporaries in the processor's cache


def _mix(words: Hashes) -> Hashes:
    """SplitMix64: a bijection that spreads every bit over all the others."""
    return _scramble(words + _GOLDEN)


def _scramble(words: Hashes) -> Hashes:
    shifted = words >> np.uint64(30)
    words ^= shifted
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= np.right_shift(words, np.uint64(27), out=shifted)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= np.right_shift(words, np.uint64(31), out=shifted)
    return words


def hash_texts(texts: pa.Array) -> Hashes:
    """Hash each text as the sum of its mixed eight-byte words, each salted with its position."""
    hashes = np.empty(len(texts), np.uint64)
    for rows, lengths, words in _as_words(texts):
        hashes[rows] = hash_words(words, lengths)
    return hashes


def _hash_in_both_cases(texts: pa.Array) -> tuple[Hashes, Hashes]:
    """Return the hashes of the texts, and of the texts in lower case."""
    hashes, lowered = np.empty(len(texts), np.uint64), np.empty(len(texts), np.uint64)
    is_foreign = np.zeros(len(texts), bool)
    for rows, lengths, words in _as_words(texts):
        hashes[rows] = lowered[rows] = hash_words(words, lengths)
        characters = words.view(np.uint8)
        if characters.max() > 127:
            is_foreign[rows] = _has_any(words & _HIGH_BITS)
        capitals = (characters - np.uint8(ord("A")) < 26).view(np.uint64)
        if 2 * len(some := np.flatnonzero(_has_any(capitals))) < len(rows):
            rows, lengths, words, capitals = rows[some], lengths[some], words[some], capitals[some]
        lowered[rows] = hash_words(words | capitals << np.uint64(5), lengths)
    if is_foreign.any():
        lowered[is_foreign] = hash_texts(pc.utf8_lower(texts.filter(is_foreign)))
    return hashes, lowered


def _as_words(texts: pa.Array) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int64], Hashes]]:
    """Yield some texts of as many words: their numbers, their lengths, and their words as rows."""
    offsets, data = text_bytes(texts)
    lengths = np.diff(offsets)
    counts = np.maximum((lengths + 7) >> 3, 1)
    ends = np.cumsum(np.bincount(counts))
    order = np.argsort(counts.astype(np.min_scalar_type(len(ends))), kind="stable")
    for count in (np.flatnonzero(np.diff(ends)) + 1).tolist():
        windows: Hashes = np.ndarray(len(data) - 8 * count + 1, f"V{8 * count}", data, strides=(1,))
        step = max(_WORDS_AT_ONCE // count, 1)
        for first in range(ends[count - 1], ends[count], step):
            rows = order[first : min(first + step, ends[count])]
            words, sizes = windows[offsets.take(rows)].view("<u8").reshape(-1, count), lengths[rows]
            words[:, -1] &= _FIRST_BYTES.take(sizes - 8 * (count - 1))
            yield rows, sizes, words


def hash_words(words: Hashes, lengths: NDArray[np.int64]) -> Hashes:
    """Hash texts of as many words, which are the rows."""
    salts = np.arange(1, words.shape[1] + 1, dtype=np.uint64) * _GOLDEN
    salted = np.add(words, salts, order="F" if len(salts) < _SHORT_ROW else "C")
    return _mix(_scramble(salted).sum(axis=1) ^ lengths.view(np.uint64))


def _has_any(words: Hashes) -> NDArray[np.bool_]:
    is_short = words.shape[1] < _SHORT_ROW
    return (reduce(np.bitwise_or, words.T) if is_short else words.max(axis=1)) != 0


def hash_numbers(numbers: NDArray[Any]) -> Hashes:
    """Hash int64, float64 or Python integers so that equal numbers agree, as 7 and 7.0 do."""
    if numbers.dtype.kind == "f":
        whole = np.flatnonzero(numbers == np.floor(numbers))
        whole = whole[np.abs(numbers[whole]) < _LONG_INTEGER]
        words = ~numbers.view(np.uint64)
        words[whole] = numbers[whole].astype(np.int64).view(np.uint64)
        return _mix(words)
    short = (numbers > -_LONG_INTEGER) & (numbers < _LONG_INTEGER)
    if short.all():
        return _mix(numbers.astype(np.int64, copy=False).view(np.uint64))
    hashes = hash_texts(pa.array(map(str, numbers.tolist()), pa.string()))
    hashes[short] = hash_numbers(numbers[short])
    return hashes


def are_numbers(texts: pa.Array) -> NDArray[np.bool_]:
    found = (first_bytes(texts) - np.uint8(ord("-"))) <= ord("9") - ord("-")
    if found.any():
        matches = pc.match_substring_regex(texts.filter(found), PLAIN_NUMBER)
        found[found] = matches.to_numpy(zero_copy_only=False)
    return found


def hash_keys(texts: pa.Array) -> Hashes:
    """Hash trimmed texts as join keys."""
    return hash_texts_and_keys(texts, are_numbers(texts))[1]


def hash_texts_and_keys(texts: pa.Array, is_number: NDArray[np.bool_]) -> tuple[Hashes, Hashes]:
    """Return `hash_texts` and `hash_keys` at little more than the cost of one.

    A key ignores letter case, and one that spells a number gets that number's hash. But 340.10
    is still text only where it is a code, and so differs from 340.1.
    """
    own, hashes = _hash_in_both_cases(texts)
    is_number = is_number.copy()
    if is_number.any():
        is_number[is_number] = ~matches(texts.filter(is_number), r"\.[0-9]+0$")
    if is_number.any():
        digits = pc.replace_substring_regex(texts.filter(is_number), r"\.0+$", "")
        is_whole = ~pc.match_substring(digits, ".").to_numpy(zero_copy_only=False)
        numeric = hash_numbers(digits.cast(pa.float64()).to_numpy())
        numeric[is_whole] = hash_numbers(digits.filter(is_whole).cast(pa.int64()).to_numpy())
        hashes[is_number] = numeric
    return own, hashes
