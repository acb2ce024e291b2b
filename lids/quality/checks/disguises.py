"""Missing values in disguise: words such as "unknown", -999, 1900-01-01, a zero that cannot be."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Integers, matches
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..placeholders import among_days, among_numbers
from ..severity import ERROR, NOTE, WARNING, Severity
from ..table import CheckedTable
from .context import is_explained

# Nobody means these as an answer.
_MARKERS = (
    r"n[./ ]a\.?|null|\(null\)|undefined|\(blank\)|#error!?|-{2,}|\?+|_+|-9{2,}"
    r"|0000-00-00( 00:00:00)?|00/00/0000"
)
# These can be one more category.
_ANSWERS = (
    r"unknown|missing|unk|nil|none|empty|blank|tb[acd]|no data|unspecified|unavailable|x{3,}"
    r"|not (available|applicable|known|specified|provided|given|reported|recorded|stated)"
)
_FAILED_FORMULA = r"^#(DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!)$"
_DUMMY_CODE = r"^(\W*0){5,}$|^(\W*9){7,}$"
_DUMMY_WORD = r"^(asdf\w*|qwerty?|test|dummy|todo|TODO|foo|x{3,}|z{3,})$"
_RARE, _MOST_DISTINCT = 0.03, 200_000
_ADVICE = "Treat them as missing values."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_written and not column.is_plain:
            yield from _words(column)
            yield _failed_formulas(column)
        if column.is_text and column.is_written:
            yield from _dummies(column)
        if column.is_number or column.is_date:
            yield from _values(table, column)


def _words(column: CheckedColumn) -> Iterator[Issue]:
    places = np.flatnonzero(np.isnan(column.values) & ~column.is_missing)
    places = places[matches(column.texts.take(places), f"(?i)^({_MARKERS}|{_ANSWERS})$")]
    if not len(places):
        return
    is_marker = matches(column.texts.take(places), f"(?i)^({_MARKERS})$")
    others = 1 - column.counts[places].sum() / column.counts[~column.is_missing].sum()
    what = "Text stands for a missing value"
    if not column.is_text:
        yield _issue(column, places, ERROR, what)
    elif column.share("[0-9]") > 0.9 * others > 0 and column.profile.distinct > 20:
        yield _issue(column, places, WARNING, what)
    else:
        yield _issue(column, places[is_marker], WARNING, what)
        yield _issue(column, places[~is_marker], NOTE, "A category may mean a missing value")


def _failed_formulas(column: CheckedColumn) -> Issue:
    """They are read as missing values, but a value was meant to be there."""
    places = np.flatnonzero(column.is_missing)
    places = places[matches(column.texts.take(places), _FAILED_FORMULA)]
    rule, what = Rule("no failed formulas", (column.name,)), "A spreadsheet's formula has failed"
    rows = column.rows_of(places)
    return Issue(Kind.TYPE, WARNING, rule, column, what, "Mend it, and export again.", rows)


def _dummies(column: CheckedColumn) -> Iterator[Issue]:
    """What people type to get past a form: 000-000-0000 among codes, and asdf or -1 among words."""
    live, digits = column.live, column.share("[0-9]")
    if len(column.counts) > _MOST_DISTINCT or column.format.type == "date":
        return
    if digits > 0.9 and column.profile.distinct > 20 and column.share("[:.]") < 0.5:
        places = np.flatnonzero(matches(column.texts, _DUMMY_CODE) & (live > 0))
        if column.share("^#?[0-9a-fA-F]{6}$") > 0.9:
            return  # black is a colour
    else:
        places = np.flatnonzero(matches(column.texts, _DUMMY_WORD) & (live > 0))
        places = places[live[places] <= max(_RARE * live.sum(), 1)]
        if column.profile.uniqueness > 0.2 or column.share(r"\p{Lu}") < 0.9:
            places = places[:0]  # among free words, "test" is one more
        minus_one = np.flatnonzero(matches(column.texts, "^-1$") & (live > 0))
        if len(minus_one) and column.share(r"\pL{3}|^-1$") > 0.9 > column.share("^-1$"):
            places = np.append(places, minus_one)
    yield _issue(column, places, WARNING, "A dummy stands for a missing value")


def _values(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    numbers, counts = column.tally
    if column.is_date:
        found = list(among_days(numbers, counts))
    else:
        found = list(among_numbers(column.profile, numbers, counts))
    for at, severity in found:
        places = np.flatnonzero(column.values == numbers[at])
        is_zero = column.is_number and numbers[at] == 0
        if is_zero and severity == WARNING and is_explained(table, column, column.rows_of(places)):
            continue
        if is_zero and severity == NOTE:
            continue  # most columns of amounts have such zeros
        thing = "A zero" if is_zero else "A date" if column.is_date else "A number"
        verb = "may stand" if severity == NOTE else "stands"
        what = f"{thing} that lies apart from the other values {verb} for a missing value"
        yield _issue(column, places, severity, what)


def _issue(column: CheckedColumn, places: Integers, severity: Severity, what: str) -> Issue:
    rule = Rule("no placeholders", (column.name,))
    advice = "If so, treat them as missing values." if severity == NOTE else _ADVICE
    return Issue(Kind.PLACEHOLDER, severity, rule, column, what, advice, column.rows_of(places))
