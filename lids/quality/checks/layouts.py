"""A second way of writing a column's values, which up to a quarter of its rows may use.

`shapes` finds single odd codes. This finds 7.5/10 among 7.5, 3:10 PM among 15:10, or Doe, Jane.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import OSA

from ...tables.format import TIME_OF_DAY
from ..arrays import Integers, matches, totals
from ..column import CheckedColumn
from ..issues import Issue, Kind, cell_issue
from ..severity import WARNING
from ..table import CheckedTable
from .context import is_explained
from .shapes import shapes_of

_FEWEST_ROWS, _MOST_SHAPES, _MOST_DISTINCT = 20, 2000, 200_000
_USUAL = 0.72  # of the rows
_MOST_OTHERS = 2  # layouts beside the usual one; with more, the column is free text
_LONG_NUMBER = 11  # digits, from which spreadsheets switch to an exponent
_COMMONER = 4  # times, for a domain against a typo of it
_URL = r"^(https?|ftp)://[^\s/]+\.[^\s/]+"
_ADVICE = "Write them as the others are written."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if (
            not column.is_written
            or column.format.type == "date"
            or column.live.sum() < _FEWEST_ROWS
        ):
            continue
        if column.share(rf"^\d{{{_LONG_NUMBER},}}$") > _USUAL:
            places = np.flatnonzero(matches(column.texts, r"^\d(\.\d+)?E\+\d+$"))
            yield _issue(column, places, "A spreadsheet has rounded a long number to an exponent")
        elif column.is_text and column.share(_URL) > _USUAL:
            yield _issue(column, np.flatnonzero(~matches(column.texts, _URL)), "Not a web address")
        elif (
            column.is_text and len(column.counts) <= _MOST_DISTINCT and column.mostly(r"^\S+@\S+$")
        ):
            yield _mistyped_domains(column)
        elif column.is_text or column.format.notation == TIME_OF_DAY:
            if column.share(r"^.{0,12}\d.{0,24}$") > 0.9:
                yield from _other_layouts(table, column)
            elif column.share(r"^\pL+ \pL+$") > _USUAL and len(column.counts) <= _MOST_DISTINCT:
                yield _inverted_names(column)


def _issue(column: CheckedColumn, places: Integers, what: str) -> Issue:
    cells = dict.fromkeys(places[column.live[places] > 0].tolist())
    return cell_issue(column, cells, Kind.FORMAT, WARNING, "layout", what, _ADVICE)


def _other_layouts(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    shapes, of_cell = shapes_of(column.texts)
    if len(shapes) > _MOST_SHAPES:
        return
    names, of_shape = np.unique([_layout(shape) for shape in shapes], return_inverse=True)
    layouts, live = of_shape[of_cell], column.live
    rows = totals(layouts, live, len(names))
    usual, *others = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)].tolist()
    if rows[usual] < _USUAL * rows.sum() or len(others) > _MOST_OTHERS:
        return
    if "a9" in names[usual]:
        return  # in a code of letters and digits, a dash may stand for a letter
    for other in others:
        places = np.flatnonzero((layouts == other) & (live > 0))
        if _is_kin(names[other], names[usual]):
            # One ending, as in 20k, is a unit; but after a long number it is a check digit.
            ends = {re.sub(r"^[\d.]+", "", t) for t in column.texts.take(places[:200]).to_pylist()}
            if names[usual] != "9" or len(ends) > 1 or column.mostly(r"^\d{9}"):
                continue
        # A few values that come back are categories, and another kind of row shows elsewhere too.
        is_varied = len(places) >= max(min(live[places].sum() / 2, 10), 2) and "9" in names[other]
        if is_varied and not is_explained(table, column, column.rows_of(places)):
            yield _issue(column, places, "Is written in another format than the others")


def _layout(shape: str) -> str:
    """
    >>> _layout("(999) 99-9"), _layout("9.99 Aaa."), _layout("9,999")
    ('(9) 9-9', '9 a', '9')
    """
    numbers = re.sub(r"(?<![9.,])9+([, ]999(?!9))*(\.9+)?(?![.,]?9)", "9", shape.lstrip("+-"))
    return re.sub(r"[^\W\d_]+(\.? [^\W\d_]+)*\.?", "a", re.sub("9+", "9", numbers))


def _is_kin(layout: str, usual: str) -> bool:
    """Whether it is the usual code with a letter more or less, as C536379 is among invoices."""
    own, theirs = (re.sub(r"[9a]+", "x", each) for each in (layout, usual))
    return own == theirs and ("a" in usual or not re.search(r"(?<!9)a(?!9)", layout))


def _mistyped_domains(column: CheckedColumn) -> Issue:
    places, texts, counts = column.live_texts()
    parts, rows = [text.rpartition("@") for text in texts], Counter[str]()
    for (_, _, domain), count in zip(parts, counts, strict=True):
        rows[domain] += count
    meant = {
        domain: common
        for common, count in rows.most_common(10)[::-1]
        for domain in rows
        if count >= _COMMONER * rows[domain] and len(common) > 7
        if domain[:1] == common[:1] and OSA.distance(domain.lower(), common.lower()) == 1
    }
    cells: dict[int, str | None] = {
        at: f"{name}@{meant[domain]}"
        for at, (name, _, domain) in zip(places, parts, strict=True)
        if domain in meant and name
    }
    what = "Its domain is one letter off a much commoner one"
    return cell_issue(column, cells, Kind.SPELLING, WARNING, "typos", what, "Correct the spelling.")


def _inverted_names(column: CheckedColumn) -> Issue:
    """Doe, Jane is Jane Doe if the words after such commas come first in the other cells."""
    places = np.flatnonzero(matches(column.texts, r"^\pL+, \pL+$") & (column.live > 0))
    pairs = [text.split(", ") for text in column.texts.take(places).to_pylist()]
    names = [text.split() for text in column.live_texts()[1] if "," not in text] if pairs else []
    first, last = (Counter(words[at] for words in names if words) for at in (0, -1))
    is_inverted = sum(first[after] > last[after] for _, after in pairs) > len(pairs) / 2
    cells: dict[int, str | None] = {
        at: f"{after} {before}"
        for at, (before, after) in zip(places.tolist(), pairs, strict=True)
        if is_inverted
    }
    what = "Has the last name first, unlike the others"
    return cell_issue(column, cells, Kind.FORMAT, WARNING, "layout", what, _ADVICE)
