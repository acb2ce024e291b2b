"""The optional inputs that are not tables, as `scripts/gather_open_data.py` writes them."""

from dataclasses import dataclass, fields
from pathlib import Path

from lids.errors import LidsError


@dataclass(frozen=True)
class OpenData:
    """Each field holds the lines of the text file that is named after it."""

    dictionary: list[str]  # definitions, whose capitals tell names from common words
    prose: list[str]  # any other running text
    phrases: list[str]  # terms, names and headers of a few words
    cells: list[str]  # a kind of entity, "code" or "none", a tab, and a cell; like ones adjoin
    labels: list[str]  # a table's path, a column's name and its type or kind, between tabs

    @classmethod
    def from_folder(cls, folder: Path) -> "OpenData":
        try:
            texts = [(folder / f"{field.name}.txt").read_text("utf-8") for field in fields(cls)]
        except OSError as error:
            raise LidsError(
                f"Cannot read {error.filename}; scripts/gather_open_data.py writes it."
            ) from error
        return cls(*(text.splitlines() for text in texts))

    def save(self, folder: Path) -> None:
        for field in fields(self):
            lines = "".join(f"{line}\n" for line in getattr(self, field.name))
            (folder / f"{field.name}.txt").write_text(lines, "utf-8", errors="ignore")
