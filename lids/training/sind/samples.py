"""Small databases with known keys to learn from: variants of real ones, and made-up ones."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Self

from ...catalog.resolve import open_table
from ...catalog.rows import read_batches
from ...errors import LidsWarning
from ...sind.findings import Key
from ...sind.schema import Column, Schema
from .generation.labelled import Labelled, Reference, Rows, length, take_rows
from .generation.schemas import make_database
from .generation.shapes import with_rare_shapes
from .generation.situations import unrelated_tables, vary
from .typo_injection import EVERYWHERE, IN_PLACES, file_stem, filled_texts, with_typos

MADE_UP = ""  # the source of a sample that has none
# These bound the time that a sample takes. What is left still shows how the tables join.
_READ_ROWS, _KEPT_ROWS, _BLOCKS = 50_000, 2_500, 10
_WITH_TYPOS, _UNRELATED = 0.35, 0.12  # shares of the samples


@dataclass(frozen=True)
class Sample:
    """A database as the graph describes it, with its true keys."""

    schema: Schema
    keys: list[Key]
    keyless: frozenset[str]  # the tables that are known to have no primary key
    source: str  # samples of one source are held out together

    @classmethod
    def from_labelled(cls, database: Labelled, folder: Path, source: str) -> Self:
        """The tables are written into `folder`, which must last as long as the sample."""
        tables, columns = [], list[Column]()
        for file, path in database.write(folder).items():
            with warnings.catch_warnings(action="ignore", category=LidsWarning):
                opened = open_table(file, for_search=True)
            tables.append(
                replace(opened.table, iri=path, name=path, dataset=str(Path(path).parent))
            )
            columns += [
                replace(column, table=tables[-1], number=number)
                for number, column in enumerate(opened.columns, len(columns))
            ]
        written = [(path, name) for path, rows in database.tables.items() for name in rows]
        number_of = dict(zip(written, range(len(columns)), strict=True))

        def numbers(path: str, names: Sequence[str]) -> tuple[int, ...]:
            return tuple(number_of[path, name] for name in names)

        keys = [Key(numbers(*key)) for key in database.primary.items() if key[1]]
        keys += [Key(numbers(*key[:2]), numbers(*key[2:])) for key in database.foreign]
        keyless = frozenset(path for path, key in database.primary.items() if not key)
        return cls(Schema(tables, columns, ""), keys, keyless, source)


def made_up_samples(folder: Path, seed: int) -> Iterator[Sample]:
    for number in count():
        draw = Random(f"{seed} {number}")
        if draw.random() < _UNRELATED:
            database = unrelated_tables(draw)
        else:
            shapes = Random(f"{seed} {number} shapes")
            database = vary(with_rare_shapes(make_database(draw), shapes), draw)
        yield Sample.from_labelled(_typed(database, draw), folder / str(number), MADE_UP)


def varied_samples(clean: Labelled, source: str, folder: Path, seed: int) -> Iterator[Sample]:
    for number in count():
        draw = Random(f"{seed} {source} {number}")
        yield Sample.from_labelled(_typed(vary(clean, draw), draw), folder / str(number), source)


def _typed(database: Labelled, draw: Random) -> Labelled:
    plan = draw.choice([*EVERYWHERE.values(), *IN_PLACES.values()])
    return with_typos(database, plan, draw.random()) if draw.random() < _WITH_TYPOS else database


def shrink(schema: Schema, keys: Sequence[Key]) -> Labelled:
    """Read a clean database, and keep some rows of each table such that its keys still hold."""
    database, columns = Labelled(), schema.columns
    for table, own in schema.columns_of.items():
        kept = [column for column in own if column.is_comparable]
        rows: Rows = {column.name: [] for column in kept}
        for _, cells in read_batches(table, kept) if kept else ():
            for column in kept:
                room = _READ_ROWS - len(rows[column.name])
                rows[column.name] += filled_texts(cells[column.name][:room], column).to_pylist()
            if length(rows) >= _READ_ROWS:
                break
        if rows:
            database.tables[table.iri] = rows

    def ends(numbers: Sequence[int]) -> tuple[str, tuple[str, ...]]:
        return columns[numbers[0]].table.iri, tuple(columns[number].name for number in numbers)

    for key in keys:
        if all(columns[number].is_comparable for number in (*key.columns, *key.referenced)):
            if key.referenced:
                database.foreign.append(Reference(*ends(key.columns), *ends(key.referenced)))
            else:
                database.primary.update([ends(key.columns)])
    _cut_rows(database, {table.iri for table in schema.tables if table.rows > _READ_ROWS})
    stems = {table.iri: file_stem(table) for table in schema.tables}
    return database.renamed(stems.__getitem__)


def _cut_rows(database: Labelled, cut: set[str]) -> None:
    """Parents go first, and their children lose the rows that would be orphans."""
    waiting, parents = set(database.tables), database.parents()
    while waiting:
        blocked = [k.table for k in database.foreign if k.parent in waiting - {k.table}]
        path = min(sorted(waiting), key=blocked.count)
        rows, size = database.tables[path], length(database.tables[path])
        for key in database.foreign:
            if key.table == path and key.parent in cut:
                held = set(
                    zip(*(database.tables[key.parent][n] for n in key.referenced), strict=True)
                )
                own = zip(*(rows[name] for name in key.columns), strict=True)
                if places := [at for at, each in enumerate(own) if each in held or None in each]:
                    rows = take_rows(rows, places)
        if length(rows) > _KEPT_ROWS:
            # Whole blocks keep a parent's rows together, and several reach many parents.
            blocks = 1 if path in parents else _BLOCKS
            starts = islice(range(0, length(rows), length(rows) // blocks), blocks)
            rows = take_rows(rows, (at + n for at in starts for n in range(_KEPT_ROWS // blocks)))
        if length(rows) < size:
            cut.add(path)
        database.tables[path] = rows
        waiting.remove(path)
