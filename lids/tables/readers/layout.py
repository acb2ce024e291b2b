"""Find a table's titles, header and data, by trying each layout and keeping the cheapest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from .consistency import STRAY_CELL, Columns
from .kinds import (
    DATE,
    NUMBER,
    PROBED_COLUMNS,
    TEXT,
    Row,
    extent,
    filled,
    is_rule,
    is_value,
    kind_of,
    surest_data,
)

HEAD_ROWS = 400
_FIRST_ROWS = 21  # enough where the first is plainly the header; a third of it in wider tables
_PROBED_ROWS = 40  # of data, below the rows that may be titles
_MOST_HEADER_ROWS = 5

# What the choices themselves cost, in the unit of `consistency`.
_NO_HEADER = 4.0
_UNITS_ROW, _SECOND_LEVEL, _FURTHER_HEADER_ROW = 4.5, 3.5, 1.0
_UNNAMED = 6.0  # shared among the columns whose name is blank or taken
_UNNAMED_INDEX = 0.25
_NO_KEY = 2.0  # as data, a row of words without the first cell that all others have
_MIXED_NAMES = 6.5  # at most, for numbers in a header that has a word above numbers, too
_SET_APART = -2.5  # an empty row between the titles and the table
_LEVEL = 0.75


@dataclass(frozen=True)
class Layout:
    names: list[str]  # blank where the header is
    top: int  # the index of the header's first row
    body: int  # that of the first row of data
    header_rows: int
    titles: tuple[Row, ...] = ()
    nameless: int = 0  # columns of data for which the header has no cell
    is_plain: bool = False  # the header holds words above columns of values
    runner_up: "Layout | None" = None  # one that does about as well


@dataclass(frozen=True)
class _Costs:
    data: float
    title: float
    names: float
    strays: float
    new_words: float
    likeness: float
    cells: float


def find_layout(head: Sequence[Row], header: int | str | None = None) -> Layout:
    """Lay out a table from its first rows, of which at least one must hold something.

    Where `header` gives a line, the rows start at that line. With "none", there is no header.
    """
    if isinstance(header, int):
        head = head[:_PROBED_ROWS]
    elif (
        not header and len(head[0]) == len(head[-1]) and filled(head[0][1:]) >= filled(head[-1][1:])
    ):
        if is_plain_header(head):
            return Layout([name.strip() for name in head[0]], 0, 1, 1, is_plain=True)
        layout = _lay_out(head[: _FIRST_ROWS if len(head[0]) <= 2 else _FIRST_ROWS // 3], header)
        is_named = layout and layout.body == 1 and len({"", *head[0][1:]}) == len(head[0])
        if layout and is_named and layout.is_plain and not layout.runner_up:
            return layout
    return _lay_out(head[:HEAD_ROWS], header) or Layout(list(head[0]), 0, 1, 1)


def is_plain_header(rows: Sequence[Row]) -> bool:
    """The quick way to the cheapest layout of most files: words above full columns of one kind."""
    rows, width = rows[: _FIRST_ROWS // 3], len(rows[0])
    if len(rows) < 4 or width < 3 or any(len(row) != width for row in rows):
        return False
    has_values = False
    for at, (name, *cells) in enumerate(islice(zip(*rows, strict=True), PROBED_COLUMNS)):
        kind, *others = {kind_of(cell.strip()) for cell in cells}
        are_values = kind in (NUMBER, DATE)
        is_word = name.isidentifier() and kind_of(name) == TEXT and name not in cells
        if others or not kind or not (is_word or not (at or name)):
            return False
        if not are_values and any(map(str.isdigit, name)):
            return False
        has_values |= are_values and is_word
    return has_values and len({*rows[0]}) == width


def _lay_out(head: Sequence[Row], header: int | str | None) -> Layout | None:
    trimmed = [[cell.strip() for cell in row] for row in head]
    places = [at for at, row in enumerate(trimmed) if any(row) and not is_rule(row)]
    if not places:
        return None
    rows = [trimmed[at] for at in places]
    columns = Columns(surest_data(rows))
    if isinstance(header, int):
        return _layout(rows, places, trimmed, columns, 0, 1)
    del rows[_end_of_probe(rows, columns) :]
    for at, row in enumerate(rows[:-2]):
        rows[at] = _as_header(row, rows[at + 1 :], columns.width)
    costs = _costs(rows, columns, has_names=not header)
    above = [0, *accumulate(cost.title for cost in costs)]
    below = [*accumulate((cost.data for cost in reversed(costs)), initial=0.0)][::-1]
    scored = []
    for top in range(len(rows)):
        if header and top and not columns.is_sparse(rows[top - 1]):
            break
        is_apart = top and places[top] > places[top - 1] + 1 and not _is_spaced_out(places)
        is_apart = is_apart and not columns.is_sparse(rows[top])
        for size, cost in _headers(rows, places, costs, top, columns, header):
            total = above[top] + _SET_APART * bool(is_apart) + cost + below[top + size]
            scored.append((total, top, size))
    (cost, top, size), *others = sorted(scored)
    runner_up = next(
        (
            _layout(rows, places, trimmed, columns, other_top, other_size)
            for other, other_top, other_size in others[:3]
            if other < cost + _LEVEL and (size or other_size)
        ),
        None,
    )
    is_plain = size > 0 and costs[top].strays - costs[top].names > STRAY_CELL / 2
    best = _layout(rows, places, trimmed, columns, top, size)
    return replace(best, is_plain=is_plain, runner_up=runner_up)


def _is_spaced_out(places: Sequence[int]) -> bool:
    """Whether an empty row follows every row, so that one says nothing."""
    return len(places) > 2 and places[-1] - places[0] >= 2 * (len(places) - 1)


def _end_of_probe(rows: Sequence[Row], columns: Columns) -> int:
    full = [at for at, row in enumerate(rows) if not columns.is_sparse(row)]
    # In two columns, a long list of `setting,value` is as full as the table under it.
    return len(rows) if len(full) <= _PROBED_ROWS or columns.width == 2 else full[_PROBED_ROWS]


def _as_header(row: list[str], below: Sequence[Row], width: int) -> list[str]:
    """Line a header up with its columns: R gives row names no heading."""
    is_short = len(row) == width - 1 > 1 and filled(row) == len(row) and row[0][0] != "#"
    is_short = is_short and any(map(is_value, below[0]))
    if is_short and all(len(other) == width and other[0] for other in below[:_FIRST_ROWS]):
        are_names = len({other[0] for other in below[:_FIRST_ROWS]}) == len(below[:_FIRST_ROWS])
        if are_names and any(other[-1] for other in below):
            return ["", *row]
    return row


def _costs(rows: Sequence[Row], columns: Columns, *, has_names: bool) -> list[_Costs]:
    """Judge each row by the rows below it, which are surer to be data."""
    costs = []
    for at in reversed(range(len(rows))):
        row = rows[at]
        names = columns.as_names(row, is_repeated=row in rows[at + 2 :]) if has_names else 0
        strays = columns.strays(row)
        # The rest is slow, and beside the point for a row that cannot pass for names.
        is_wordy = has_names and names < 3 * STRAY_CELL
        words = (columns.new_words(row), columns.likeness(row)) if is_wordy else (0, 0)
        cells = columns.as_cells(row) if is_wordy or (has_names and strays) else 0
        data, title = strays + columns.misfit(row), columns.as_title(row, strays)
        costs.append(_Costs(data, title, names, strays, words[0], words[1], cells))
        columns.add(row)
    return costs[::-1]


def _headers(
    rows: Sequence[Row],
    places: Sequence[int],
    costs: Sequence[_Costs],
    top: int,
    columns: Columns,
    header: int | str | None,
) -> Iterator[tuple[int, float]]:
    """Yield each number of header rows that may start at `top`, and its cost."""
    yield 0, _NO_HEADER
    is_remark = columns.is_ragged(rows[top]) and 2 * len(rows[top]) <= columns.width > 2
    is_remark |= filled(rows[top]) == 1 and rows[top][0].endswith(":") and columns.width > 1
    if header or is_remark or (top and top == len(rows) - 1):
        return
    cost = costs[top].names - costs[top].new_words
    is_labelled = costs[top].strays > 0.9 * STRAY_CELL and not columns.is_sparse(rows[top])
    alone = min(cost, _MIXED_NAMES) if is_labelled else cost
    yield 1, alone + costs[top].cells + _unnamed(rows[top], columns)
    cost += costs[top].cells
    if rows[top][0] and filled(rows[top]) == 1 < columns.width / 2:
        return  # it heads no group of columns
    is_whole = not _lacking(rows[top], columns)
    has_blanks = any(at >= len(rows[top]) or not rows[top][at] for at in columns.used - {0})
    for size in range(2, min(_MOST_HEADER_ROWS, len(rows) - top - 1) + 1):
        at = top + size - 1
        if places[at] > places[at - 1] + 1 and not _is_spaced_out(places):
            return
        # Names that are whole need no row above them, and only stray cells show one under them.
        if is_whole and size == 2 and costs[at].strays < STRAY_CELL / 2:
            return
        lacks_first = rows[top][0] and not rows[at][0] and filled(rows[top]) > 1
        if has_blanks and not _lacking(rows[at], columns) and not lacks_first:
            return
        cost += (
            costs[at].names + costs[at].likeness - costs[at].new_words * (size > 2 or not is_whole)
        )
        cost += costs[at].cells
        has_keys = all(row[0] for row in rows[at + 1 :])
        cost -= _NO_KEY * (size == 2 and has_keys and not rows[at][0] and bool(rows[top][0]))
        cost += _FURTHER_HEADER_ROW if size > 2 else _UNITS_ROW if is_whole else _SECOND_LEVEL
        yield size, cost + _unnamed(join_header(rows[top : at + 1]), columns)


def _lacking(names: Row, columns: Columns) -> int:
    """Count the columns without a name of their own. The first, often an index, needs none."""
    wanted = columns.used - {0} if not names[0] else columns.used
    return len(wanted) - len({names[at] for at in wanted if at < len(names)} - {""})


def _unnamed(names: Row, columns: Columns) -> float:
    share = _lacking(names, columns) / max(len(columns.used), 1)
    return _UNNAMED * share + _UNNAMED_INDEX * (not names[0])


def _layout(
    rows: Sequence[Row],
    places: Sequence[int],
    head: Sequence[Row],
    columns: Columns,
    top: int,
    size: int,
) -> Layout:
    titles = tuple(rows[:top])
    if not size:
        width = max(columns.width, *map(extent, rows[top:]))
        names = [f"column_{number + 1}" for number in range(width)]
        return Layout(names, places[top], places[top], 0, titles)
    names, body = join_header(rows[top : top + size]), places[top + size - 1] + 1
    # Short dashes that recur are missing values.
    if (under := head[body] if body < len(head) else ()) and is_rule(under):
        body += max(map(len, under)) > 3 or under not in head[body + 1 :]
    written = max(len(head[at]) for at in places[top : top + size])
    nameless = max(min(columns.extent, columns.width) - written, 0)
    names += [""] * (columns.width - len(names))
    return Layout(names, places[top], body, size, titles, nameless)


def join_header(rows: Sequence[Row]) -> list[str]:
    """Join header rows from the top until the names are distinct. What is left holds units."""
    width = max(map(len, rows))
    first, *rest = ([*row, *[""] * (width - len(row))] for row in rows)
    # Under the levels of its columns, pandas writes a row that names only the index.
    is_index = len(rest) > 1 and len(rows[-1]) == width
    index = rest.pop() if is_index and filled(rest[-1]) == extent(rest[-1]) <= width / 2 else []
    names, used = first, max(map(extent, rows))
    for row in rest:
        if len(set(names[:used]) - {""}) >= used - (not names[0] and not row[0]):
            break
        if len(set(names[1:used]) - {""}) == used - 1 and not names[0]:
            names[0] = row[0]
            break
        group = ""
        for at, name in enumerate(row):
            # A name that stands over several columns is written once, over the first.
            group = names[at] or (group if name else "")
            names[at] = group if name == group else f"{group} {name}".strip()
    return [*index[: extent(index)], *names[extent(index) :]]
