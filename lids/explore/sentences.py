"""Sentences in which the table's own text is marked, so that each format can keep it as text."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup, escape

from ..wording import listed
from .agent.terms import CONTAINS
from .agent.views import Filter
from .subject import Subject
from .variables import DATE, Variable, plain_value

_OPEN, _PRIVATE, _CLOSE = "\x02", "\x03", "\x04"
_MARKED = re.compile(f"([{_OPEN}{_PRIVATE}])(.*?){_CLOSE}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HARMLESS = re.compile(r"[\w .,:;/%+()#'?=-]+")
_LONGEST_CELL = 60

_VERBS = {"==": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over"}
_VERBS |= {">=": "is at least", CONTAINS: "contains"}
_DATE_VERBS = {"<": "is before", "<=": "is up to", ">": "is after", ">=": "is on or after"}


def name(text: str, mark: str = _OPEN) -> str:
    printable = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return mark + (printable if printable.strip() else repr(printable)) + _CLOSE


def cell(value: Any) -> str:
    text = str(plain_value(value))
    return name(text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…")


def condition(column: Variable, operator: str, term: Any) -> str:
    verbs = _VERBS | _DATE_VERBS if column.kind == DATE else _VERBS
    # A word may come from a rare cell, which a graph must not hold.
    written = name(term, _PRIVATE) if operator == CONTAINS else cell(term)
    return f"{name(column.name)} {verbs[operator]} {written}"


def conditions(subject: Subject, filters: Iterable[Filter]) -> str:
    return listed(condition(subject.column(at), operator, term) for at, operator, term in filters)


def level(column: Variable, label: Any) -> str:
    return str(label) if column.is_binned else cell(label)


def in_level(column: Variable, label: Any) -> str:
    """Say that a column has a value, or lies in the bin of that name."""
    return f"{name(column.name)} {'is in' if column.kind == DATE else 'is'} {level(column, label)}"


def numbers(*values: float, percent: bool = False) -> list[str]:
    """Format numbers that are compared with three digits, or as many as tell them apart."""
    for digits in range(2 if percent else 3, 12):
        written = [
            _number(100 * v, digits) + "%" if percent else _number(v, digits) for v in values
        ]
        if len(set(written)) == len(set(values)) and (
            not percent or "100%" not in written or 1 in values
        ):
            break
    return written


def share(part: float) -> str:
    return numbers(part, percent=True)[0]


def plain(text: str) -> str:
    return _unmark(text, str)


def storable(text: str) -> str:
    """Return plain text without the words that were taken out of cells."""
    return _MARKED.sub(lambda found: found[2] if found[1] == _OPEN else "a certain word", text)


def markdown(text: str) -> str:
    def quote(own: str) -> str:
        if _HARMLESS.fullmatch(own):
            return f"`{own}`"
        return "<code>" + re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", own) + "</code>"

    return _unmark(text, quote)


def html(text: str) -> Markup:
    return Markup(_unmark(str(escape(text)), lambda own: f"<code>{own}</code>"))


def _unmark(text: str, quote: Callable[[str], str]) -> str:
    return _MARKED.sub(lambda found: quote(found[2]), text)


def _number(value: float, digits: int) -> str:
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # it may be a year
    return f"{value + 0.0:.{digits}g}"
