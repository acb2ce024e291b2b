"""Tell codes that look like numbers from numbers: 340.10, 00417, 10E100, 1042 beside R1043."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..tables.roles import (
    AMOUNT_WORDS,
    CODED_WORDS,
    DOTTED_WORDS,
    ID_WORDS,
    KEY_WORDS,
    NUMBER_WORDS,
)
from ..tables.texts import flatten, matches, text_bytes
from ..tables.words import split_words
from .tally import Tally

_MOST_DECIMALS = 4  # no scheme of codes has more digits behind a point
_PROBED = 16
_LEAST_FOR_A_HABIT = 3  # one pair such as 2.5 and 2.50 is a matter of who typed it
_CODE = (
    r"^[A-Za-z]{1,6}[-_]?[0-9]+[A-Za-z0-9]*$|^[A-Z]{1,4} [0-9]+$|^[0-9]+-?[A-Z]{1,2}[0-9]*$"
    r"|^[0-9]+([.,][0-9]{1,2}){2,}$"  # a version, or a list of codes
)
_PADDED_DECIMAL = r"\.[0-9]+0$"


def is_named_like_code(name: str, *, is_whole: bool) -> bool:
    """Of numbers with decimals only the plainest names say so: Cd may be cadmium."""
    words = [word for word in split_words(name) if not word.isdigit()] or [""]
    if len(words) > 1 and AMOUNT_WORDS.intersection(words):
        return False
    if words[0] == "id" or words[-1] in DOTTED_WORDS:
        return True
    is_compound = len(words[-1]) > len("lipid") and words[-1].endswith(("id", "key", "code"))
    is_key = words[-1] in KEY_WORDS and (len(words) > 1 or words[-1] not in NUMBER_WORDS)
    return is_whole and (is_compound or is_key or words[0] in ID_WORDS or words[-1] in CODED_WORDS)


def are_codes(strays: pa.Array, *, is_whole: bool) -> bool:
    """Whether most of the distinct texts that stand among numbers are like R1043."""
    codes = int(matches(strays, _CODE).sum())
    return 2 * codes >= len(strays) and (is_whole or codes >= _LEAST_FOR_A_HABIT)


def padded_decimals(texts: pa.Array) -> frozenset[int]:
    """Return the numbers of decimals in a batch of numbers where some end in a needless zero.

    A batch without such a zero gives 0, so that several widths in all mean a mix of styles.
    """
    probe = texts.slice(0, _PROBED).to_pylist()
    if (most := max(len(text.partition(".")[2]) for text in probe)) > _MOST_DECIMALS:
        return frozenset({most})
    ends, data = text_bytes(texts := flatten(texts))
    maybe = (data[ends[1:] - 1] == ord("0")) & (data[ends[1:] - 2] != ord("."))
    if not maybe.any() or not pc.any(pc.match_substring(texts.filter(maybe), ".")).as_py():
        return frozenset({0})
    points = pc.find_substring(texts, ".").to_numpy()
    widths = np.where(points < 0, 0, np.diff(ends) - points - 1)
    return frozenset(np.flatnonzero(np.bincount(widths)).tolist())


def may_be_dotted_codes(widths: frozenset[int]) -> bool:
    return len(widths) > 1 and max(widths) <= _MOST_DECIMALS


def are_dotted_codes(name: str, tally: Tally) -> bool:
    """Whether distinct texts, some of which end as 340.10 does, would be merged as numbers."""
    texts, is_unique = tally.texts, tally.counts.max() == 1
    assert texts is not None
    dotted = texts.filter(matches(texts, r"^[0-9]+\.[0-9]+$"))
    padded = dotted.filter(matches(dotted, _PADDED_DECIMAL))
    widths = frozenset(pc.binary_length(_decimals(dotted)).unique().to_pylist())
    if not len(padded) or not may_be_dotted_codes(widths):
        return False
    if is_named_like_code(name, is_whole=False):
        return True
    shorter = pc.utf8_slice_codeunits(padded, 0, -1)
    twins = padded.filter(pc.is_in(shorter, dotted))
    # What counts on from .9 to .10 never writes .05, and measurements do.
    counts_on = matches(twins, r"\.10$").any() and not matches(dotted, r"\.0[0-9]").any()
    return bool(counts_on or (is_unique and len(twins) >= max(_LEAST_FOR_A_HABIT, len(padded) / 2)))


def _decimals(dotted: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(dotted, r"^[0-9]+\.", "")
