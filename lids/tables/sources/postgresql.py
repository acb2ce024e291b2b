"""PostgreSQL, through ADBC, which streams its binary COPY as Arrow."""

import errno
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..readers.arrow import to_common_type
from ..readers.base import Batch, ForeignKey, import_extra
from .connections import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    Connection,
    Definition,
    Field,
    Relation,
    member_name,
    quoted,
)
from .databases import DatabasePlace
from .urls import DatabaseUrl

_DEFAULT_SCHEMA = "public"
_BATCH_BYTES = 80 << 20  # fewer batches mean fewer summaries to merge; three may be in memory
_OPTIONS = {
    "connect_timeout": str(CONNECT_SECONDS),
    "client_encoding": "UTF8",
    "fallback_application_name": "lids",
    # A server that vanishes without a word is noticed within a minute.
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_SETTINGS = {
    "lock_timeout": f"{LOCK_SECONDS}s",
    "idle_in_transaction_session_timeout": "0",  # it is idle while a batch is profiled
    "client_min_messages": "error",
    "jit": "off",
    # The rows come in the order of the disk, whichever columns are asked for.
    "synchronize_seqscans": "off",
    "enable_indexonlyscan": "off",
    "max_parallel_workers_per_gather": "0",
}
_KINDS: dict[str, Any] = {"v": "view", "m": "materialized view", "f": "foreign table"}

# A partitioned table counts once, and what an extension brings not at all.
_RELATIONS = """
    select n.nspname::text, c.relname::text, c.relkind::text, c.oid::int8
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition
        and n.nspname !~ '^pg_' and n.nspname != 'information_schema'
        and not exists (
            select from pg_depend
            where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')"""
_NAMES = """(
    select json_agg(attname order by place) from unnest({1}) with ordinality u(number, place)
    join pg_attribute on attrelid = {0} and attnum = number)"""
_DEFINITION = f"""
    select has_schema_privilege(relnamespace, 'usage') and has_table_privilege(c.oid, 'select'),
        obj_description(c.oid, 'pg_class'),
        (select json_agg(json_build_array(
                attname,
                case when typtype = 'd' then format_type(typbasetype, typtypmod)
                    else format_type(atttypid, atttypmod) end,
                col_description(c.oid, attnum)) order by attnum)::text
            from pg_attribute join pg_type t on t.oid = atttypid
            where attrelid = c.oid and attnum > 0 and not attisdropped),
        (select json_agg(json_build_array(
                {_NAMES.format("conrelid", "conkey")}, nspname, p.relname,
                {_NAMES.format("confrelid", "confkey")}) order by conname)::text
            from pg_constraint
            left join pg_class p on p.oid = confrelid
            left join pg_namespace n on n.oid = p.relnamespace
            where conrelid = c.oid and contype in ('p', 'f') and conparentid = 0)
    from pg_class c where c.oid = {{0}}"""
_TREE = "(select relid from pg_partition_tree({0}) union select {0}::oid::regclass)"
# Whether what is read can change although no row is written: by a policy, a renamed label of an
# enum, a computed column, or on another server. Types from 16384 on are users' own.
_IS_COMPUTED = f"""
    select bool_or(relrowsecurity or relkind in ('v', 'f') or exists (
            select from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped
                and (atttypid >= 16384 or attgenerated = 'v' or atttypid::regtype::text ~ '^reg'))),
        max(attnum)::int
    from pg_class c left join pg_attribute on attrelid = c.oid where c.oid in {_TREE}"""
# Each row names the transaction that wrote it, so no write goes unseen, as it may in the server's
# statistics. A restored copy can reuse the numbers, but only after a new start.
_VERSION_BY_WRITERS = """
    select extract(epoch from pg_postmaster_start_time())::text, sum(hashtextextended(
        concat_ws(' ', part, pg_relation_filenode(part), writer, rows), 0))::text
    from (select tableoid part, xmin writer, count(*) "rows" from {0} group by 1, 2) written"""
_VERSION_BY_CELLS = "select count(*), sum(hashtextextended(row(t.*)::text, 0))::text from {0} t"

_NATIVE = re.compile(r"boolean|(small|big)int|integer|real|double precision|text|bytea|interval.*")
_CLOCK = re.compile(r"time(\(\d\))? without time zone")
_DATED = re.compile(r"date|timestamp(\(\d\))? with(out)? time zone")
_NUMERIC = re.compile(r"money|numeric(\(.*\))?")
_PADDED = re.compile(r"character\(\d+\)")
_FLOAT_DIGITS, _INTEGER_DIGITS = 15, 18
# The driver overflows at and near `infinity`, so it gets a day that no real data has instead.
_FINITE = "'4712-01-01 BC' and '200000-01-01'"
_INFINITE, _INFINITE_YEAR = "4713-01-02 BC", -4712


class PostgreSql(Connection):
    dialect = "postgres"

    def __init__(self, url: DatabaseUrl) -> None:
        driver = import_extra("adbc_driver_postgresql.dbapi", "postgresql")
        self.errors = driver.Error, pa.ArrowException, OSError
        self._numbers: dict[Relation, int] = {}
        self._partitioned: set[Relation] = set()
        self._connection = driver.connect(url.with_secrets(**_OPTIONS), autocommit=True)
        try:
            self._run("begin isolation level repeatable read, read only")
            settings = (f"set_config('{key}', '{value}', true)" for key, value in _SETTINGS.items())
            self._rows(f"select {', '.join(settings)}")
            self._run("savepoint lids")
        except BaseException:
            self.close()
            raise

    def relations(self) -> list[Relation]:
        for schema, name, kind, number in self._rows(_RELATIONS):
            member = member_name(schema, name, _DEFAULT_SCHEMA)
            relation = Relation(schema, name, member, _KINDS.get(kind, "table"))
            self._numbers[relation] = number
            self._partitioned.update([relation] if kind == "p" else [])
        return list(self._numbers)

    def define(self, relation: Relation) -> Definition:
        ((may_read, comment, fields, listed),) = self._about(relation, _DEFINITION)
        if not may_read:
            raise PermissionError(errno.EACCES, "permission denied")
        keys = json.loads(listed or "[]")
        return Definition(
            tuple(Field(*each) for each in json.loads(fields or "[]")),
            next((tuple(columns) for columns, _, parent, _ in keys if not parent), ()),
            tuple(
                ForeignKey(tuple(own), member_name(schema, parent, _DEFAULT_SCHEMA), tuple(theirs))
                for own, schema, parent, theirs in keys
                if parent
            ),
            comment,
        )

    def view_query(self, view: Relation) -> str:
        return str(self._about(view, "select pg_get_viewdef({0}::oid, true)")[0][0])

    def size(self, relation: Relation) -> int:
        query = f"select coalesce(sum(pg_relation_size(relid)), 0)::int8 from {_TREE} tree"
        return int(self._about(relation, query)[0][0])

    def version(self, relation: Relation, definition: Definition) -> str:
        # The last column's number shows one that was dropped and added again.
        ((is_computed, last_column),) = self._about(relation, _IS_COMPUTED)
        query = _VERSION_BY_CELLS if is_computed else _VERSION_BY_WRITERS
        rows = self._rows(query.format(self._from(relation)))
        # Like pg_dump, keep the lock, also after an error: TRUNCATE would show through a snapshot.
        self._run("release savepoint lids")
        self._run("savepoint lids")
        return repr((last_column, rows))

    def batches(
        self, relation: Relation, definition: Definition, fields: Sequence[Field]
    ) -> Iterator[Batch]:
        selected = ", ".join(map(_selected, fields)) or "true"
        with self._connection.cursor() as cursor:
            hint = {"adbc.postgresql.batch_size_hint_bytes": str(_BATCH_BYTES)}
            cursor.adbc_statement.set_options(**hint)
            cursor.execute(f"select {selected} from {self._from(relation)}")
            batches = (_to_batch(rows, fields) for rows in cursor.fetch_record_batch())
            # The next batch is fetched while this one is used, or the server would only wait.
            with ThreadPoolExecutor(1) as fetcher:
                ahead = fetcher.submit(next, batches, None)
                try:
                    while batch := ahead.result():
                        ahead = fetcher.submit(next, batches, None)
                        yield batch
                finally:
                    if not ahead.done():
                        cursor.adbc_cancel()

    def recover(self) -> None:
        self._run("rollback to savepoint lids")

    def close(self) -> None:
        self._connection.close()

    @staticmethod
    def explain(error: Exception) -> str:
        first = Connection.explain(error)
        reason = re.sub(r".*(ERROR|FATAL):\s+|.*\[libpq\] (Failed to connect: )?", "", first)
        return reason.replace("fe_sendauth: ", "")

    def _from(self, relation: Relation) -> str:
        """The tables that inherit from one are read on their own."""
        only = "" if self._number(relation) and relation in self._partitioned else "only "
        return f"{only}{quoted(str(relation.schema))}.{quoted(relation.name)}"

    def _number(self, relation: Relation) -> int:
        if not self._numbers:
            self.relations()
        if relation not in self._numbers:
            raise FileNotFoundError(errno.ENOENT, "it has just been dropped")
        return self._numbers[relation]

    def _about(self, relation: Relation, query: str) -> list[Any]:
        return self._rows(query.format(self._number(relation)))

    def _rows(self, query: str) -> list[Any]:
        with self._connection.cursor() as cursor:
            cursor.execute(query)
            columns = cursor.fetch_arrow_table().columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def _run(self, statement: str) -> None:
        with self._connection.cursor() as cursor:
            cursor.executescript(statement)


def _selected(field: Field) -> str:
    """Return what to select, in a type that the driver knows. Of others it would hand on bytes."""
    name, kind = quoted(field.name), field.type
    if kind.endswith("[]") or kind in ("json", "jsonb"):
        return f"to_jsonb({name})::text"
    if _NATIVE.fullmatch(kind) or _CLOCK.fullmatch(kind):
        return f"{name}::{kind}"  # a domain becomes the type that it rests on
    if _DATED.fullmatch(kind):
        return f"case when {name} not between {_FINITE} then '{_INFINITE}' else {name}::{kind} end"
    if _PADDED.fullmatch(kind):
        return f"{name}::bpchar"  # Arrow trims it in a fraction of the server's time
    # The driver takes four times as long over a numeric as the server and Arrow do over its text.
    return f"{name}::numeric::text" if kind == "money" else f"{name}::text"


def _to_batch(rows: pa.RecordBatch, fields: Sequence[Field]) -> Batch:
    notes, pairs = Counter[str](), zip(fields, rows.columns, strict=False)
    cells = {field.name: _converted(field, column, notes) for field, column in pairs}
    return Batch(len(rows), cells, +notes)


def _converted(field: Field, column: pa.Array, notes: Counter[str]) -> pa.Array:
    kind = field.type
    if kind.endswith("[]") or kind in ("json", "jsonb"):
        return pa.ExtensionArray.from_storage(
            pa.json_(pa.large_string()), column.cast("large_utf8")
        )
    if _DATED.fullmatch(kind) and pc.year(pc.min(column)).as_py() == _INFINITE_YEAR:
        is_infinite = pc.equal(pc.year(column), _INFINITE_YEAR)
        notes["infinite dates, read as missing values"] += is_infinite.true_count
        return pc.if_else(is_infinite, None, column)
    if _NUMERIC.fullmatch(kind):
        return _to_numbers(column)
    return pc.ascii_rtrim(column, " ") if _PADDED.fullmatch(kind) else to_common_type(column)


def _to_numbers(texts: pa.Array) -> pa.Array:
    """Whole numbers that a float would round become integers, or stay text."""
    longest = pc.max(pc.binary_length(texts)).as_py() or 0
    if longest > _FLOAT_DIGITS and not pc.any(pc.match_substring_regex(texts, "[.an]")).as_py():
        return texts.cast(pa.int64()) if longest <= _INTEGER_DIGITS else texts
    return texts.cast(pa.float64())


def from_url(url: str) -> DatabasePlace:
    return DatabasePlace.from_url(replace(DatabaseUrl.parse(url), scheme="postgresql"), PostgreSql)
