"""What an ingest did."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

from ..wording import counted

_NAMED = 3


@dataclass(repr=False)
class Report:
    """All but `warnings` cover what lies under the paths given, whether or not it has changed."""

    graph: str
    tables: int = 0
    notebooks: int = 0
    read: int = 0  # files that were new or had changed
    unchanged: int = 0
    removed: int = 0
    failed: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    warnings: list[tuple[str, str]] = field(default_factory=list)  # of the files read this time
    skipped: Counter[str] = field(default_factory=Counter)  # by language, or "not a table"
    passed_over: list[tuple[str, str]] = field(default_factory=list)  # path and what it is
    seconds: float = 0.0

    def __repr__(self) -> str:
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in self.skipped.most_common())
        return (
            f"Graph {self.graph!r}: {counted(self.tables, 'table')} and "
            f"{counted(self.notebooks, 'notebook')}. {counted(self.read, 'file')} read, "
            f"{self.unchanged:,} unchanged, {self.removed:,} removed, {len(self.failed):,} failed"
            f"{f'; skipped {skipped}' if skipped else ''} ({self.seconds:.1f} s)."
            + self._passed_over()
        )

    def _passed_over(self) -> str:
        names = ", ".join(PurePath(path).name for path, _ in self.passed_over[:_NAMED])
        more = len(self.passed_over) - _NAMED
        return names and f" Passed over: {names}{f' and {more:,} more' if more > 0 else ''}."
