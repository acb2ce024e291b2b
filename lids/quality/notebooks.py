"""Say how the notebooks in a graph cleaned a column."""

from collections import Counter, defaultdict

from .. import queries
from ..catalog.table import Table
from ..graph import View
from ..wording import counted, listed
from .issues import Kind

_FILLING = "fillna dropna interpolate ffill bfill simpleimputer knnimputer iterativeimputer"
_TEXT = "replace map strip lower upper title capitalize extract split"
# The calls and preparation steps that bear on each kind of issue.
_CLEANING = {
    Kind.MISSING: _FILLING,
    Kind.PLACEHOLDER: f"replace mask where {_FILLING}",
    Kind.TYPE: f"to_numeric to_datetime astype {_TEXT}",
    Kind.FORMAT: f"to_numeric to_datetime zfill {_TEXT}",
    Kind.SPELLING: _TEXT,
    Kind.OUTLIER: "clip abs mask where replace winsorize",
    Kind.DUPLICATE: "drop_duplicates",
}
_FILTERED = (Kind.OUTLIER, Kind.PLACEHOLDER)


class NotebookCleaning:
    def __init__(self, view: View, table: Table) -> None:
        self._uses = defaultdict[str, set[tuple[str, str]]](set)
        for column, step, notebook in queries.run(view, "quality/cleaning", table=table.node):
            self._uses[column].add((step.rpartition("/")[2], notebook))

    def sentence(self, column: str | None, kind: Kind) -> str:
        """Return a sentence, or nothing if no notebook cleans the column in a way that fits."""
        fitting = _CLEANING.get(kind, "").split() + ["a filter"] * (kind in _FILTERED)
        uses = sorted(use for use in self._uses.get(column or "", ()) if use[0].lower() in fitting)
        if not uses:
            return ""
        steps = Counter(step.lower() if step == "Fillna" else step for step, _ in uses)
        count = len({notebook for _, notebook in uses})
        names = listed(step for step, _ in steps.most_common(3))
        thing = "it" if column else "the table"
        return f"{counted(count, 'notebook')} clean{'s' * (count == 1)} {thing} with {names}."
