"""Sentences in which the table's own text is marked, so that each format can keep it as text."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup, escape

from ..wording import listed
from .agent.terms import CONTAINS
from .subject import Subject
from .variables import DATE, Variable, plain_value

_PROSE, _OPEN, _PRIVATE, _CLOSE = "\x01", "\x02", "\x03", "\x04"
_REAL = "\x05"  # inside a mark, a person's name follows its stand-in
_MARKED = re.compile(f"([{_PROSE}{_OPEN}{_PRIVATE}])(.*?)(?:{_REAL}(.*?))?{_CLOSE}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HARMLESS = re.compile(r"[\w .,:;/%+()#'?=-]+")
_LONGEST_CELL = 60

_VERBS = {"==": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over"}
_VERBS |= {">=": "is at least", CONTAINS: "contains"}
_DATE_VERBS = {"<": "is before", "<=": "is up to", ">": "is after", ">=": "is on or after"}


def name(text: str, mark: str = _OPEN) -> str:
    printable = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return mark + (printable if printable.strip() else repr(printable)) + _CLOSE


def prose(text: str) -> str:
    """Mark words from elsewhere, which may hold a column's name, without setting them as code."""
    return name(text, _PROSE)


def cell(value: Any) -> str:
    text = str(plain_value(value))
    return name(text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…")


def condition(column: Variable, operator: str, term: Any) -> str:
    verbs = _VERBS | _DATE_VERBS if column.kind == DATE else _VERBS
    # A word may come from a rare cell, which a graph must not hold.
    written = name(term, _PRIVATE) if operator == CONTAINS else written_value(column, term)
    return f"{name(column.name)} {verbs[operator]} {written}"


def conditions(subject: Subject, filters: Iterable[tuple[int, str, Any]]) -> str:
    return listed(condition(subject.column(at), operator, term) for at, operator, term in filters)


def level(column: Variable, label: Any) -> str:
    return str(label) if column.is_binned else written_value(column, label)


def in_level(column: Variable, label: Any) -> str:
    """Say that a column has a value, or lies in the bin of that name."""
    return f"{name(column.name)} {'is in' if column.kind == DATE else 'is'} {level(column, label)}"


def numbers(*values: float, percent: bool = False) -> list[str]:
    """Format numbers that are compared with three digits, or as many as tell them apart."""
    # One mean, summed in two orders, differs in its last bits.
    distinct = len({f"{value:.11g}" for value in values})
    for digits in range(2 if percent else 3, 12):
        written = [
            _number(100 * v, digits) + "%" if percent else _number(v, digits) for v in values
        ]
        if len(set(written)) == distinct and (not percent or "100%" not in written or 1 in values):
            break
    return written


def share(part: float) -> str:
    return numbers(part, percent=True)[0]


def plain(text: str) -> str:
    return _MARKED.sub(lambda found: found[2], text)


def revealed(text: str) -> str:
    """Return plain text with people's names, for the caller alone. No file may hold it."""
    return _MARKED.sub(lambda found: found[3] or found[2], text)


def storable(text: str) -> str:
    """Return plain text without the words that were taken out of cells."""
    return _MARKED.sub(lambda found: found[2] if found[1] == _OPEN else "a certain word", text)


def markdown(text: str) -> str:
    def escaped(own: str) -> str:
        return re.sub(r"[^\w ,]|_", lambda sign: f"&#{ord(sign[0])};", own)

    def quote(own: str) -> str:
        return f"`{own}`" if _HARMLESS.fullmatch(own) else f"<code>{escaped(own)}</code>"

    return _unmark(text, quote, escaped)


def html(text: str) -> Markup:
    return Markup(_unmark(str(escape(text)), lambda own: f"<code>{own}</code>", str))


def written_value(column: Variable, value: Any) -> str:
    if column.is_quantity and isinstance(value, int) and abs(value) >= 10_000:
        return name(f"{value:,}")
    real = column.real_names.get(value)
    return cell(value) if real is None else cell(value)[:-1] + _REAL + cell(real)[1:]


def _unmark(text: str, quote: Callable[[str], str], as_prose: Callable[[str], str]) -> str:
    return _MARKED.sub(lambda found: (as_prose if found[1] == _PROSE else quote)(found[2]), text)


def _number(value: float, digits: int) -> str:
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # it may be a year
    return f"{value + 0.0:.{digits}g}"
