"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, $5, 12%."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .format import COMMA, POINT
from .notations import CURRENCY
from .texts import matches, text_bytes

_SPACERS = " \u00a0\u202f'’"
_UNIT = re.compile(f"{CURRENCY}|%")
_LOOKALIKES = "−–－．，０１２３４５６７８９"  # a true minus, a dash, and East Asian forms
_TO_ASCII = str.maketrans(_LOOKALIKES, "---.,0123456789")
_EXACT_FLOATS = 2**53
_PROBED_NUMBERS = 24
# No program writes a number so: 10E100 is a code, unless its column shows otherwise.
_ODD_POWER = r"^[0-9]{2,}[eE][0-9]+$|^[0-9]E(0|[2-9][0-9]|[0-9]{3})"
CODE_IN_DIGITS = rf"^-?0[0-9]|^\+[0-9]{{7}}|{_ODD_POWER}"


def _pattern(decimal: str, thousands: str, *, padded: bool = False) -> str:
    # A leading zero or a plus before many digits marks a code or a phone number.
    digits = r"[0-9]{1,100}" if padded else r"0|[1-9][0-9]{0,99}"
    grouped = (
        rf"[1-9][0-9]{{0,2}}([{thousands}{_SPACERS}][0-9]{{3}})+"
        rf"|[1-9][0-9]?({thousands}[0-9][0-9])+{thousands}[0-9]{{3}}"  # lakh and crore
    )
    fraction = rf"{decimal}[0-9]*"
    return (
        rf"^((-?({digits}|{grouped})|\+({digits if padded else '0|[1-9][0-9]{0,5}'}))({fraction})?"
        rf"|[-+]?{decimal}[0-9]+)([eE][-+]?[0-9]{{1,3}})?$|^[-+]?(?i:inf|infinity)$"
    )


_MARKS = {POINT: (r"\.", ","), COMMA: (",", r"\.")}
_PATTERNS = {name: _pattern(*marks) for name, marks in _MARKS.items()}
_PADDED_PATTERNS = {name: _pattern(*marks, padded=True) for name, marks in _MARKS.items()}
_EITHER, _WITH_COMMA = re.compile("|".join(_PATTERNS.values())), re.compile(_PATTERNS[COMMA])


def looks_like_number(text: str) -> bool:
    return _EITHER.match(_UNIT.sub("", text).strip().translate(_TO_ASCII)) is not None


def read_numbers(texts: pa.Array) -> dict[str, NDArray[Any]]:
    """Return the numbers under each decimal_mark that fits every text."""
    probe = texts.slice(0, _PROBED_NUMBERS).to_pylist()
    if not looks_like_number(probe[0]):
        return {}
    offsets, data = text_bytes(texts)
    powers = np.flatnonzero((data | 32) == ord("e")) if data.max() > ord("9") else offsets[:0]
    if len(powers) and (data[powers + 1] >= ord("0")).any() and matches(texts, _ODD_POWER).any():
        return {}
    if (plain := _read_plain(texts, offsets, data)) is not None:
        if plain.dtype.kind == "i":
            return {POINT: plain, COMMA: plain}
        if not all(map(_WITH_COMMA.match, probe)):
            return {POINT: plain}
    elif not all(map(looks_like_number, probe)):
        return {}
    readings = {}
    for decimal_mark in _MARKS:
        numbers, fits = parse_numbers(texts, decimal_mark)
        if fits.all():
            readings[decimal_mark] = numbers
    return readings


def find_unit(texts: pa.Array) -> str | None:
    """Return the first percent or currency sign in the texts."""
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    if data.min(initial=255) > ord("%") and data.max(initial=0) < 128:
        return None
    first = pc.index(pc.match_substring_regex(texts, _UNIT.pattern), True).as_py()
    return _UNIT.findall(texts[first].as_py())[0] if first >= 0 else None


def parse_numbers(
    texts: pa.Array, decimal_mark: str, unit: str | None = None, *, padded: bool = False
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return the numbers that the texts hold, and which texts those are."""
    if pc.any(pc.match_substring_regex(texts, f"[{_LOOKALIKES}]")).as_py():
        texts = pa.array([text.translate(_TO_ASCII) for text in texts.to_pylist()], texts.type)
    if unit := unit or find_unit(texts):  # Only one comes off: dollars and euros do not add up.
        edge = f"^(-?){re.escape(unit)}[{_SPACERS}]?|[{_SPACERS}]?{re.escape(unit)}$"
        had_unit = pc.match_substring(texts, unit).to_numpy(zero_copy_only=False)
        texts = pc.replace_substring_regex(texts, edge, r"\1", max_replacements=1)
    pattern = (_PADDED_PATTERNS if padded else _PATTERNS)[decimal_mark]
    fits = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    bare = pc.replace_substring_regex(
        texts.filter(fits), rf"^\+|[{_MARKS[decimal_mark][1]}{_SPACERS}]", ""
    )
    bare = pc.replace_substring(bare, ",", ".")
    numbers = bare.cast(pa.float64()).to_numpy()
    if unit == "%":
        return np.where(had_unit[fits], numbers / 100, numbers), fits
    if not pc.all(pc.match_substring_regex(bare, r"^-?[0-9]+$")).as_py():
        return numbers, fits
    if np.abs(numbers).max() < _EXACT_FLOATS:
        return numbers.astype(np.int64), fits
    return exact_integers([int(digits) for digits in bare.to_pylist()]), fits


def exact_integers(integers: list[int]) -> NDArray[Any]:
    fits = min(integers) >= -(2**63) and max(integers) < 2**63
    return np.array(integers, np.int64 if fits else object)


def _read_plain(
    texts: pa.Array, offsets: NDArray[np.int64], data: NDArray[np.uint8]
) -> NDArray[Any] | None:
    """The quick way, for numbers as programs write them."""
    first, second = data[offsets[:-1]], data[offsets[:-1] + 1]
    padded = (first == ord("0")) & (second != ord(".")) & (np.diff(offsets) > 1)
    if padded.any() or (first == ord("+")).any():
        return None
    is_whole = data.max() <= ord("9") and not (data == ord(".")).any()
    kind = pa.int64() if is_whole else pa.float64()
    try:
        texts.slice(0, _PROBED_NUMBERS).cast(kind)  # a cast is slow to fail on many values
        numbers = texts.cast(kind).to_numpy()
    except pa.ArrowInvalid:
        return None
    return None if not is_whole and np.isnan(numbers).any() else numbers
