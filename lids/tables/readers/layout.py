"""Find the table in a grid of text: past its titles, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median_high

from ..booleans import TRUTHS
from ..dates import looks_like_date
from ..missing import PLACEHOLDERS
from ..numbers import looks_like_number

Row = Sequence[str]

HEAD_ROWS = 120
_PROBED_ROWS = 30
_MOST_DETAILS = 20
_YEAR = re.compile(r"(1[89]|2[01])\d\d(\.0)?")
_UNIT = re.compile(r"[(\[].{0,20}[)\]]")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+$|https?://")


@dataclass(frozen=True)
class Layout:
    names: list[str]  # blank where the header is
    body: int  # index of the first row of data
    has_header: bool
    has_second_header: bool
    skipped: int  # rows above the table that hold something


@lru_cache(maxsize=1 << 14)
def kind_of(cell: str) -> str | None:
    """Say whether a trimmed cell is a number, date, truth or text. A gap is none of them."""
    if cell in PLACEHOLDERS:
        return None
    if cell.isdigit() or looks_like_number(cell):
        return "number"
    if looks_like_date(cell):
        return "date"
    return "truth" if len(cell) > 1 and cell.lower() in TRUTHS else "text"


def find_layout(head: Sequence[Row], header: int | str | None = None) -> Layout:
    """Lay out a table from its first rows, of which at least one must hold something.

    Where `header` gives a line, the rows start at that line.
    """
    rows = [[cell.strip() for cell in row] for row in head]
    used = [index for index, row in enumerate(rows) if any(row)]
    if isinstance(header, int):
        width = Counter(len(rows[index]) for index in used).most_common(1)[0][0]
        return Layout(rows[0] + [""] * (width - len(rows[0])), 1, True, False, 0)
    first = _first_wide(rows, used)
    below = [rows[index] for index in used if index > first][-_PROBED_ROWS:]
    typed = _typed_columns(below)
    first = _after_details(rows, used, first, typed)
    has_header = not header and _is_header(rows[first], [rows[i] for i in used if i > first], typed)
    if not has_header:
        # Rows with many gaps just above are data too, and a header with many gaps is a header.
        while first and any(rows[first - 1]) and _is_data(rows[first - 1], typed):
            first -= 1
        if (
            not header
            and first
            and _filled(rows[first - 1]) > 1
            and _labels(rows[first - 1], typed)
        ):
            first, has_header = first - 1, True
    top, body = first, first + has_header
    if has_header:
        if top and _is_group_row(rows[top - 1], rows[top]):
            top -= 1
        if body + 1 < len(rows) and _is_second_header(rows[body], typed):
            body += 1
    data = [rows[index] for index in used if index >= body]
    width = Counter(map(len, data)).most_common(1)[0][0] if data else 0
    skipped = sum(index < top for index in used)
    if not has_header:
        width = max(width, *map(_span, data))
        return Layout([f"column_{n + 1}" for n in range(width)], body, False, False, skipped)
    names = _names(rows[top:first], rows[first], rows[first + 1 : body])
    if len(data) > 1 and all(_span(row) == len(names) + 1 for row in data):
        names = ["", *names]  # R leaves its row names without a heading
    return Layout(names + [""] * (width - len(names)), body, True, body > first + 1, skipped)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _span(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _first_wide(rows: Sequence[Row], used: list[int]) -> int:
    """Return the first row that is about as full as the rows of data."""
    later = [rows[index] for index in used[len(used) // 2 :]]
    filled, span = median_high(map(_filled, later)), median_high(map(_span, later))
    width = max(map(len, later))
    for index, following in zip(used, [*used[1:], 0], strict=True):
        row = rows[index]
        is_comment = row[0].startswith(("#", "```", "sep=")) and len(row) != width
        # A title with commas in it can be longer than the rows.
        is_title = len(row) > width and following and not _has_values(rows[following])
        is_wide = _filled(row) >= filled or (_span(row) >= span and 2 * _filled(row) >= filled)
        if is_wide and not is_comment and not (is_title and _has_values(later[-1])):
            return index
    return used[0]


def _has_values(row: Row) -> bool:
    return any(kind_of(cell) not in (None, "text") for cell in row)


def _typed_columns(rows: Sequence[Row]) -> dict[int, str]:
    """Return the kind of each column that mostly holds numbers, dates or truth values."""
    typed = {}
    for position in range(max(map(len, rows), default=0)):
        kinds = Counter(kind_of(row[position]) for row in rows if position < len(row))
        del kinds[None]
        texts = kinds.pop("text", 0)
        if kinds and kinds.total() >= 2 * texts:
            typed[position] = str(kinds.most_common(1)[0][0])
    return typed


def _labels(row: Row, typed: dict[int, str]) -> int:
    """Count the cells that cannot be values of the typed column under them."""
    return sum(kind_of(row[at]) not in (None, kind) for at, kind in typed.items() if at < len(row))


def _values(row: Row, typed: dict[int, str]) -> list[str]:
    return [row[at] for at, kind in typed.items() if at < len(row) and kind_of(row[at]) == kind]


def _is_data(row: Row, typed: dict[int, str]) -> bool:
    return bool(_values(row, typed)) and not _labels(row, typed)


def _after_details(rows: Sequence[Row], used: list[int], first: int, typed: dict[int, str]) -> int:
    """Step over lines such as `Exported by,Ann`, which are as wide as a narrow table."""
    for before, index in pairwise(used[used.index(first) :][:_MOST_DETAILS]):
        if _filled(rows[before]) > 2:
            break
        row = rows[index]
        is_header = _labels(row, typed) and not _values(row, typed) and _filled(row) > 1
        if is_header and index > before + 1 and row != rows[first]:
            return index
    return first


def _is_header(row: Row, below: Sequence[Row], typed: dict[int, str]) -> bool:
    if not below:
        return not all(kind_of(cell) != "text" for cell in row)
    if any(_ADDRESS.match(cell) for cell in row if "@" in cell):
        return False
    if _labels(row, typed):
        return True
    if values := _values(row, typed):
        under = _values(below[0], typed)
        are_years = all(map(_YEAR.fullmatch, values)) and not any(map(_YEAR.fullmatch, under))
        numbered = [str(number) for number in range(len(values))]
        # pandas numbers the columns that have no names, and leaves its index's blank.
        return are_years or (values == numbered != under and (len(values) > 1 or not row[0]))
    # Only text: a name does not recur in its own column, and a value often does.
    others = [other for other in below if other != row]
    recurring = sum(
        any(at < len(other) and other[at] == cell for other in others)
        for at, cell in enumerate(row)
        if cell
    )
    return 2 * recurring <= _filled(row)


def _is_group_row(above: Row, header: Row) -> bool:
    """Group names matter only where the header's own names repeat."""
    names = [cell for cell in header if cell]
    return _filled(above) > 1 and len(set(names)) < len(names)


def _is_second_header(row: Row, typed: dict[int, str]) -> bool:
    """Whether the row under the header holds units or more names."""
    labels = _labels(row, typed)
    if not labels or _values(row, typed):
        return False
    cells = [cell for cell in row if kind_of(cell)]
    return labels > 1 or labels == len(cells) or all(map(_UNIT.fullmatch, cells))


def _names(groups: Sequence[Row], header: Row, second: Sequence[Row]) -> list[str]:
    names = list(header)
    distinct = [name for name in names if name]
    # Under names that repeat or have gaps stand the real names; under complete ones, units.
    if second and (len(set(distinct)) < len(distinct) or _filled(second[0]) > len(distinct)):
        groups, names = [header], list(second[0])
    for row in groups:
        group = ""
        for position, name in enumerate(names):
            group = (row[position] if position < len(row) else "") or group
            names[position] = f"{group} {name}".strip()
    return names
