"""64-bit hashes of whole arrays.

Stored sketches are compared with new ones, so a hash must never change. Arrow and polars do not
promise that of theirs, and the libraries that do take one Python object at a time.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.texts import matches, text_bytes

Hashes = NDArray[np.uint64]

PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,17})(\.\d+)?$"
_LONG_INTEGER = 10**18  # from here on a number is hashed by its digits
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_TEXTS_AT_ONCE = 1 << 14  # keeps the temporaries in the processor's cache


def _mix(words: Hashes) -> Hashes:
    """SplitMix64's finaliser: a bijection that spreads every bit over all the others."""
    words = words + _GOLDEN
    words ^= words >> np.uint64(30)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words


def hash_texts(texts: pa.Array) -> Hashes:
    """Hash each text as the sum of its mixed eight-byte words, each salted with its position."""
    hashes = np.empty(len(texts), np.uint64)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        offsets, data = text_bytes(texts.slice(first, _TEXTS_AT_ONCE))
        lengths = np.diff(offsets)
        word_counts = np.maximum((lengths + 7) >> 3, 1)
        ends = np.cumsum(word_counts)
        starts = ends - word_counts
        position = np.arange(ends[-1]) - np.repeat(starts, word_counts)
        word_at: Hashes = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        words: Hashes = word_at[np.repeat(offsets[:-1], word_counts) + 8 * position]
        words[ends - 1] &= _FIRST_BYTES[lengths - 8 * (word_counts - 1)]
        words += position.view(np.uint64) * _GOLDEN
        sums: Hashes = np.add.reduceat(_mix(words), starts)
        hashes[first : first + len(sums)] = _mix(sums ^ lengths.view(np.uint64))
    return hashes


def hash_numbers(numbers: NDArray[Any]) -> Hashes:
    """Hash int64, float64 or Python integers so that equal numbers agree, as 7 and 7.0 do."""
    short = (numbers > -_LONG_INTEGER) & (numbers < _LONG_INTEGER)
    if numbers.dtype.kind == "f":
        whole = short & (numbers == np.floor(numbers))
        words = ~numbers.view(np.uint64)
        words[whole] = numbers[whole].astype(np.int64).view(np.uint64)
        return _mix(words)
    if short.all():
        return _mix(numbers.astype(np.int64, copy=False).view(np.uint64))
    hashes = hash_texts(pa.array(map(str, numbers.tolist()), pa.string()))
    hashes[short] = hash_numbers(numbers[short])
    return hashes


def are_numbers(texts: pa.Array) -> NDArray[np.bool_]:
    offsets, data = text_bytes(texts)
    found = (data[offsets[:-1]] - np.uint8(ord("-"))) <= ord("9") - ord("-")
    if found.any():
        matches = pc.match_substring_regex(texts.filter(found), PLAIN_NUMBER)
        found[found] = matches.to_numpy(zero_copy_only=False)
    return found


def is_lower_ascii(texts: pa.Array) -> bool:
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    return bool(data.max(initial=0) < 128 and (data - np.uint8(ord("A"))).min(initial=26) >= 26)


def hash_keys(texts: pa.Array) -> tuple[Hashes, NDArray[np.bool_]]:
    """Hash trimmed texts as join keys, and say which of them are numbers.

    Letter case is ignored, and a text that spells a number gets that number's hash. But 340.10
    is still text only where it is a code, and so differs from 340.1.
    """
    hashes = hash_texts(pc.utf8_lower(texts))
    is_number = are_numbers(texts)
    is_number[is_number] = ~matches(texts.filter(is_number), r"\.[0-9]+0$")
    if is_number.any():
        digits = pc.replace_substring_regex(texts.filter(is_number), r"\.0+$", "")
        is_whole = ~pc.match_substring(digits, ".").to_numpy(zero_copy_only=False)
        numeric = hash_numbers(digits.cast(pa.float64()).to_numpy())
        numeric[is_whole] = hash_numbers(digits.filter(is_whole).cast(pa.int64()).to_numpy())
        hashes[is_number] = numeric
    return hashes, is_number
