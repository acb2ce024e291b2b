"""Recognise the calls that load a table."""

import re

from ...privacy.masking import TABLE_SUFFIXES
from .pieces import as_text
from .strings import kaggle_path
from .trace import Invocation
from .values import ARRAY, FRAME, HOLE, FrameValue, Instance, Marker, Value, as_names, leaves
from .views import View

POLARS_FRAME = "polars.DataFrame"
SPARK_FRAME = "pyspark.sql.DataFrame"

_FORMATS = "csv table fwf excel ods parquet json ndjson feather ipc orc stata sas spss hdf pickle"
_FILE_READERS = {f"{verb}_{format}" for verb in ("read", "scan") for format in _FORMATS.split()}
_ARRAY_READERS = {"loadtxt", "genfromtxt", "recfromcsv"}
_SQL_READERS = {
    "read_sql",
    "read_sql_query",
    "read_sql_table",
    "read_database",
    "read_database_uri",
}
_SPARK_READERS = {"csv", "parquet", "json", "orc", "load"}
_KAGGLE_READERS = {"dataset_load", "load_dataset"}
READERS = frozenset(
    _FILE_READERS | _ARRAY_READERS | _SQL_READERS | _SPARK_READERS | _KAGGLE_READERS
    | {"parse", "from_csv", "reader", "DictReader"}
)  # fmt: skip
_PATH_KEYWORDS = ("filepath_or_buffer", "io", "path", "path_or_buf", "source", "fname", "urlpath")
_SQL_TABLE = re.compile(
    r"""\b(?:from|join)\s++(?:\w++\.)?(?:["`\[]([^"`\]\n]{1,200}+)|([\w\0]++))""", re.IGNORECASE
)
_SQL_ALIAS = re.compile(r"\b(\w++)\s++as\s*+\(", re.IGNORECASE)


def read(full_name: str, receiver: Value, call: Invocation) -> Value:
    """Record what the call reads, and return the table that it gives, if any."""
    library = full_name.partition(".")[0]
    frame = {"polars": POLARS_FRAME, "pyspark": SPARK_FRAME}.get(library, FRAME)
    path = call.get(0, *_PATH_KEYWORDS)
    if call.name in _SQL_READERS:
        return _from_sql(call, frame)
    if call.name in _KAGGLE_READERS and library == "kagglehub":
        path = kaggle_path("datasets", call.get(1, "handle"), call.get(2, "path"))
    elif full_name == "pandas.ExcelFile.parse":
        return _from_file(receiver, call.get(0, "sheet_name"), call, frame)
    elif library == "csv":
        _from_file(path, None, call, frame)
        return None
    elif call.name in _ARRAY_READERS:
        frame = ARRAY
    elif not (
        call.name in _FILE_READERS
        or full_name == "pandas.DataFrame.from_csv"
        or full_name.startswith("pyspark.sql.DataFrameReader.")
    ):
        return None
    is_workbook = call.name in ("read_excel", "read_ods")
    sheet = call.get(1, "sheet_name", "sheetname") if is_workbook else None
    return _from_file(path, sheet, call, frame)


def _location(value: Value) -> Value:
    """Find the path behind a connection, an open workbook or a file object."""
    for _ in range(4):
        if not isinstance(value, Instance):
            break
        is_buffer = value.type.endswith(("StringIO", "BytesIO"))
        value = next(iter([*value.args, *value.keywords.values()]), None)
        if is_buffer and not (isinstance(value, str) and value.endswith(TABLE_SUFFIXES)):
            return None  # it holds rows, rather than standing for an uploaded file
    return value


def _from_file(path: Value, sheet: Value, call: Invocation, frame: str) -> Value:
    paths = [item for item in leaves(_location(path)) if isinstance(item, str)]
    paths = [path for path in paths if path.strip(f"{HOLE}/.") and "\n" not in path.strip()]
    if sheet is Marker.NONE or isinstance(sheet, list):
        sheet = HOLE
    member = as_text(sheet) if sheet is not None else None
    views = [call.trace.read(path.strip(), member) for path in paths]
    table = FrameValue(tuple(_shaped(view, call) for view in views if view), frame)
    if {"chunksize", "iterator"} & call.keywords.keys():
        return [table]
    return table


def _shaped(view: View, call: Invocation) -> View:
    """Apply the options that choose, name and set aside columns."""
    used = call.get(None, "usecols", "columns")
    names = as_names(call.get(None, "names", "new_columns"))
    if isinstance(used, list) and (wanted := as_names(used)):
        view = (view.relabel(names) if names else view).pick(wanted)
        call.trace.name_columns([view], wanted)
    else:
        if isinstance(used, list) and all(type(place) is int for place in used):
            view = view.at(",".join(map(str, used)))
        view = view.relabel(names) if names else view
    index = call.get(None, "index_col")
    if type(index) is int:
        if view.names is not None:
            return view.drop(view.at(str(index)).names or ())
        return view.without(view.at(str(index)).selections())
    return view.drop(index_names) if (index_names := as_names(index)) else view


def _from_sql(call: Invocation, frame: str) -> FrameValue:
    query = as_text(call.get(0, "sql", "query", "table_name")).strip()
    database = as_text(_location(call.get(1, "con", "connection", "uri")))
    aliases = set(_SQL_ALIAS.findall(query))
    tables = [quoted or bare for quoted, bare in _SQL_TABLE.findall(query)]
    views = [
        call.trace.read(database.removeprefix("sqlite:///"), table)
        for table in dict.fromkeys(tables or ([query] if query.isidentifier() else []))
        if table not in aliases
    ]
    return FrameValue(tuple(view for view in views if view), frame)
