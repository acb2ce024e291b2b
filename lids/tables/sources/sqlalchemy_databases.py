"""Any database that SQLAlchemy has a dialect for."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from ...errors import LidsError
from ..failures import MissingExtraError
from ..readers.base import Batch, ForeignKey, import_extra, rows_a_batch
from ..readers.objects import to_array
from .connections import Connection, Definition, Field, Relation, member_name
from .databases import DatabasePlace
from .urls import DatabaseUrl

_SYSTEM_SCHEMAS = {"information_schema", "pg_catalog", "performance_schema", "sys", "guest"}
_FIRST_ROWS = 16  # of a table whose rows may be of any size
_BATCH_BYTES = 8 << 20  # as Arrow; Python's objects take ten times as much
_FLOAT_DIGITS = 15


class SqlAlchemy(Connection):
    """It only selects, and never commits. A subclass has the server enforce that."""

    extra = "sql"

    def __init__(self, url: DatabaseUrl) -> None:
        self.sql = sql = import_extra("sqlalchemy", self.extra)
        try:
            engine = sql.create_engine(self.address(url), poolclass=sql.pool.NullPool)
        except sql.exc.NoSuchModuleError:
            raise LidsError(
                f"LiDS knows no source {url.scheme}://, nor has SQLAlchemy such a dialect."
            ) from None
        except ImportError as error:
            raise MissingExtraError(
                f"it needs the driver {error.name}; install it with: pip install {error.name}"
            ) from None
        self.errors = sql.exc.SQLAlchemyError, engine.dialect.loaded_dbapi.Error
        self.dialect = engine.dialect.name
        self.connection = engine.connect()
        try:
            self.inspector = sql.inspect(self.connection)
            self.begin()
        except BaseException:
            self.close()
            raise

    def address(self, url: DatabaseUrl) -> str:
        return url.with_secrets()

    def begin(self) -> None:
        """Keep the server's own isolation: on some, a stricter one would block all writers."""

    def schemas(self) -> list[str | None]:
        hidden = {*_SYSTEM_SCHEMAS, str(self.inspector.default_schema_name).lower()}
        return [None, *(s for s in self.inspector.get_schema_names() if s.lower() not in hidden)]

    def relations(self) -> list[Relation]:
        listings: dict[Any, Any] = {
            "table": self.inspector.get_table_names,
            "view": self.inspector.get_view_names,
        }
        return [
            Relation(schema, name, member_name(schema, name, None), kind)
            for schema in self.schemas()
            for kind, listing in listings.items()
            for name in listing(schema)
        ]

    def define(self, relation: Relation) -> Definition:
        inspector, table = self.inspector, (relation.name, relation.schema)
        with _quietly():
            fields = tuple(
                Field(each["name"], repr(each["type"]), each.get("comment"))
                for each in inspector.get_columns(*table)
            )
            if not relation.is_stored:
                return Definition(fields)
            comments = inspector.get_table_comment(*table) if self._has_comments() else {}
            keys = tuple(map(self._to_key, inspector.get_foreign_keys(*table)))
            primary_key = tuple(inspector.get_pk_constraint(*table)["constrained_columns"])
        return Definition(fields, primary_key, keys, comments.get("text"))

    def view_query(self, view: Relation) -> str:
        return str(self.inspector.get_view_definition(view.name, view.schema))

    def batches(
        self, relation: Relation, definition: Definition, fields: Sequence[Field]
    ) -> Iterator[Batch]:
        # Without a key to sort by, an index could hand a few columns over in another order.
        names = [field.name for field in (fields if definition.primary_key else definition.fields)]
        query = (
            self.sql.select(*map(self.column, names))
            .select_from(self.table(relation))
            .order_by(*map(self.column, definition.primary_key))
        )
        streaming = {"stream_results": True, "max_row_buffer": _FIRST_ROWS}
        result, size = self.connection.execute(query, execution_options=streaming), _FIRST_ROWS
        while rows := result.fetchmany(size):
            arrays = [_to_array(cells) for cells in zip(*rows, strict=True)]
            fitting = len(rows) * _BATCH_BYTES // (sum(each.nbytes for each in arrays) + 1) + 1
            size = min(fitting, 16 * size, rows_a_batch(len(names)) // 8)
            yield Batch(len(rows), dict(zip(names, arrays, strict=True)))

    def recover(self) -> None:
        if self.connection.invalidated:
            raise self.sql.exc.DisconnectionError
        try:
            self.connection.execute(self.sql.select(1)).all()
        except self.errors:  # some servers end a transaction at its first error
            if self.connection.invalidated:
                raise
            self.connection.rollback()

    def close(self) -> None:
        # To close it politely, a driver would first fetch all the rows that are left.
        self.connection.invalidate()
        self.connection.close()

    @staticmethod
    def explain(error: Exception) -> str:
        own = getattr(error, "orig", None) or getattr(error.__cause__, "orig", None) or error
        return Connection.explain(Exception(own.args[-1] if own.args else type(own).__name__))

    def column(self, name: str) -> Any:
        return self.sql.column(name)

    def table(self, relation: Relation) -> Any:
        return self.sql.table(relation.name, schema=relation.schema)

    def _has_comments(self) -> bool:
        return bool(self.connection.dialect.supports_comments)

    def _to_key(self, key: dict[str, Any]) -> ForeignKey:
        default = self.inspector.default_schema_name
        parent = member_name(key["referred_schema"], key["referred_table"], default)
        return ForeignKey(tuple(key["constrained_columns"]), parent, tuple(key["referred_columns"]))


@contextmanager
def _quietly() -> Iterator[None]:
    """SQLAlchemy warns of each type that it has no class for. The driver still reads it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Did not recognize type|Unknown schema content")
        yield


def _to_array(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {Decimal}:
        numbers = [value for value in values if value is not None]
        is_long = max(max(numbers), -min(numbers)) >= 10**_FLOAT_DIGITS
        convert = int if is_long and all(value == int(value) for value in numbers) else float
        return to_array([None if value is None else convert(value) for value in values])
    if len(kinds) == 1 and kinds <= {date, datetime, time, timedelta}:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return to_array(values)


def from_url(url: str) -> DatabasePlace:
    return DatabasePlace.from_url(DatabaseUrl.parse(url), SqlAlchemy)
