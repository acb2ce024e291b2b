"""What has changed since the last delivery: columns, types, missing shares and distributions.

The earlier delivery is known by its profiles alone, so a graph serves as well as its file.
"""

from collections.abc import Iterator

import numpy as np

from ...catalog.table import Column
from ...tables.roles import Role
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, NOTE, WARNING, Severity
from ..table import CheckedTable

_STANDARD_ERRORS = 4  # among hundreds of columns, fewer are reached by chance
_LEAST_MISSING_CHANGE = 0.05
_LEAST_SHIFT = 0.15  # the share of the rows that has to move
_KINDS = {"int": "numbers", "float": "numbers", "date": "dates", "boolean": "truth values"}
_ADVICE = "Ask the source what changed."


def check(table: CheckedTable) -> Iterator[Issue]:
    if table.earlier is None:
        return
    earlier = {profile.name: profile for profile in table.earlier}
    present = {profile.name for profile in table.profiles}
    for name in (name for name in earlier if name not in present):
        what, rule = "The column is gone", Rule("present", (name,))
        yield Issue(Kind.CHANGE, ERROR, rule, None, what, _ADVICE, count=table.size, about=name)
    for column in table.columns:
        if column.name not in earlier:
            found = [("known", WARNING, "The column is new")]
        else:
            found = list(_changes(earlier[column.name], column))
        for name, severity, text in found:
            rule, (what, _, detail) = Rule(name, (column.name,)), text.partition(": ")
            yield Issue(
                Kind.CHANGE, severity, rule, column, what, _ADVICE, count=table.size, detail=detail
            )


def _changes(before: Column, column: CheckedColumn) -> Iterator[tuple[str, Severity, str]]:
    now = column.profile
    if not before.total or not now.total:
        return
    was, share = (
        (before.missing - before.strays) / before.total,
        (now.missing - now.strays) / now.total,
    )
    if abs(share - was) >= _LEAST_MISSING_CHANGE and _is_significant(
        was, before.total, share, now.total
    ):
        severity = ERROR if share == 1 else WARNING if share > was else NOTE
        yield (
            "missing share",
            severity,
            f"The share of missing values went from {was:.0%} to {share:.0%}",
        )
    elif share > was == 0 and _is_significant(was, before.total, share, now.total):
        yield "filled", WARNING, "Has missing values, and had none"
    if not before.filled or not now.filled:
        return
    kinds = [_KINDS.get(each.type, "text") for each in (before, now)]
    are_numbers = all(each.is_number and not each.format.truth_words for each in (before, now))
    if kinds[0] != kinds[1] and not are_numbers:
        yield "same type", ERROR, f"Held {kinds[0]}, and now holds {kinds[1]}"
    elif before.format.unit != now.format.unit:
        yield "same type", WARNING, "Its percent or currency sign has changed"
    elif column.is_date and before.format.date_order != now.format.date_order:
        orders = before.format.date_order or "either way", now.format.date_order
        yield "same type", NOTE, "Its dates were read {}, and now {}".format(*orders)
    elif Role.IDENTIFIER not in (before.role, now.role) and not column.is_date:
        shift = (
            _shift_of_amounts(before, column)
            if column.is_amount
            else _shift_of_levels(before, column)
        )
        if shift:
            yield "same distribution", WARNING, shift


def _is_significant(was: float, rows_before: int, share: float, rows: int) -> bool:
    both = (was * rows_before + share * rows) / (rows_before + rows)
    variance = both * (1 - both) * (1 / rows_before + 1 / rows)
    return (share - was) ** 2 > _STANDARD_ERRORS**2 * variance


def _shift_of_amounts(before: Column, column: CheckedColumn) -> str | None:
    """Kolmogorov's distance, at the points where the profile gives the earlier share of rows."""
    is_filled = np.isfinite(column.values)
    numbers, counts = column.values[is_filled], column.counts[is_filled]
    if before.median is None or before.minimum is None or not counts.sum():
        return None
    bins = np.array(before.histogram or [1])
    edges = np.linspace(before.minimum, before.maximum, len(bins) + 1)
    shares = np.append(0, bins.cumsum() / bins.sum())
    distance, slack = 0.0, 1e-9 * (edges[-1] - edges[0])
    for point, was in ((before.median, 0.5), *zip(edges, shares, strict=True)):
        # Rows that lie on the point may have been counted on either side.
        low, high = (counts[numbers <= point + n * slack].sum() / counts.sum() for n in (-1, 1))
        if not slack:
            low = counts[numbers < point].sum() / counts.sum()
        share = float(np.clip(was, low, high))
        if _is_significant(was, before.filled, share, int(counts.sum())):
            distance = max(distance, abs(share - was))
    if distance < _LEAST_SHIFT:
        return None
    what = f"Its distribution has shifted by {distance:.0%} of the rows or more"
    if column.profile.median is None:
        return what
    return f"{what}: the median went from {before.median:.6g} to {column.profile.median:.6g}"


def _shift_of_levels(before: Column, column: CheckedColumn) -> str | None:
    now = column.profile
    if before.true_ratio is not None and now.true_ratio is not None:
        pairs = {"true": (before.true_ratio, now.true_ratio)}
    elif column.is_text:
        places, texts, counts = column.live_texts() if now.distinct <= 10_000 else ([], [], [])
        rows = dict(zip(texts[::-1], counts[::-1], strict=True))
        pairs = {
            text: (n / before.filled, rows.get(text, 0) / now.filled)
            for text, n in before.frequent
            if places
        }
    else:
        return None
    moved = {
        v: (a, b) for v, (a, b) in pairs.items() if _is_significant(a, before.filled, b, now.filled)
    }
    detail = ", ".join(
        f"{v!r} went from {a:.0%} to {b:.0%}" for v, (a, b) in list(moved.items())[:3]
    )
    if any(share == 0 for _, share in moved.values()):
        return f"A common value no longer occurs: {detail}"
    distance = max(sum(max(sign * (b - a), 0) for a, b in moved.values()) for sign in (1, -1))
    if distance >= _LEAST_SHIFT:
        return f"The shares of its values have shifted by {distance:.0%} of the rows: {detail}"
    return None
