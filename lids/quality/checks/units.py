"""Numbers that carry a unit or a sign, where the column's cells do not agree on it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from ...tables.format import CLOCKS, POINT
from ..arrays import matches
from ..column import CheckedColumn, read_values
from ..issues import Issue, Kind, Rule, cell_issue
from ..severity import NOTE, WARNING
from ..table import CheckedTable
from ..writing import write_number

_WITH_UNIT = r"^(?P<number>-?\d[\d,]*(?:\.\d+)?) ?(?P<unit>\pL[\pL./]*)(?P<rest>(?: \D*)?)$"
_BARE = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?%?$"
_UNITS = (
    "oz ounce|lb pound|kg kilo kilogram|g gr gm gram|mg milligram|t ton tonne"
    "|km kilometre kilometer"
    "|m metre meter|cm centimetre centimeter|mm millimetre millimeter|mi mile|ft foot feet"
    "|in inch inche|l ltr litre liter|ml millilitre milliliter|sec second|min minute|h hr hour"
    "|d day|wk week|mo month|y yr year|kb|mb|gb|tb|usd dollar|eur euro|pc piece|hp|kw|cc|sqft"
)
_UNIT_OF = {name: names.split()[0] for names in _UNITS.split("|") for name in names.split()}
_USUAL = 0.9  # of the rows; a way of writing this common is the column's own
_WHOLE_ROW = 4  # columns
_MOST_DISTINCT = 100_000


def check(table: CheckedTable) -> Iterator[Issue]:
    columns = [column for column in table.columns if column.is_written and not column.is_plain]
    signs = [issue for column in columns if column.is_amount for issue in _percent_signs(column)]
    alike = Counter(issue.rows.tobytes() for issue in signs)
    for issue in signs:  # a row of rates has the sign in all its columns
        is_own_kind = alike[issue.rows.tobytes()] >= _WHOLE_ROW
        yield replace(issue, severity=NOTE) if is_own_kind else issue
    for column in columns:
        if column.is_amount:
            yield from _decorations(column)
        elif (
            column.is_text
            and len(column.counts) <= _MOST_DISTINCT
            and column.share(_WITH_UNIT) > 0.3
            and column.share(r"^-?\d") > 0.8
        ):
            yield from _units(column)


def _percent_signs(column: CheckedColumn) -> Iterator[Issue]:
    """12% is 0.12, so a sign that only some cells have moves those a hundredfold."""
    live = np.where(np.isfinite(column.values), column.live, 0)
    has_sign = matches(column.texts, "%$")
    is_usual = has_sign == (2 * live[has_sign].sum() > live.sum())
    places = np.flatnonzero(~is_usual & (live > 0) & (column.values != 0))
    usual = column.values[is_usual & (live > 0)]
    if not len(places) or not len(usual):
        return
    bare = pc.utf8_rtrim(column.texts.take(places), "% ")
    as_read = column.values[places]
    meant = read_values(bare, column.format) if has_sign[places[0]] else as_read / 100
    fits = [((each >= usual.min()) & (each <= usual.max())).mean() for each in (as_read, meant)]
    cells = dict[int, str | None].fromkeys(places.tolist())
    if max(fits) >= _USUAL and min(fits) < 0.5:
        numbers = as_read if fits[0] > fits[1] else meant
        cells |= zip(
            places.tolist(), (write_number(column, each) for each in numbers.tolist()), strict=True
        )
    what = f"{'Has a' if has_sign[places[0]] else 'Lacks the'} percent sign, unlike the other cells"
    yield cell_issue(column, cells, Kind.FORMAT, WARNING, "unit", what, "Write all cells alike.")


def _decorations(column: CheckedColumn) -> Iterator[Issue]:
    """A few cells have a sign, a mark or separators, which the others of their size do without."""
    live = np.where(np.isfinite(column.values) & (column.values != 0), column.live, 0)
    is_odd = ~matches(column.texts, _BARE) & (live > 0)
    for some in (
        np.abs(column.values) >= 1000,
        column.values < 0,
    ):  # 1,234 and (5.00) are usual there
        if 2 * live[is_odd & some].sum() > live[some].sum():
            is_odd &= ~some | ~matches(column.texts, r"^[-(]?[\d,.' \x{a0}]+[-)]?%?$")
    if (
        column.format.notation not in CLOCKS
        and column.format.decimal_mark == POINT
        and 0 < live[is_odd].sum() <= (1 - _USUAL) * live.sum()
    ):
        places = np.flatnonzero(is_odd)
        cells = {at: write_number(column, column.values[at]) for at in places.tolist()}
        what = "Has a sign, a mark or separators, unlike the column's other numbers"
        yield cell_issue(
            column, cells, Kind.FORMAT, WARNING, "unit", what, "Write all cells alike."
        )


def _meaning(unit: str) -> str:
    word = unit.lower().strip(".")
    word = word.removesuffix("s") if len(word) > 2 else word
    return _UNIT_OF.get(word, word)


def _units(column: CheckedColumn) -> Iterator[Issue]:
    places, _, counts = column.live_texts()
    parts = pc.extract_regex(column.texts.take(places), _WITH_UNIT).to_pylist()
    cells = {at: part for at, part in zip(places, parts, strict=True) if part}
    meanings, notations = Counter[str](), Counter[str]()
    for part, count in zip(parts, counts, strict=True):
        if part:
            meanings[_meaning(part["unit"])] += count
            notations[part["unit"].removesuffix("s")] += count
    if not meanings or len({part["number"] for part in cells.values()}) < 3:
        return
    ((meaning, count),), ((notation, alike),) = meanings.most_common(1), notations.most_common(1)
    rule, is_known = Rule("unit", (column.name,)), meaning in _UNIT_OF
    phrases = sum(column.counts[at] for at, part in cells.items() if part["rest"])
    if count < 0.8 * meanings.total() or phrases > count / 2:
        if is_known and sum(each in _UNIT_OF for each in meanings) > 1:
            what, advice = "Holds numbers in several units", "Convert them to one."
            yield Issue(Kind.FORMAT, NOTE, rule, column, what, advice, column.rows_of(list(cells)))
        return
    same = {at: part for at, part in cells.items() if _meaning(part["unit"]) == meaning}
    if is_known and (alike < _USUAL * count or alike < sum(counts) / 2):
        what = "The unit is written in several ways, which keeps the column from being numbers"
        advice = "Keep the numbers, and put the unit in the column's name."
        is_one_unit = len(meanings) == 1
        numbers = {at: _plain(part["number"]) if is_one_unit else None for at, part in same.items()}
        yield cell_issue(column, numbers, Kind.FORMAT, WARNING, "unit", what, advice)
    elif alike >= 0.7 * sum(counts):
        yield from _deviations(column, cells, notation, meaning)
        what, advice = "Holds numbers with a unit, as text", "Put the unit in the column's name."
        yield Issue(Kind.TYPE, NOTE, rule, column, what, advice, column.rows_of(list(same)))


def _plain(number: str) -> str:
    return number.removesuffix(".0")


def _deviations(
    column: CheckedColumn, cells: dict[int, dict[str, str]], notation: str, meaning: str
) -> Iterator[Issue]:
    """The cells that misspell the usual unit, or have it after something that is no number."""
    usual = Counter(p["unit"] for p in cells.values() if p["unit"].removesuffix("s") == notation)
    ((unit, _),) = usual.most_common(1)
    found: dict[int, str | None] = {}
    for at, text, _ in zip(*column.live_texts(), strict=True):
        part = cells.get(at)
        if part is None:
            number, _, last = text.partition(" ")
            if number.isalnum() and len(unit) > 3 and OSA.distance(last, unit) <= len(unit) // 4:
                found[at] = None
        elif part["unit"] not in usual:
            other = _meaning(part["unit"])
            is_typo = other not in _UNIT_OF and OSA.distance(part["unit"], unit) <= len(unit) // 4
            if other == meaning or is_typo:
                found[at] = unit.join(text.rsplit(part["unit"], 1))
            elif part["rest"].strip() == unit:
                found[at] = None
    what = "Not a number with the column's unit, as the others write it"
    yield cell_issue(column, found, Kind.FORMAT, WARNING, "unit", what, "Write all cells alike.")
