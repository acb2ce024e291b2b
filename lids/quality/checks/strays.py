"""Cells that are not of their column's type, such as "12?" or "see note" among numbers."""

import re
from collections.abc import Iterator

import numpy as np

from ...tables.format import COMMA, POINT
from ..column import CheckedColumn, nearest_truth, read_values
from ..issues import Issue, Kind, cell_issue
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable
from ..writing import write_number
from .context import is_explained

_MOST_READ = 20_000  # distinct strays that get a suggestion
# A number with marks or words around it. A bound, as in <5 or 5+, is not that number.
_DECORATED = re.compile(
    r"(?:[~≈*'\"`=#(\[]+|(?:approx|about|ca|c|circa|est)\.? ?)?\s*"
    r"(?P<number>[$€£]? ?[-+]?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?%?)"
    r"(?P<rest>[?*!'\"`_~†;,.)\]]*|\s*\[\w+\]|\s*\(?[^\W\d]{2,}[\w./ ]*\)?| [ghls])",
    re.IGNORECASE,
)
_SCALES = re.compile(r"\b(k|mn|mil|bn|thousand|million|billion|lakh|crore|cr|or|and|plus|to)\b")
_BOUND = re.compile(r"[<>≤≥]=? ?[-\d.,]+%?|[\d.,]+ ?\+")
_CODE = re.compile(r"(?![A-Z]{3} )[A-Z]+[-/ ]?\d[\d.]*[A-Z]?|\d+[- ]?[A-Z]+\d*|\d+[-/ ]\d[-\d ]*")
_LOOKALIKES = str.maketrans("OolI", "0011")
_MOST_LEVELS = 12  # of a scale on which "3+" is one more step


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if not column.is_text:
            yield from _strays(table, column)


def _strays(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    live = column.live
    noun = "date" if column.is_date else "number" if column.is_number else "truth value"
    infinite = dict.fromkeys(np.flatnonzero(np.isinf(column.values)).tolist())
    advice = "Look for a division by zero."
    yield cell_issue(column, infinite, Kind.OUTLIER, WARNING, "finite", "Infinite", advice)
    places = np.flatnonzero(np.isnan(column.values) & (live > 0))
    if not len(places):
        return
    texts = dict(zip(places.tolist(), column.texts.take(places).to_pylist(), strict=True))
    numbers = column.tally[0]
    if column.is_number and len(numbers) < 2 and live[places].min() >= _MOST_LEVELS:
        return  # one number among recurring texts is one more category
    if column.profile.is_text and column.is_number:
        usual = np.median(live[np.isfinite(column.values)])
        if len(numbers) <= _MOST_LEVELS or usual >= 5:
            texts = {at: text for at, text in texts.items() if live[at] < max(usual / 5, 3)}
        codes = {at for at, text in texts.items() if _CODE.fullmatch(text)}
        if not column.is_amount or len(codes) >= max(
            5, len(texts) / 2
        ):  # as C536379 among invoices
            texts = {at: text for at, text in texts.items() if at not in codes}
        if not texts or (not column.is_amount and live[list(texts)].sum() > 0.05 * live.sum()):
            return  # the shapes of codes have a check of their own
    bounds = {at: None for at, text in texts.items() if _BOUND.fullmatch(text)}
    if len(bounds) == len(texts):
        advice = "Decide which number each stands for; until then they count as missing."
        what = "A bound stands in place of a number"
        severity = NOTE if len(numbers) <= _MOST_LEVELS else WARNING
        yield cell_issue(column, bounds, Kind.TYPE, severity, "type", what, advice)
        return
    cells = dict.fromkeys(texts) | (_read_numbers(column, texts) if column.is_number else {})
    if column.format.type == "boolean":
        usual_of = {t.lower(): t for t in column.live_texts()[1][::-1]}
        cells = {at: usual_of.get(nearest_truth(text) or "") for at, text in texts.items()}
    severity = ERROR if live[places].sum() <= 0.1 * live.sum() else WARNING
    advice = "Correct them, or leave them empty."
    if severity == WARNING and is_explained(table, column, column.rows_of(list(cells))):
        severity, advice = NOTE, "They go with another column's value, and may need their own."
    yield cell_issue(column, cells, Kind.TYPE, severity, "type", f"Not a {noun}", advice)


def _read_numbers(column: CheckedColumn, texts: dict[int, str]) -> dict[int, str]:
    """Suggest a number where just one reading of a cell lies within the column's range."""
    numbers = column.tally[0]
    if not len(numbers):
        return {}
    low, high = numbers[0], numbers[-1]
    readings = [(at, each) for at in list(texts)[:_MOST_READ] for each in _readings(texts[at])]
    candidates = [text for _, text in readings]
    values = read_values(candidates, column.format)
    other_mark = POINT if column.format.decimal_mark == COMMA else COMMA
    if not column.format.notation:
        otherwise = read_values(candidates, column.format._replace(decimal_mark=other_mark))
        values = np.where(np.isnan(values), otherwise, values)
    margin, found = (high - low) / 10, dict[int, set[float]]()
    for (at, _), value in zip(readings, values.tolist(), strict=True):
        if low - margin <= value <= high + margin:
            found.setdefault(at, set()).add(value)
    written = {value: write_number(column, value) for value in set().union(*found.values())}
    return {at: written[min(some)] for at, some in found.items() if len(some) == 1}


def _readings(text: str) -> Iterator[str]:
    match = _DECORATED.fullmatch(text)
    is_bracketed = text.startswith("(") and text.endswith(")")  # a ledger's minus
    if match and not is_bracketed and not _SCALES.search(match["rest"].lower()):
        yield match["number"].lstrip("$€£ ").rstrip(",")
    digits = text.translate(_LOOKALIKES)
    if sum(map(str.isalpha, text)) == 1 and re.fullmatch(r"[-\d.,]{2,}", digits):
        yield digits  # a letter for a digit, or one key too many
        if text[-1].isalpha():
            yield text[:-1]
    if re.fullmatch(r"-?[\d.]+,\d+", text):
        yield text
