"""Propose formats for a column that no plain reading fits, from its distinct texts."""

import re
from collections import Counter
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from ..tables.booleans import TRUTHS
from ..tables.clocks import looks_like_clock
from ..tables.dates import looks_like_date
from ..tables.format import (
    ABBREVIATED,
    COMMA,
    CREDITS,
    DATE_ORDERS,
    DURATION,
    FLAGGED,
    LEDGER,
    POINT,
    TIME_OF_DAY,
    YEAR_FIRST,
    Format,
)
from ..tables.notations import CURRENCY, FLAG, MAGNITUDES
from ..tables.numbers import looks_like_number
from ..tables.texts import matches
from .cells import BOOLEAN, CENTURIES, DECLARABLE
from .short_years import are_days_of_months, settle_century, short_years
from .tally import Tally

_PROBED_ROWS = 16
_LEAST_ALIKE = 5  # of the probed rows; half of a column may be placeholders
_DECORATION = re.compile(rf"(?i){FLAG}|([cd]r\.?|[kmb]|bn)$|^[-+ ]+|[-+ ]+$|[()]")
_LEDGER_SIGN = r"(?i)\)[^0-9]*$|[0-9][^0-9]*([-−]|[cd]r\.?)[^0-9a-z]*$"
_SIGN_APART = rf"^[-−+][ \x{{a0}}]|^\+{CURRENCY}|^{CURRENCY}[ \x{{a0}}]*[-−+ ]"
# 5m is as likely metres or millions, and "30 days" the name of a plan.
_SURELY_A_DURATION = r"(?i):|^P.*T|[0-9] ?(min|hour|hr|sec)|[0-9] ?[dhm][a-z, ]*[0-9]"


def propose_formats(name: str, tally: Tally, declared: str | None) -> dict[str, Format]:
    """Return the formats that are worth trying on every cell, by the names of their readings."""
    assert tally.texts is not None
    kind = _declared_kind(declared) if declared else _commonest_kind(tally)
    if kind == "number" and declared and _commonest_kind(tally) == "clock":
        kind = "clock"
    formats = {
        "number": lambda: _number_formats(tally),
        "date": lambda: _date_formats(name, tally.texts, declared),
        "clock": lambda: _clock_formats(tally),
        BOOLEAN: lambda: {BOOLEAN: Format(BOOLEAN, truth_words=("False", "True"))},
    }.get(kind, dict)()
    return {k: v for k, v in formats.items() if not declared or k in DECLARABLE[declared]}


def _declared_kind(declared: str) -> str:
    first = DECLARABLE[declared][0]
    return "number" if first in (POINT, COMMA) else "date" if first in DATE_ORDERS else first


def _looks_like_amount(text: str) -> bool:
    return looks_like_number(_DECORATION.sub("", text))


_KINDS: dict[str, Callable[[str], bool]] = {
    "number": _looks_like_amount,
    "date": looks_like_date,
    "clock": looks_like_clock,
    BOOLEAN: lambda text: text.lower() in TRUTHS,
}


def _commonest_kind(tally: Tally) -> str:
    assert tally.texts is not None
    probe = tally.texts.take(tally.spread(_PROBED_ROWS)).to_pylist()
    kinds = Counter[str]()
    for text, rows in Counter(probe).items():
        if len(text) <= 40:
            kinds[next((kind for kind, fits in _KINDS.items() if fits(text)), "")] += rows
    kind = max(_KINDS, key=kinds.__getitem__)
    return kind if kinds[kind] * _PROBED_ROWS >= _LEAST_ALIKE * len(probe) else ""


def _number_formats(tally: Tally) -> dict[str, Format]:
    beside = rf"^[-−+( ]*(?P<before>{CURRENCY})|[0-9][) \x{{a0}}]*(?P<after>{CURRENCY}|%)"
    found = pc.extract_regex(tally.texts, beside).drop_null()
    units = Counter(found.field(0).to_pylist() + found.field(1).to_pylist())
    unit = max(sorted(units.keys() - {""}), key=units.__getitem__, default=None)
    notation = _notation(tally)
    return {mark: Format("int", mark, unit, notation=notation) for mark in (POINT, COMMA)}


def _notation(tally: Tally) -> str | None:
    def rows(*patterns: str) -> int:
        found = matches(tally.texts, patterns[0])
        for pattern in patterns[1:]:
            found &= matches(tally.texts, pattern)
        return int(tally.weights[found].sum())

    total, flagged = int(tally.weights.sum()), rows(rf"[0-9%]{FLAG}")
    # (1) is a footnote, and so is (12) where the negative numbers have a minus.
    signed = 0 if rows(r"^[-−][0-9.]") else rows(_LEDGER_SIGN, r"[0-9][.,]?[0-9]|" + CURRENCY)
    is_list = rows(r"^\([0-9]+\)$") == total
    if max(signed, rows(_SIGN_APART, f"[0-9]|{CURRENCY}")) > flagged and not is_list:
        credits, debits = rows(r"(?i)cr\.?$"), rows(r"(?i)dr\.?$")
        # Beside unmarked amounts alone, CR marks those that go the other way.
        return CREDITS if 0 < credits < total and not debits else LEDGER
    # 12K may be a seat, and K behind every number is its unit.
    if rows(rf"({CURRENCY}[0-9]+|[0-9]\.[0-9]+) ?({'|'.join(MAGNITUDES)})$") and (
        max(rows(f"[0-9] ?({letters})$") for letters in MAGNITUDES) < total or rows(CURRENCY)
    ):
        return ABBREVIATED
    # Letters behind nearly every number are its unit.
    return FLAGGED if flagged and rows(" [a-z]+$") <= 0.75 * total else None


def _date_formats(name: str, texts: pa.Array, declared: str | None) -> dict[str, Format]:
    if not declared and (are_days_of_months(texts) or _are_seasons(texts)):
        return {}
    formats = {}
    for order in DATE_ORDERS:
        years = short_years(texts, order)
        first_year = CENTURIES.get(str(declared), settle_century(name, years)[0]) if years else None
        if years or order != YEAR_FIRST or declared == YEAR_FIRST:
            formats[order] = Format(
                "date", date_order=order, first_year=first_year, is_declared=bool(declared)
            )
    return formats


def _are_seasons(texts: pa.Array) -> bool:
    """2011-12 is no December if 2012-13 follows it."""
    spans = texts.filter(matches(texts, r"^\d{4}[-/]\d\d$")).to_pylist()
    return bool(spans) and all((int(span[:4]) + 1) % 100 == int(span[5:]) for span in spans)


def _clock_formats(tally: Tally) -> dict[str, Format]:
    if not matches(tally.texts, _SURELY_A_DURATION).any():
        return {}
    is_duration = matches(
        tally.texts, r"(?i)^(2[5-9]|[3-9]\d|\d{3,}|24:\d?[1-9])\d?:|^-|^\d+:\d\d\.|^[^:]*\d ?[dhms]"
    )
    notation = (
        DURATION
        if is_duration.sum() > max(1, len(is_duration) // 100) or is_duration.all()
        else TIME_OF_DAY
    )
    return dict.fromkeys((POINT, COMMA), Format("int", notation=notation))
