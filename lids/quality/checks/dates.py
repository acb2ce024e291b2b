"""Dates that are written in another format than the rest of their column."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...tables.format import DAY_FIRST, MONTH_FIRST
from ..arrays import Floats, Mask, totals
from ..column import CheckedColumn, read_values
from ..issues import Issue, Kind, cell_issue
from ..severity import ERROR, WARNING
from ..table import CheckedTable
from ..writing import write_days
from .shapes import shapes_of

_TIME = re.compile(r"[T, ]*9?9:99.*")
_YEAR = r"^(19|20)[0-9]{2}(\.0)?$"
_MOST_LAYOUTS, _MOST_YEARS = 30, 300


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.format.type == "date" and column.is_written:
            yield from _other_layouts(column)
        elif column.profile.distinct <= _MOST_YEARS and column.share(_YEAR) > 0.6:
            yield from _short_years(column)


def _short_years(column: CheckedColumn) -> Iterator[Issue]:
    places, texts, _ = column.live_texts()
    years = [int(text[:4]) for text in texts if re.match(_YEAR, text)]
    short = {at: int(t) for at, t in zip(places, texts, strict=True) if re.fullmatch("[0-9]{2}", t)}
    if len(short) >= 2 and len(years) >= 5:  # a lone one may be a code for "unknown"
        span, cells = range(min(years), max(years) + 1), dict[int, str | None]()
        for at, year in short.items():
            meant = [str(each) for each in (1900 + year, 2000 + year) if each in span]
            cells[at] = meant[0] if len(meant) == 1 else None
        what, advice = "A year lacks its century", "Write it in full."
        yield cell_issue(column, cells, Kind.FORMAT, WARNING, "date format", what, advice)


def _layout(shape: str) -> str:
    """The same for 1/2/2024 and 11/12/2024 10:30, and for May and September."""
    date = re.sub(r"A?9?9:99.*", "", _TIME.sub("", shape))
    return re.sub("[Aa]+", "a", re.sub(r"(?<!9)99?(?!9)", "d", date))


def _other_layouts(column: CheckedColumn) -> Iterator[Issue]:
    shapes, of_cell = shapes_of(column.texts)
    names, of_shape = np.unique([_layout(shape) for shape in shapes], return_inverse=True)
    layouts, live = of_shape[of_cell], column.live
    rows = totals(layouts, live)
    if np.count_nonzero(rows) < 2:
        return
    usual = np.flatnonzero((layouts == rows.argmax()) & (live > 0))
    cells: dict[int, str | None] = {}
    for layout in np.argsort(-rows, kind="stable")[1:_MOST_LAYOUTS]:
        places = np.flatnonzero((layouts == layout) & (live > 0))
        if len(places) and re.search("9999|d.+d", names[layout]):
            is_date, days = _read(column, column.texts.take(places), column.values[usual])
            texts = write_days(column, days[is_date])
            cells |= zip(places[is_date].tolist(), texts, strict=True)
    severity = ERROR if rows.max() >= 0.9 * rows.sum() else WARNING
    what, advice = "A date is written in another format than the others", "Write all dates alike."
    yield cell_issue(column, cells, Kind.FORMAT, severity, "date format", what, advice)


def _read(column: CheckedColumn, texts: pa.Array, usual: Floats) -> tuple[Mask, Floats]:
    """Tell which texts of one layout are dates, and their days where the order is beyond doubt."""
    # Eight digits are a date here, although alone they would be a number.
    texts = pc.replace_substring_regex(texts, r"^([12]\d{3})([01]\d)([0-3]\d)$", r"\1-\2-\3")
    first, second = (
        read_values(texts, column.format._replace(date_order=order))
        for order in (DAY_FIRST, MONTH_FIRST)
    )
    is_date = np.isfinite(first) | np.isfinite(second)
    complete = [each for each in (first, second) if np.isfinite(each[is_date]).all()]
    if len(complete) == 2 and np.isfinite(usual).any():
        low, high = np.nanmin(usual), np.nanmax(usual)
        complete = [d for d in complete if ((d >= low) & (d <= high))[is_date].all()] or complete
    if len(complete) == 1:
        return is_date, complete[0]
    is_clear = (first == second) | np.isnan(first) | np.isnan(second)
    # A text without a day, such as "May 2024", proves none.
    has_day = pc.count_substring_regex(texts, r"\d+|[A-Za-z]+").to_numpy() >= 3
    return is_date, np.where(is_clear & has_day, np.fmax(first, second), np.nan)
