"""Decide when two cells are the same key.

Padding, letter case, `7` against `7.0` and the format of a date usually make no difference. They do
where the columns show that they carry meaning, as in the id `aB3xQ` and in section `1.10`.
"""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Prefix

from ...profiler.hashing import Hashes, hash_keys, hash_texts
from ...tables.cells import find_strays
from ...tables.texts import as_texts
from ..arrays import Mask
from ..values import MISSING_HASH, hash_cells
from .snapshot import WrittenColumn

_SAMPLE = 2000  # values, which is ample to tell the shares below apart
# In random ids half of the letters are capitals, and a quarter of them follow a small letter.
# In names such as PayPal, a fifth of the later letters are capitals.
_LEAST_CAPITALS, _LEAST_RISES = 0.3, 0.1
# A few values that differ by case alone are duplicates; this share of them is a scheme.
_LEAST_TWINS = 0.2
_RISE = re.compile(r"[a-z]\d*[A-Z]")
_TRAILING_ZEROS = r"^-?\d+[.,]\d*[1-9]0+$"
_WHOLE_PART = r"^-?\d+[.,]?"
_BEYOND_FLOATS = r"^-?\d{16,}(\.0+)?$"  # a float has 15 exact digits
_ROUNDED = r"[eE]\+?(1[5-9]|[2-9]\d)$"


def is_case_sensitive(parent: WrittenColumn) -> bool:
    """Whether a column holds generated ids, or many values that only their case tells apart."""
    if not parent.column.is_text:
        return False
    texts = as_texts(parent.cells).unique()
    if len(texts) - len(pc.utf8_lower(texts).unique()) >= max(_LEAST_TWINS * len(texts), 2):
        return True
    ids = [text for text in texts[:_SAMPLE].to_pylist() if text]
    prefix = Prefix.similarity(min(ids), max(ids)) if len(ids) > 1 else 0  # as in cus_ or a URL
    ids = [text[prefix:] for text in ids]
    rises = [0 if " " in text else len(_RISE.findall(text)) for text in ids]
    later = [char for text in ids for char in text[1:] if char.isalpha()]
    is_random = sum(rises) > _LEAST_RISES * len(later) and (
        sum(map(str.isupper, later)) > _LEAST_CAPITALS * len(later)
    )
    return is_random or 2 * sum(count > 1 for count in rises) > len(ids)


def hash_pair(own: WrittenColumn, parent: WrittenColumn, *, by_case: bool) -> list[Hashes]:
    """Return the key of each row of both columns, or MISSING_HASH where a cell is missing."""
    sides = own, parent
    hashes = [_hash_filled(side) for side in sides]
    types = {side.column.type for side in sides}
    if types <= {"int", "boolean", "date"}:
        return hashes
    texts = [as_texts(side.cells) for side in sides]
    as_written = [r"\pL"] * by_case
    if _zeros_count(texts):
        as_written.append(_TRAILING_ZEROS)
    if "float" in types and len(types) > 1:
        as_written.append(_ROUNDED)
    for keys, side, written in zip(hashes, sides, texts, strict=True):
        if side.column.type == "float":
            rows = _find(written, _BEYOND_FLOATS)
            keys[rows] = hash_keys(written.filter(rows))
        if as_written:
            rows = _find(written, "|".join(as_written)) & (keys != MISSING_HASH)
            keys[rows] = hash_texts(written.filter(rows))
    return hashes


def _hash_filled(side: WrittenColumn) -> Hashes:
    """A cell that does not fit its column's type, as 10O5 among numbers, is still a key."""
    hashes = hash_cells(side.cells, side.column).copy()
    rows, strays = find_strays(side.cells, side.column.format)
    hashes[rows] = hash_keys(as_texts(strays))
    return hashes


def _zeros_count(sides: Sequence[pa.Array]) -> bool:
    """Trailing zeros are padding only in a column that gives all numbers equally many decimals."""
    for texts in sides:
        if _find(texts, _TRAILING_ZEROS).any():
            numbers = texts.filter(_find(texts, r"^-?\d+[.,]\d+$"))
            decimals = pc.utf8_length(pc.replace_substring_regex(numbers, _WHOLE_PART, ""))
            if len(decimals.unique()) > 1:
                return True
    return False


def _find(texts: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
