"""Run a script's steps in DuckDB, on the typed rows that the catalog gives."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from ..catalog.rows import gather, read_batches
from ..errors import LidsError
from ..sind.schema import Schema
from ..tables.cells import parse_cells
from .aggregates import write_blocks
from .cutoffs import UTC
from .plan import Feature
from .script import ROWS, Script

_STEP_NAME = re.compile(r"\b_[a-z_]+_\d+\b")
_ROWS_PER_THREAD = 122_880  # DuckDB divides no smaller table, and its threads would only wait


class Engine:
    """Reads each column once, however many scripts use it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: Schema) -> None:
        self._connection, self._schema = connection, schema
        self._cells: dict[str, dict[str, pa.Array]] = {}
        self.rows: pa.Table | None = None
        self._script: Script | None = None
        self._loaded: dict[str, int] = {}  # how many columns each source was given
        self._created: dict[str, str] = {}  # whether each step is a TABLE or a VIEW

    def set_rows(self, rows: pa.Table) -> None:
        self.rows = rows
        self._connection.register(ROWS, _without_zones(rows))

    def load(self, table: str, names: Sequence[str]) -> dict[str, pa.Array]:
        """Return these columns' values, reading those that are new in one pass."""
        cells, described = self._cells.setdefault(table, {}), self._schema.table(table)
        if new := [self._schema.column(described, name) for name in names if name not in cells]:
            written = gather(read_batches(described, new), [column.name for column in new])
            for column in new:
                cells[column.name] = parse_cells(written.pop(column.name), column.format)
        return {name: cells[name] for name in names}

    def query(self, script: Script, select: str) -> list[tuple[Any, ...]]:
        return self._execute(script, select).fetchall()

    def cutoffs(self, script: Script) -> pa.Array:
        select = f"SELECT _at FROM {script.requests()} ORDER BY _row"
        return self._execute(script, select).to_arrow_table()["_at"].combine_chunks()

    def compute(
        self, script: Script, features: Sequence[Feature]
    ) -> Iterator[tuple[Feature, pa.ChunkedArray]]:
        for block in write_blocks(script, features):
            found = self._execute(
                script,
                f"SELECT b.* EXCLUDE (_row) FROM {script.requests()} t "
                f"LEFT JOIN {block.step} b ON b._row = t._row ORDER BY t._row",
            ).to_arrow_table()
            yield from zip(block.features, found.columns, strict=True)
            self._drop([name for name in self._created if not _is_shared(name)])

    def _execute(self, script: Script, select: str) -> duckdb.DuckDBPyRelation:
        if script is not self._script:
            self._drop(list(self._created))
            self._script, self._loaded = script, {}
        for table in script.sources:
            if self._loaded.get(table) != len(script.aliases[table]):
                self._register(script, table)
        self._create(script, select)
        return self._connection.sql(select)

    def _register(self, script: Script, table: str) -> None:
        """Give a source all the columns that are loaded, since what rests on it must be redone."""
        stale = [script.source(table)]
        for name in self._created:
            if not set(stale).isdisjoint(_STEP_NAME.findall(script.steps[name].select)):
                stale.append(name)
        self._drop(stale[1:])
        script.columns("t", table, self._cells.get(table, ()))
        aliases = script.aliases[table]
        self._loaded[table] = len(aliases)
        cells = {aliases[name]: each for name, each in self.load(table, list(aliases)).items()}
        rows = cells or {"c0": pa.nulls(self._schema.table(table).rows)}
        self._connection.register(script.source(table), _without_zones(pa.table(rows)))

    def _create(self, script: Script, select: str) -> None:
        """Create the steps that a query needs."""
        for name in _STEP_NAME.findall(select):
            if (step := script.steps.get(name)) and name not in self._created:
                self._create(script, step.select)
                kind = "TABLE" if step.is_stored else "VIEW"
                self._connection.execute(f"CREATE TEMP {kind} {name} AS {step.select}")
                self._created[name] = kind

    def _drop(self, names: Sequence[str]) -> None:
        for name in reversed(names):
            self._connection.execute(f"DROP {self._created.pop(name)} {name}")


def _without_zones(rows: pa.Table) -> pa.Table:
    """The script casts times to UTC, which is slow unless they are so already."""
    fields = [
        each.with_type(UTC) if getattr(each.type, "tz", None) else each for each in rows.schema
    ]
    return rows.cast(pa.schema(fields), safe=False)


def _is_shared(step: str) -> bool:
    return step.startswith(("_table", "_unique", "_requests", "_reached", "_latest", "_askers"))


@contextmanager
def open_engine(schema: Schema) -> Iterator[Engine]:
    """What does not fit into memory goes to a private folder. DuckDB opens no other file."""
    with tempfile.TemporaryDirectory(prefix="lids-features-") as folder:
        config: dict[str, Any] = {"temp_directory": folder, "autoinstall_known_extensions": False}
        if max(table.rows for table in schema.tables) < _ROWS_PER_THREAD:
            config["threads"] = 1
        with closing(duckdb.connect(config=config)) as connection:
            connection.execute(
                "SET TimeZone = 'UTC'; SET enable_progress_bar = false; "
                "SET enable_external_access = false"
            )
            try:
                yield Engine(connection, schema)
            except (duckdb.DataError, duckdb.BinderException, duckdb.OutOfMemoryException) as error:
                cause = str(error).partition("\n")[0]
                raise LidsError(f"The features cannot be computed: {cause}") from error
