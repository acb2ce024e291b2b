"""SQL that Python hands to a database, to Spark or to DuckDB, and SQL in a magic."""

import re
from collections import defaultdict

from ...errors import UnreadableFileError
from ...privacy.masking import MASK
from .model import UNKNOWN, Input, Selection
from .relations import Relation
from .trace import Invocation, Trace
from .values import DUCKDB_RELATION, FRAME, HOLE, SPARK_FRAME, FrameValue, Instance, Text, Value
from .views import View

READERS = frozenset(
    {
        "read_sql",
        "read_sql_query",
        "read_sql_table",
        "read_database",
        "read_database_uri",
        "read_gbq",
    }
)
RUNNERS = frozenset(
    {
        "execute",
        "executescript",
        "executemany",
        "exec_driver_sql",
        "sql",
        "query",
        "sqldf",
        "pysqldf",
    }
)
IN_MEMORY = ":memory:"
_IS_SQL = re.compile(
    r"(?:[\s(]|--[^\n]*+|/\*.*?\*/)*+"
    r"(?:select|with|from|create|insert|replace|update|delete|merge|copy|drop|alter|begin|use)\s",
    re.IGNORECASE | re.DOTALL,
)
_FILE_URL = re.compile(r"(?:sqlite|duckdb)(?:\+\w++)?://(?:/|$)|file:")
_TABLE_NAME = re.compile(r"[\w\0$ .-]{1,200}")
# These find a frame by the name of its variable.
_SEE_VARIABLES = ("duckdb.", "pandasql.", "marimo.", "polars.", "sqldf", "pysqldf")
_DEEPEST_CONNECTION = 4


def call_result(full_name: str, receiver: Value, call: Invocation) -> FrameValue | None:
    """Analyse the SQL that a call is given, and return the frame that it gives, if any."""
    library, trace = full_name.partition(".")[0], call.trace
    text = call.get(0, "sql", "query", "table_name", "sqlQuery", "statement", "operation")
    if not isinstance(text, str):
        return None
    is_reader = call.name in READERS
    database = database_of(call.get(1, "con", "connection", "uri") if is_reader else receiver)
    kinds = {"polars": "polars.DataFrame", "pyspark": SPARK_FRAME, "duckdb": DUCKDB_RELATION}
    if not _IS_SQL.match(text):
        if not (is_reader or call.name == "table"):
            return None
        schema = call.get(None, "schema")
        rows = _table(text, database, schema if isinstance(schema, str) else "", trace)
    else:
        sees_variables = full_name.startswith(_SEE_VARIABLES)
        rows, _ = run_sql(text, database, trace, sees_variables=sees_variables)
    gives_frame = is_reader or library in kinds or full_name.startswith(_SEE_VARIABLES)
    return as_frame(rows, kinds.get(library, FRAME)) if rows and gives_frame else None


def run_sql(
    text: str, database: str, trace: Trace, *, sees_variables: bool = False
) -> tuple[Relation | None, str]:
    """Record what the statements do. Return the last result, and the text, masked."""
    from .sql import Session, parse_script
    from .sql.parsing import UNKNOWN_NAME

    try:
        statements = parse_script(text.replace(HOLE, UNKNOWN_NAME))
    except UnreadableFileError:
        return None, MASK
    session = Session(trace.read_input, database, lambda name: trace.frame(name, sees_variables))
    result = None
    for statement in statements:
        effect = session.run(statement)
        result = effect.result or result
        trace.step.columns.update(dict.fromkeys(effect.columns))
        trace.step.joins.update(dict.fromkeys(effect.joins))
        for output in effect.outputs:
            trace.write(output, Relation(inputs=frozenset(output.inputs)))
        trace.credentials.notice_values(statement.secrets)
    masked = ";\n".join(each.text or MASK for each in statements).replace(UNKNOWN_NAME, "?")
    if any(MASK in each.text for each in statements) and isinstance(text, Text):
        trace.credentials.notice_sql(text, masked)
    return result, masked


def database_of(connection: Value) -> str:
    """Find the path or the URL behind a cursor, a connection or an engine."""
    for _ in range(_DEEPEST_CONNECTION):
        if isinstance(connection, Instance) and not connection.type.startswith("pyspark."):
            given = [*connection.args, *connection.keywords.values()]
            connection = given[0] if given else IN_MEMORY if "duckdb" in connection.type else None
    if not isinstance(connection, str):
        return UNKNOWN
    return _FILE_URL.sub("", str(connection), count=1).partition("?")[0] or IN_MEMORY


def table_named(name: str, database: str, schema: str = "") -> Input | None:
    if not _TABLE_NAME.fullmatch(name) or not name.strip(HOLE):
        return None
    before, _, own = name.rpartition(".")
    schema = schema or before.rpartition(".")[2]
    return Input(database, own, "" if HOLE in schema else str(schema))


def _table(name: str, database: str, schema: str, trace: Trace) -> Relation | None:
    if frame := trace.frame(name, sees_variables=False):
        return frame
    source = table_named(name, database, schema)
    index = trace.read_input(source) if source else None
    return None if index is None else Relation.of_input(index)


def as_frame(rows: Relation, type: str = FRAME) -> FrameValue:
    """Return a frame in which each copied column stands for its source."""
    whole = {s.input: s for star in rows.stars for o in star.origins for s in o.candidates}
    aliases = defaultdict[int, dict[str, Selection]](dict)
    for column in rows.columns:
        for origin in column.origins if column.name else ():
            for each in origin.candidates if origin.is_copy else ():
                aliases[each.input][str(column.name)] = each
    names = tuple(column.name or "" for column in rows.columns)
    views = []
    for source in sorted(whole.keys() | aliases.keys()):
        # A name that is computed, or that another table has, stands for no column of this one.
        nothing = {name: Selection(source, ()) for name in names if name}
        known = tuple((nothing | aliases[source]).items())
        if source in whole:
            views.append(View(whole[source], None, known))
        else:
            views.append(View(Selection(source), names, known))
    return FrameValue(tuple(views), type, relation=rows)
