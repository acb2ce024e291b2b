"""Codes that have lost their leading zeros."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..arrays import matches
from ..column import CheckedColumn
from ..issues import Issue, Kind, cell_issue
from ..severity import WARNING
from ..table import CheckedTable

_FEWEST_ROWS = 20
_USUAL = 0.7  # of the rows


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_written and not column.is_amount and column.live.sum() >= _FEWEST_ROWS:
            yield from _lost_zeros(column)


def _lost_zeros(column: CheckedColumn) -> Iterator[Issue]:
    """Where codes are padded to one width, a shorter one has been through a number."""
    if column.share(r"^0\d{3,}$") < 0.02 or column.share(r"^\d+$") < 0.95:
        return
    ((width, count),) = Counter(map(len, column.probe.to_pylist())).most_common(1)
    padded = matches(column.texts, r"^0\d+$")
    is_one_width = not (padded & ~matches(column.texts, rf"^.{{{width}}}$")).any()
    if count >= _USUAL * len(column.probe) and is_one_width and width > 3:
        places = np.flatnonzero(matches(column.texts, rf"^[1-9]\d{{{width - 3},{width - 2}}}$"))
        # Unless padded codes begin alike, another digit may have been lost instead.
        starts = {text[:2] for text in column.texts.filter(padded).to_pylist()}
        cells: dict[int, str | None] = {}
        for at, text in zip(places.tolist(), column.texts.take(places).to_pylist(), strict=True):
            cells[at] = text.zfill(width) if text.zfill(width)[:2] in starts else None
        if sum(text is None for text in cells.values()) > len(cells) / 10:
            cells = dict.fromkeys(cells)
        what = "Is shorter than the other codes, and may have lost its leading zeros"
        yield cell_issue(
            column, cells, Kind.FORMAT, WARNING, "leading zeros", what, "Read the column as text."
        )
