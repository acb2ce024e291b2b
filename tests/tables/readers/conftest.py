import pytest

from lids.tables.options import TextOptions
from lids.tables.readers import open_tables
from lids.tables.readers.base import UNNAMED


class Read:
    """What a reader gives, before any cell is parsed."""

    def __init__(self, table):
        batches = [batch for part in table.parts() for batch in table.batches(part)]
        self.member, self.table = table.member, table
        self.cells = {name: [] for name in table.columns}
        for batch in batches:
            for name, column in batch.columns.items():
                self.cells.setdefault(name, []).extend(column.to_pylist())
        self.cells = {
            name: cells
            for name, cells in self.cells.items()
            if any(cells) or not name.startswith(UNNAMED)
        }
        self.names = list(self.cells)
        self.rows = [list(row) for row in zip(*self.cells.values(), strict=True)]
        self.told = "; ".join([*table.warnings, *(note for b in batches for note in b.notes)])


@pytest.fixture
def read_all(lake):
    """Read a path, or a file of this content, and return each of its tables."""

    def read(content, name="t.csv", **options):
        path = lake({name: content}) / name if isinstance(content, str | bytes) else content
        return [Read(table) for table in open_tables(path, options=TextOptions(**options))]

    return read


@pytest.fixture
def read(read_all):
    def read_one(*arguments, **options):
        (table,) = read_all(*arguments, **options)
        return table

    return read_one
