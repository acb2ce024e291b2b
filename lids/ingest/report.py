"""What an ingest did."""

from collections import Counter
from dataclasses import dataclass, field

from ..wording import counted


@dataclass(repr=False)
class Report:
    """`tables`, `notebooks`, `failed` and `skipped` cover all that lies under the paths given."""

    graph: str
    tables: int = 0
    notebooks: int = 0
    read: int = 0  # files that were new or had changed
    unchanged: int = 0
    removed: int = 0
    failed: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    warnings: list[tuple[str, str]] = field(default_factory=list)  # of the files read this time
    skipped: Counter[str] = field(default_factory=Counter)  # by language, or "not a table"
    seconds: float = 0.0

    def __repr__(self) -> str:
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in self.skipped.most_common())
        return (
            f"Graph {self.graph!r}: {counted(self.tables, 'table')} and "
            f"{counted(self.notebooks, 'notebook')}. {counted(self.read, 'file')} read, "
            f"{self.unchanged:,} unchanged, {self.removed:,} removed, {len(self.failed):,} failed"
            f"{f'; skipped {skipped}' if skipped else ''} ({self.seconds:.1f} s)."
        )
