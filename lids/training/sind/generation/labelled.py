"""A small database in memory, with its keys."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

Cells = list[str | None]
Rows = dict[str, Cells]  # by column


class Reference(NamedTuple):
    table: str
    columns: tuple[str, ...]
    parent: str
    referenced: tuple[str, ...]


@dataclass
class Labelled:
    """Tables go by their paths, without a suffix. Cells are shared, so replace and never edit."""

    tables: dict[str, Rows] = field(default_factory=dict)
    # Empty for a table that has no key, and absent for one whose key is not known.
    primary: dict[str, tuple[str, ...]] = field(default_factory=dict)
    foreign: list[Reference] = field(default_factory=list)

    def __or__(self, other: Self) -> "Labelled":
        tables, primary = self.tables | other.tables, self.primary | other.primary
        return Labelled(tables, primary, self.foreign + other.foreign)

    def renamed(
        self,
        table: Callable[[str], str],
        column: Callable[[str, str], str] = lambda _, name: name,
    ) -> "Labelled":
        """`column` gets a table and a name. Names that come to clash are numbered."""
        paths = _apart({path: table(path) for path in self.tables})
        names = {
            path: _apart({name: column(path, name) for name in rows})
            for path, rows in self.tables.items()
        }

        def ends(path: str, columns: Iterable[str]) -> tuple[str, tuple[str, ...]]:
            return paths[path], tuple(names[path][name] for name in columns)

        return Labelled(
            {
                paths[path]: {names[path][name]: cells for name, cells in rows.items()}
                for path, rows in self.tables.items()
            },
            dict(ends(*key) for key in self.primary.items()),
            [Reference(*ends(*key[:2]), *ends(*key[2:])) for key in self.foreign],
        )

    def within(self, folder: str) -> "Labelled":
        return self.renamed(lambda path: f"{folder}/{path}")

    def only(self, paths: Iterable[str]) -> "Labelled":
        """References to the other tables stay as columns, and are keys no more."""
        kept = set(paths)
        return Labelled(
            {path: dict(rows) for path, rows in self.tables.items() if path in kept},
            {path: key for path, key in self.primary.items() if path in kept},
            [key for key in self.foreign if {key.table, key.parent} <= kept],
        )

    def parents(self) -> list[str]:
        return sorted({key.parent for key in self.foreign})

    def key_columns(self, path: str) -> set[str]:
        return {
            *self.primary.get(path, ()),
            *(name for key in self.foreign if key.table == path for name in key.columns),
            *(name for key in self.foreign if key.parent == path for name in key.referenced),
        }

    def write(self, folder: Path) -> dict[str, str]:
        """Write each table as text, and return the tables' paths by those of their files."""
        written = {}
        for path, rows in self.tables.items():
            file = folder.resolve() / f"{path}.parquet"
            file.parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table({n: pa.array(c, pa.string()) for n, c in rows.items()}), file)
            written[str(file)] = path
        return written


def length(rows: Rows) -> int:
    return len(next(iter(rows.values())))


def take_rows(rows: Rows, places: Iterable[int]) -> Rows:
    chosen = list(places)
    return {name: [cells[place] for place in chosen] for name, cells in rows.items()}


def _apart(wanted: dict[str, str]) -> dict[str, str]:
    taken: dict[str, str] = {}
    used = set()
    for old, new in wanted.items():
        name, number = new, 1
        while name.casefold() in used:
            number += 1
            name = f"{new}{number}"
        taken[old] = name
        used.add(name.casefold())
    return taken
