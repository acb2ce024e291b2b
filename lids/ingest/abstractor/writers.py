"""Recognise the calls that write a table."""

from .embedded_sql import database_of, table_named
from .model import Input, Output, WriteMode
from .pieces import as_text
from .readers import location_of
from .trace import Invocation
from .values import HOLE, FrameValue, Value, as_names

_FORMATS = "csv parquet excel json ndjson feather ipc orc stata hdf pickle delta"
_TO_FILE = {f"{verb}_{format}" for verb in ("to", "write", "sink") for format in _FORMATS.split()}
_TO_TABLE = {"to_sql", "write_database", "to_gbq", "saveAsTable", "insertInto"}
WRITERS = frozenset(_TO_FILE | _TO_TABLE)
SPARK_WRITERS = frozenset({"csv", "parquet", "json", "orc", "save"})
_PATH_KEYWORDS = ("path_or_buf", "path", "excel_writer", "file", "workbook", "target", "fname")


def write(data: Value, call: Invocation) -> None:
    """Record what the call writes. `data` may be of unknown class."""
    if (target := _target(call)) is None:
        return
    rows = call.trace.relation_of(data)
    if names := as_names(call.get(None, "columns")):
        rows = rows.pick(names)
    if names := as_names(call.get(None, "header")):
        rows = rows.relabel(names)
    index = rows.index if call.keywords.get("index") is not False else ()
    how = call.get(None, "mode", "if_exists", "if_table_exists")
    is_appended = how in ("a", "append") or (isinstance(data, FrameValue) and data.appends)
    mode: WriteMode = "append" if is_appended or call.name == "insertInto" else "create"
    output = Output(target, (*index, *rows.columns), (), mode, call.name == "insertInto")
    call.trace.write(output, rows)


def _target(call: Invocation) -> Input | None:
    if call.name in _TO_TABLE:
        name = call.get(0, "name", "table_name", "tableName", "destination_table")
        database = database_of(call.get(1, "con", "connection"))
        return table_named(as_text(name), database, as_text(call.get(None, "schema") or ""))
    path = location_of(call.get(0, *_PATH_KEYWORDS))
    if not isinstance(path, str) or not path.rpartition("/")[2].partition(".")[0].strip(HOLE):
        return None
    sheet = call.get(1, "sheet_name", "worksheet") if call.name.endswith("excel") else None
    return Input(str(path), str(sheet) if isinstance(sheet, str) else None)
