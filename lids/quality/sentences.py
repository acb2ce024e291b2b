"""Put an issue into words: what, how many rows, three examples, and what to do."""

from dataclasses import dataclass

import numpy as np

from ..privacy.masking import MASK, mask
from ..wording import counted, listed
from .issues import Issue, Kind
from .notebooks import NotebookCleaning
from .severity import NOTE
from .table import CheckedTable

_EXAMPLES, _LONGEST_EXAMPLE = 3, 48
_SEARCHED_ROWS = 1000  # for examples that differ


@dataclass(frozen=True)
class Example:
    row: int
    value: str | None  # None for a whole row
    suggestion: str | None

    def __str__(self) -> str:
        if self.value is None:
            return f"row {self.row}"
        repair = "" if self.suggestion is None else f" → {self.suggestion!r}"
        return f"{self.value!r}{repair} (row {self.row})"


@dataclass(frozen=True)
class Entry:
    """An issue as it is shown, without any cell of a secret or personal column."""

    table: str
    issue: Issue
    what: str
    examples: list[Example]
    advice: str
    repairable: int

    @property
    def text(self) -> str:
        size = (
            ""
            if self.issue.kind in (Kind.LEAK, Kind.CHANGE) and not self.examples
            else f", in {counted(self.issue.size)}"
        )
        examples = f": {', '.join(map(str, self.examples))}" if self.examples else ""
        return f"{self.what}{size}{examples}. {self.advice}"


def word_issues(table: CheckedTable, cleaning: NotebookCleaning) -> list[Entry]:
    entries = []
    for issue in table.issues:
        column = issue.column
        is_hidden = bool(column and column.is_withheld)
        what = issue.what if is_hidden or not issue.detail else f"{issue.what}: {issue.detail}"
        if len(others := issue.also_in) > _EXAMPLES:
            others = (*others[: _EXAMPLES - 1], counted(len(others) - _EXAMPLES + 1, "more column"))
        what += f", here and in {listed(others)}" if others else ""
        advice = f"{issue.advice} {cleaning.sentence(issue.column_name, issue.kind)}".strip()
        known = column.suggestions if column and issue.severity != NOTE else {}
        repairable = sum(row in known for row in issue.rows.tolist()) if known else 0
        examples = _examples(issue, known, is_hidden=is_hidden)
        entries.append(Entry(table.name, issue, what, examples, advice, repairable))
    return entries


def _examples(issue: Issue, suggestions: dict[int, str], *, is_hidden: bool) -> list[Example]:
    rows, column = issue.rows[:_SEARCHED_ROWS], issue.column
    if column is None:
        return [Example(row, None, None) for row in rows[:_EXAMPLES].tolist()]
    if is_hidden:
        return [Example(row, MASK, None) for row in rows[:_EXAMPLES].tolist()]
    rows = rows[np.sort(np.unique(column.codes[rows], return_index=True)[1])[:_EXAMPLES]]
    examples = []
    for row, text in zip(rows.tolist(), column.written(rows).to_pylist(), strict=True):
        value, suggestion = mask(text or "", keeps_random=True), suggestions.get(row)
        if suggestion is not None:
            suggestion = mask(suggestion, keeps_random=True)
        start = _start_of_difference(value, suggestion)
        examples.append(Example(row, _cut(value, start), suggestion and _cut(suggestion, start)))
    return examples


def _start_of_difference(value: str, suggestion: str | None) -> int:
    if suggestion is None or len(value) <= _LONGEST_EXAMPLE:
        return 0
    same = next((at for at, (a, b) in enumerate(zip(value, suggestion, strict=False)) if a != b), 0)
    return max(same - _LONGEST_EXAMPLE // 2, 0)


def _cut(text: str, start: int) -> str:
    end = start + _LONGEST_EXAMPLE
    return "…" * (start > 0) + text[start:end] + "…" * (len(text) > end)
