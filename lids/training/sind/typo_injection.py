"""Write copies of a database with typos in them."""

import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...catalog.rows import read_batches
from ...ontology.iris import segment
from ...sind.schema import Column, Schema
from ...sind.typos.injection import mistype
from ...tables.cells import find_missing
from ...tables.texts import as_texts


@dataclass(frozen=True)
class Plan:
    rate: float  # the share of a column's cells; with `columns` under 1, the most
    edits: int
    columns: float = 1.0  # the share of columns that get any
    spares_unique: bool = False
    repeats: float = 0.0  # the chance that a value is mistyped as it was before


EVERYWHERE = {"5-1": Plan(0.05, 1), "5-2": Plan(0.05, 2), "10-3": Plan(0.1, 3)}
# People type some columns and not others, and make the same slip again.
IN_PLACES = {
    "some-columns": Plan(0.1, 2, columns=0.3, repeats=0.3),
    "references": Plan(0.12, 2, columns=0.6, spares_unique=True, repeats=0.6),
}


def write_copy(schema: Schema, plan: Plan, folder: Path, seed: int) -> dict[str, str]:
    """Write each table into `folder`, and return the tables' names by their new paths."""
    names = {}
    for number, (table, columns) in enumerate(schema.columns_of.items()):
        typists = [_Typist(column, plan, seed) for column in columns if not column.is_opaque]
        path = folder / str(number) / f"{segment(table.stem).replace('+', ' ')[:100]}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        schema = pa.schema((typist.column.name, pa.string()) for typist in typists)
        with pq.ParquetWriter(path, schema) as writer:
            for _, cells in read_batches(table, [typist.column for typist in typists]):
                arrays = [typist.inject_typos(cells[typist.column.name]) for typist in typists]
                writer.write_table(pa.table(arrays, schema=schema))
        names[str(path.resolve())] = table.name
    return names


class _Typist:
    def __init__(self, column: Column, plan: Plan, seed: int) -> None:
        self.column, self._plan = column, plan
        self._random = random.Random(f"{seed} {plan} {column.table.name} {column.name}")
        self._habits: dict[str, str] = {}
        self._rate = plan.rate * (self._random.uniform(0.1, 1) if plan.columns < 1 else 1)
        if self._random.random() > plan.columns or (plan.spares_unique and column.uniqueness == 1):
            self._rate = 0

    def inject_typos(self, cells: pa.Array) -> pa.Array:
        texts = as_texts(cells)
        if not self._rate:
            return texts.cast(pa.string())
        with_typos = texts.to_pylist()
        filled = (~find_missing(texts, self.column.format)).nonzero()[0].tolist()
        for row in self._random.sample(filled, round(self._rate * len(filled))):
            text = with_typos[row]
            if text not in self._habits or self._random.random() >= self._plan.repeats:
                self._habits[text] = self._mistype(text)
            with_typos[row] = self._habits[text]
        return pa.array(with_typos, pa.string())

    def _mistype(self, text: str) -> str:
        for _ in range(self._random.randint(1, self._plan.edits)):
            text = mistype(text, self.column, self._random)
        return text
