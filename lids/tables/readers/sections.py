"""Tell apart the tables that stand under one another in a file or a sheet."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

from .consistency import RAGGED_ROW, STRAY_CELL, Columns, learn
from .kinds import Row, are_alike, extent, filled, is_rule, is_value, key_shape
from .layout import HEAD_ROWS, Layout, find_layout

# A position is a row's index or a byte's offset. Reading gives each row with the position after it.
Records = list[tuple[int, Row]]
ReadRecords = Callable[[int, int], Records]  # from this position, up to this many

_PROBED_ROWS = 30
_MOST_BREAKS = 2000
_LEAST_CELLS = 6  # of data; a smaller block beside a table is a list of details, or a note
_LONGEST_NAME = 80
MOST_CHANGES = 20  # of the kinds of cells, where no empty row or title marks them

# The evidence for a new table, in the unit of `consistency`, beside that of its header's cells.
_EMPTY_ROW, _TITLE, _ENOUGH = 1.5, 1.5, 4.4
_STRAY = 0.9 * STRAY_CELL  # a cell of a kind that its column hardly has


@dataclass(frozen=True)
class Section:
    layout: Layout
    start: int  # the position of the first row of data
    stop: int | None
    top: int  # that of the first title, from which the layout counts its rows
    is_table: bool  # otherwise it is all that the sheet holds, such as a cover or notes
    left_out: int = 0  # rows of the small blocks around it
    doubts: tuple[int, ...] = ()  # positions of rows that could as well head another table

    @property
    def title(self) -> str:
        texts = [" ".join(" ".join(row).split()).strip("#: ") for row in self.layout.titles[-1:]]
        if not texts or len(texts[0]) > _LONGEST_NAME:
            return ""
        # A table's name is stored, and a statement's title may hold the account's number.
        return "" if any(map(key_shape, [texts[0], *texts[0].split()])) else texts[0]


def find_breaks(rows: Sequence[Row]) -> list[int]:
    """Return the rows that are unlike the one above: empty, of one cell, or of another width."""
    # Full rows, which are most, are told by their length alone.
    shapes = [len(r) + 2 if (n := len(r) - r.count("")) > 1 else n for r in rows]
    is_even = len({*shapes}) == 1
    breaks = [] if is_even else [n for n in range(1, len(rows)) if shapes[n] != shapes[n - 1] != 0]
    return breaks + _changes_of_kinds(rows)


def _changes_of_kinds(rows: Sequence[Row]) -> list[int]:
    """Bisect, from the end, for the rows below which the cells are of other kinds."""
    found, last = list[int](), len(rows) - 1
    while last > 2 and len(found) < MOST_CHANGES and not are_alike(rows[1], row := rows[last]):
        found.append(bisect_left(rows, True, 2, last, key=partial(are_alike, row)) - 1)
        last = found[-1] - 1
    return found


def find_sections(
    read: ReadRecords, start: int, breaks: Iterable[int], header: int | str | None
) -> list[Section]:
    """Return the tables from `start` on, trying each of `breaks`. `header` is the first one's."""
    cuts, doubts, above, resume = [start], list[int](), None, start
    for position in [] if header == "none" else sorted(set(breaks))[:_MOST_BREAKS]:
        if position < resume:
            continue
        if above is None or above.is_short:
            above = _Table(_rows(read(cuts[-1], HEAD_ROWS), position))
        if above.columns and (data := above.is_followed(read(position, _PROBED_ROWS))):
            cuts.append(position)
            above, resume = None, data
        elif above.doubt is not None:
            doubts.append(above.doubt)
    sections, sizes = [], []
    for top, stop in zip(cuts, [*cuts[1:], None], strict=True):
        records = [record for record in read(top, HEAD_ROWS) if stop is None or record[0] <= stop]
        rows = [row for _, row in records]
        layout = find_layout(rows, header if top == start else None)
        body = [top, *(end for end, _ in records)][layout.body]
        is_table = bool(header and top == start) or _is_table(layout, rows, is_last=not stop)
        own = tuple(at for at in doubts if body < at < (stop or at + 1))
        sections.append(Section(layout, body, stop, top, is_table, doubts=own))
        sizes.append(sum(map(any, rows)))
    kept = [at for at, each in enumerate(sections) if each.is_table] or [sizes.index(max(sizes))]
    first, *others = (sections[at] for at in kept)
    return [replace(first, left_out=sum(sizes) - sum(sizes[at] for at in kept)), *others]


def _is_table(layout: Layout, rows: Sequence[Row], *, is_last: bool) -> bool:
    """Whether a block beside others is a table, and not prose or a list of `label,detail`."""
    wide = (row for row in rows[layout.body :] if filled(row) > 1)
    body = [[cell.strip() for cell in row] for row in islice(wide, _PROBED_ROWS)]
    lengths = Counter(map(len, body))
    if max(lengths.values(), default=0) < max(len(body) / 2, 1 if layout.is_plain else 2):
        return False
    is_wide = max(map(filled, body)) > 2
    if 2 * sum(row[0].endswith(":") for row in body) > len(body) and not layout.is_plain:
        return False
    if not (is_wide or layout.is_plain):
        details = {is_value(row[extent(row) - 1]) for row in body}
        is_short = len(body) < _PROBED_ROWS and details == {False} and not is_last
        if len(details) > 1 or is_short:
            return False
    return sum(map(filled, body)) >= _LEAST_CELLS // (2 if is_wide and layout.is_plain else 1)


def _rows(records: Records, stop: int | None = None) -> list[Row]:
    return [[cell.strip() for cell in row] for end, row in records if stop is None or end <= stop]


class _Table:
    """The table above a break, as far as it has been read."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.is_short = len(rows) < _PROBED_ROWS
        self.columns: Columns | None = None
        self.doubt: int | None = None  # a header at the last break that may as well be a row
        if sum(map(any, rows)) > 1:
            self._layout = find_layout(rows)
            self._header = rows[self._layout.top]
            data = [row for row in rows[self._layout.body :] if any(row)][:_PROBED_ROWS]
            self.columns = learn(data) if any(len(row) > 1 for row in rows) and data else None

    def is_followed(self, records: Records) -> int | None:
        """If the rows below the break are another table, return a position in its data."""
        assert self.columns is not None
        rows, self.doubt = _rows(records), None
        full = [at for at, row in enumerate(rows) if filled(row) > 1 and not is_rule(row)]
        # A title may hold a separator, but then the row under it has another width.
        pairs = (pair for pair in pairwise(full) if len(rows[pair[0]]) == len(rows[pair[1]]))
        first, second = next(pairs, (0, 0))
        end = next((at for at in range(second + 1, len(rows)) if not any(rows[at])), len(rows))
        # Where an empty row follows every row, none of them is a header.
        if not second or (not any(rows[first + 1]) and end == second + 1):
            return None
        header, gap = rows[first], rows[:first]
        data = [row for row in rows[first + 1 : end] if any(row) and not is_rule(row)]
        titles = [row for row in gap if any(row) and not is_rule(row)]
        # What clings to the table above, be it a row or a note, is no title of the next.
        if not data or (gap and any(gap[0]) and not all(map(any, gap))):
            return None
        # Rows that fit the table above, and that stand between it and this header, are its own.
        if any(not self.columns.is_sparse(row) and not self.columns.strays(row) for row in titles):
            return None
        own, is_apart = learn(data), not all(map(any, gap))
        names = [row for row in titles if not any(map(is_value, row))]
        is_titled = any(is_apart or self.columns.is_ragged(row) for row in names)
        is_retitled = is_titled and not all(row in self._layout.titles for row in titles)
        if header == self._header and not is_retitled:
            return None  # the next page
        evidence = _EMPTY_ROW * is_apart + _TITLE * is_titled
        width = max(own.extent, extent(header))
        is_unlike = self.columns.is_ragged(header) and own.width == len(header)
        is_unlike |= width != max(self.columns.extent, extent(self._header)) and is_titled
        if is_unlike and is_apart and len(data) > 2 and self.columns.is_ragged(header):
            return records[second][0]  # it needs no header
        is_unlike |= len(data) > 2 and all(self.columns.strays(row) > _STRAY for row in data)
        if not (gap or is_unlike):
            return None
        evidence += RAGGED_ROW * is_unlike - own.as_names(header)
        evidence += max(own.strays(header), 0 if is_unlike else self.columns.strays(header))
        evidence += STRAY_CELL * own.is_series(header) + STRAY_CELL * (header == self._header)
        if evidence >= _ENOUGH:
            return records[second][0]
        # Among nothing but text, all that marks a header is that its words do not recur.
        is_wordy = not any(is_value(cell) for row in rows for cell in row)
        if is_wordy and is_apart and filled(header) == width and evidence >= _EMPTY_ROW:
            self.doubt = None if self.columns.as_names(header) else records[first - 1][0]
        return None
