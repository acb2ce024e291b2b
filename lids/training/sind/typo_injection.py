"""Make copies of a database with typos in them."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...catalog.rows import read_batches
from ...ontology.iris import segment
from ...sind.schema import Column, Schema, Table
from ...sind.typos.injection import holds_digits, mistype
from ...tables.cells import find_missing
from ...tables.texts import as_texts
from .generation.labelled import Cells, Labelled

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_LONGEST_NAME = 100  # characters, well within what any file system takes
_LOWEST_RATE = 0.1  # of a plan's, where each column draws its own


@dataclass(frozen=True)
class Plan:
    rate: float  # the share of a column's cells; with `columns` under 1, the most
    edits: int
    columns: float = 1.0  # the share of columns that get any
    spares_unique: bool = False
    repeats: float = 0.0  # the chance that a value is mistyped as it was before


EVERYWHERE = {"5-1": Plan(0.05, 1), "5-2": Plan(0.05, 2), "10-3": Plan(0.1, 3)}
# People type some columns and not others, and make the same typo again.
IN_PLACES = {
    "some-columns": Plan(0.1, 2, columns=0.3, repeats=0.3),
    "references": Plan(0.12, 2, columns=0.6, spares_unique=True, repeats=0.6),
}


def file_stem(table: Table) -> str:
    return segment(table.stem).replace("+", " ")[:_LONGEST_NAME]


def write_copy(schema: Schema, plan: Plan, folder: Path, seed: int) -> dict[str, str]:
    """Write each table into `folder`, and return the tables' names by their new paths."""
    names = {}
    for number, (table, columns) in enumerate(schema.columns_of.items()):
        path = folder / f"{file_stem(table)}.parquet"
        if path.exists():
            path = folder / str(number) / path.name
        path.parent.mkdir(parents=True, exist_ok=True)
        typists = {
            column: _Typist(
                plan,
                f"{seed} {plan} {table.name} {column.name}",
                is_number=holds_digits(column),
                is_unique=column.uniqueness == 1,
            )
            for column in columns
            if not column.is_opaque
        }
        layout = pa.schema((column.name, pa.string()) for column in typists)
        with pq.ParquetWriter(path, layout) as writer:
            for _, cells in read_batches(table, list(typists)):
                arrays = [
                    each.copy_array(filled_texts(cells[c.name], c)) for c, each in typists.items()
                ]
                writer.write_table(pa.table(arrays, schema=layout))
        names[str(path.resolve())] = table.name
    return names


def filled_texts(cells: pa.Array, column: Column) -> pa.Array:
    """Return the cells as text, and null for those that are missing."""
    texts = as_texts(cells)
    return pc.if_else(find_missing(texts, column.format), None, texts).cast(pa.string())


def with_typos(database: Labelled, plan: Plan, seed: float) -> Labelled:
    copy = database.only(database.tables)
    for path, rows in copy.tables.items():
        for name, cells in rows.items():
            filled = [cell for cell in cells if cell]
            rows[name] = _Typist(
                plan,
                f"{seed} {path} {name}",
                is_number=all(map(_NUMBER.fullmatch, filled)),
                is_unique=len(set(filled)) == len(filled),
            ).copy(cells)
    return copy


class _Typist:
    def __init__(self, plan: Plan, seed: str, *, is_number: bool, is_unique: bool) -> None:
        self._plan, self._is_number, self._random = plan, is_number, random.Random(seed)
        self._habits: dict[str, str] = {}
        self._rate = plan.rate * (self._random.uniform(_LOWEST_RATE, 1) if plan.columns < 1 else 1)
        if self._random.random() > plan.columns or (plan.spares_unique and is_unique):
            self._rate = 0

    def copy_array(self, texts: pa.Array) -> pa.Array:
        return pa.array(self.copy(texts.to_pylist()), pa.string()) if self._rate else texts

    def copy(self, cells: Cells) -> Cells:
        typed, filled = list(cells), [row for row, cell in enumerate(cells) if cell]
        for row in self._random.sample(filled, round(self._rate * len(filled))):
            text = cells[row] or ""
            if text not in self._habits or self._random.random() >= self._plan.repeats:
                self._habits[text] = self._mistype(text)
            typed[row] = self._habits[text]
        return typed

    def _mistype(self, text: str) -> str:
        for _ in range(self._random.randint(1, self._plan.edits)):
            text = mistype(text, self._random, is_number=self._is_number)
        return text
