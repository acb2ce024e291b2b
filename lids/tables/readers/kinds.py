"""What a cell and a row look like, as far as that helps to find a table."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ..booleans import TRUTHS
from ..dates import looks_like_date
from ..missing import PLACEHOLDERS
from ..numbers import looks_like_number

Row = Sequence[str]

NUMBER, DATE, TRUTH, ADDRESS, TEXT = "number", "date", "truth", "address", "text"

_LONGEST_VALUE = 100
_SURE_ROWS = 30
PROBED_COLUMNS = 48
# So many digits make a key, a telephone number or the like. Plain numbers name columns as 20240131.
_KEY_DIGITS, _KEY_NUMBER_DIGITS = 7, 9
_DIGITS = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?[*#]?")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+$|https?://")
_MAILBOX = re.compile(r"\w@[\w-]+\.\w")
_RULE = re.compile(r"[-=_+:|*~ ]*")
_RUNS = [(re.compile(run), mark) for run, mark in [(r"\d+", "9"), ("[A-Z]+", "A"), ("[a-z]+", "a")]]


@lru_cache(maxsize=1 << 14)
def _kind_of_short(cell: str) -> str | None:
    if cell in PLACEHOLDERS or not cell.strip("-"):
        return None
    if _DIGITS.fullmatch(cell) or looks_like_number(cell):
        return NUMBER
    if _CLOCK.fullmatch(cell) or looks_like_date(cell):
        return DATE
    if _ADDRESS.match(cell):
        return ADDRESS
    return TRUTH if len(cell) > 1 and cell.lower() in TRUTHS else TEXT


def kind_of(cell: str) -> str | None:
    """Return the kind of a trimmed cell, or None for a missing value."""
    if len(cell) > _LONGEST_VALUE:
        return ADDRESS if cell.startswith("http") else TEXT
    return _kind_of_short(cell)


def is_value(cell: str) -> bool:
    """Whether a trimmed cell is a number, a date or the like, and so hardly a name."""
    return kind_of(cell) not in (None, TEXT)


def pattern_of(cell: str) -> str:
    """Reduce a text to its runs of letters and digits: `R1043` and `AB7` are both `A9`."""
    cell = cell[:_LONGEST_VALUE]
    for run, mark in _RUNS:
        cell = run.sub(mark, cell)
    return cell


@lru_cache(maxsize=1 << 12)
def key_shape(cell: str) -> str | None:
    """Reduce an email address or a long run of digits to its punctuation. Other cells have none."""
    if "@" in cell and _MAILBOX.search(cell):
        return "@"
    if len(cell) < _KEY_DIGITS or (kind := kind_of(cell)) == DATE:
        return None
    digits = sum(map(str.isdigit, cell))
    if kind == NUMBER:
        return "9" if digits >= _KEY_NUMBER_DIGITS and not {*cell} & {*".,"} else None
    changes = sum(a.isdigit() != b.isdigit() for a, b in pairwise(cell))  # as in a token or a hash
    if max(digits, changes + 1) < max(_KEY_DIGITS, len(cell) / 5):
        return None
    return "".join(sorted({"a" if c.isalpha() else "9" if c.isdigit() else c for c in cell}))


def are_alike(row: Row, other: Row) -> bool:
    """Whether two rows have the same width and, where both hold something, the same kinds."""
    pairs = zip(row[:PROBED_COLUMNS], other, strict=False)
    kinds = ({kind_of(a.strip()), kind_of(b.strip())} - {None} for a, b in pairs)
    return len(row) == len(other) and all(len(each) < 2 for each in kinds)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def extent(row: Row) -> int:
    """Count the cells up to the last that holds something."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def surest_data(rows: Sequence[Row]) -> Sequence[Row]:
    """Return the last rows, as titles come first; no comments, and no notes of one cell."""
    wide = [row for row in rows if filled(row) > 1 and not row[0].startswith("# ")]
    rows = wide if len(wide) >= max(min(len(rows) / 2, 3), len(rows) / 20) else rows
    return rows[len(rows) // 2 :][-_SURE_ROWS:]


def is_rule(row: Row) -> bool:
    """Whether the row is a line drawn with dashes, as consoles and Markdown put under a header."""
    return all(map(_RULE.fullmatch, row)) and any(len(cell) > 3 or cell == "---" for cell in row)
