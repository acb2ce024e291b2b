"""What a check reports, and the rule that it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ..graph.ledger import digest
from .arrays import Integers
from .column import CheckedColumn
from .severity import Severity

_ID_LENGTH = 8


class Kind(StrEnum):
    TYPE = "type"
    PLACEHOLDER = "placeholder"
    SPELLING = "spelling"
    FORMAT = "format"
    OUTLIER = "outlier"
    DEPENDENCY = "dependency"
    DUPLICATE = "duplicate"
    ORPHAN = "orphan"
    MISSING = "missing"
    LEAK = "leak"
    CHANGE = "change"


@dataclass(frozen=True)
class Rule:
    """What some columns are expected to obey. A user rejects it by its `id`."""

    name: str
    columns: tuple[str, ...]
    terms: tuple[str, ...] = ()  # such as the categories, or the signs of a sum's parts
    text: str = field(default="", compare=False)  # quotes no cell
    tolerance: float = field(default=0, compare=False)  # of a sum or product, for rounding
    version: str = field(default="", compare=False)  # of the file that a saved rule was found in

    @property
    def id(self) -> str:
        return digest(self.name, self.columns)[:_ID_LENGTH]


@dataclass(frozen=True, eq=False)
class Issue:
    """The cells that have one cause. `what` and `advice` quote no cell, since they are saved."""

    kind: Kind
    severity: Severity
    rule: Rule
    column: CheckedColumn | None  # None for whole rows, or a column that is not there
    what: str
    advice: str
    rows: Integers = field(default_factory=lambda: np.zeros(0, np.intp))
    suggestions: Sequence[str | None] = ()  # for each of the rows, if for any
    count: int | None = None  # of the rows concerned, where they are not listed
    detail: str = ""  # more of `what`, which may quote cells and is never saved
    about: str | None = None  # the name of a column that is not there
    also_in: tuple[str, ...] = ()  # other columns of which the same holds, in the same rows

    @property
    def column_name(self) -> str | None:
        return self.column.name if self.column else self.about

    @property
    def size(self) -> int:
        return len(self.rows) if self.count is None else self.count


def cell_issue(
    column: CheckedColumn,
    cells: Mapping[int, str | None],
    kind: Kind,
    severity: Severity,
    rule: str,
    what: str,
    advice: str,
) -> Issue:
    """An issue of all rows that hold some distinct cells, given by place with their suggestions."""
    rows = column.rows_of(list(cells))
    suggestions = [cells[code] for code in column.codes[rows].tolist()]
    return Issue(
        kind, severity, Rule(rule, (column.name,)), column, what, advice, rows, suggestions
    )
