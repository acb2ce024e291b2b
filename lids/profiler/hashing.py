"""64-bit hashes of whole arrays.

Stored sketches are compared with new ones, so a hash must never change. Arrow and polars do not
promise that of theirs, and the libraries that do take one Python object at a time.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.texts import first_bytes, is_ascii, matches, text_bytes

Hashes = NDArray[np.uint64]

PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,17})(\.\d+)?$"
_LONG_INTEGER = 10**18  # from here on a number is hashed by its digits
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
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
    offsets, data = text_bytes(texts)
    lengths = np.diff(offsets)
    word_counts = np.maximum((lengths + 7) >> 3, 1)
    sums = np.empty(len(texts), np.uint64)
    # Texts of as many words make a matrix.
    order = np.argsort(
        word_counts.astype(np.min_scalar_type(word_counts.max(initial=0))), kind="stable"
    )
    ends = np.cumsum(np.bincount(word_counts))
    for count in (np.flatnonzero(np.diff(ends)) + 1).tolist():
        windows: Hashes = np.ndarray(len(data) - 8 * count + 1, f"V{8 * count}", data, strides=(1,))
        step = max(_WORDS_AT_ONCE // count, 1)
        salts = np.arange(1, count + 1, dtype=np.uint64)[:, None] * _GOLDEN
        for first in range(ends[count - 1], ends[count], step):
            rows = order[first : min(first + step, ends[count])]
            words = windows[offsets.take(rows)].view("<u8").reshape(-1, count).T
            words[-1] &= _FIRST_BYTES.take(lengths.take(rows) - 8 * (count - 1))
            sums[rows] = _scramble(np.add(words, salts, order="C" if count < 16 else "K")).sum(
                axis=0
            )
    return _mix(sums ^ lengths.view(np.uint64))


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


def is_lower_ascii(texts: pa.Array) -> bool:
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    has_capitals = any((some - np.uint8(ord("A")) < 26).any() for some in (data[:256], data))
    return not has_capitals and is_ascii(texts)


def hash_keys(texts: pa.Array) -> tuple[Hashes, NDArray[np.bool_]]:
    """Hash trimmed texts as join keys, and say which of them are numbers.

    Letter case is ignored, and a text that spells a number gets that number's hash. But 340.10
    is still text only where it is a code, and so differs from 340.1.
    """
    lowered = pc.ascii_lower(texts) if is_ascii(texts) else pc.utf8_lower(texts)
    hashes = hash_texts(lowered)
    is_number = are_numbers(texts)
    is_number[is_number] = ~matches(texts.filter(is_number), r"\.[0-9]+0$")
    if is_number.any():
        digits = pc.replace_substring_regex(texts.filter(is_number), r"\.0+$", "")
        is_whole = ~pc.match_substring(digits, ".").to_numpy(zero_copy_only=False)
        numeric = hash_numbers(digits.cast(pa.float64()).to_numpy())
        numeric[is_whole] = hash_numbers(digits.filter(is_whole).cast(pa.int64()).to_numpy())
        hashes[is_number] = numeric
    return hashes, is_number
