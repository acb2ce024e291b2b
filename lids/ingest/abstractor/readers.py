"""Recognise the calls that load a table."""

import re

from msgspec.structs import replace

from ...privacy.masking import TABLE_SUFFIXES
from .embedded_sql import as_frame, run_sql
from .indexing import set_index
from .pieces import as_text
from .strings import kaggle_path
from .trace import Invocation
from .values import (
    ARRAY,
    DUCKDB_RELATION,
    FRAME,
    HOLE,
    SPARK_FRAME,
    Instance,
    Marker,
    Value,
    as_names,
    leaves,
)
from .views import View

POLARS_FRAME = "polars.DataFrame"

_FORMATS = (
    "csv table fwf excel ods parquet json ndjson feather ipc orc stata sas spss hdf pickle delta"
)
_FILE_READERS = {f"{verb}_{format}" for verb in ("read", "scan") for format in _FORMATS.split()}
_ARRAY_READERS = {"loadtxt", "genfromtxt", "recfromcsv"}
_SPARK_READERS = {"csv", "parquet", "json", "orc", "load"}
_KAGGLE_READERS = {"dataset_load", "load_dataset"}
READERS = frozenset(
    _FILE_READERS | _ARRAY_READERS | _SPARK_READERS | _KAGGLE_READERS
    | {"parse", "from_csv", "reader", "DictReader"}
)  # fmt: skip
_PATH_KEYWORDS = ("filepath_or_buffer", "io", "path", "path_or_buf", "source", "fname", "urlpath")
_SHEET_COLUMNS = re.compile(r"[A-Z]{1,3}(?:[:,][A-Z]{1,3})*+")


def read(full_name: str, receiver: Value, call: Invocation) -> Value:
    """Record what the call reads, and return the table that it gives, if any."""
    library = full_name.partition(".")[0]
    frame = {"polars": POLARS_FRAME, "pyspark": SPARK_FRAME, "duckdb": DUCKDB_RELATION}.get(
        library, FRAME
    )
    frame = FRAME if full_name.startswith("pyspark.pandas.") else frame
    path = call.get(0, *_PATH_KEYWORDS)
    if library == "pyspark" and path is None and isinstance(receiver, Instance):
        path = receiver.keywords.get("path")
    if call.name in _KAGGLE_READERS and library == "kagglehub":
        path = kaggle_path("datasets", call.get(1, "handle"), call.get(2, "path"))
        options = call.get(None, "pandas_kwargs", "polars_kwargs")
        given = {str(k): v for k, v in options.items()} if isinstance(options, dict) else {}
        if isinstance(query := call.get(None, "sql_query"), str):
            rows, _ = run_sql(query, str(path), call.trace)
            return rows and as_frame(rows)
        call = Invocation("read_excel", [], given, call.trace)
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


def location_of(value: Value) -> Value:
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
    paths = [item for item in leaves(location_of(path)) if isinstance(item, str)]
    paths = [path for path in paths if path.strip(f"{HOLE}/.") and "\n" not in path.strip()]
    if sheet is Marker.NONE or isinstance(sheet, list):
        sheet = HOLE
    member = as_text(sheet) if sheet is not None else None
    views = [call.trace.read(path.strip(), member) for path in paths]
    table = call.trace.frame_of([_shaped(view, call) for view in views if view], frame)
    if {"chunksize", "iterator"} & call.keywords.keys():
        return [table]
    return table


def _shaped(view: View, call: Invocation) -> View:
    """Apply the options that choose, name and set aside columns."""
    used = call.get(None, "usecols", "columns")
    names = as_names(call.get(None, "names", "new_columns"))
    in_file_order = "usecols" in call.keywords
    if isinstance(used, list) and (wanted := as_names(used)):
        if names:
            view = view.relabel(names).pick([name for name in names if name in wanted])
        else:
            view = replace(view.pick(wanted), in_file_order=in_file_order)
        call.trace.name_columns([view], wanted)
    else:
        if (places := _positions(used, in_file_order)) is not None:
            if names and isinstance(used, list) and len(names) > len(used):  # they name all
                view, names = view.relabel(names), None
            view = view.at(places)
        elif in_file_order and used is not Marker.NONE:
            view = view.blur()
        view = view.relabel(names) if names else view
    index = call.get(None, "index_col")
    return view if index is None else set_index((view,), index, call.trace, drops=True)[0]


def _positions(used: Value, in_file_order: bool) -> str | None:
    if isinstance(used, str) and _SHEET_COLUMNS.fullmatch(letters := used.upper().replace(" ", "")):
        ranges = (part.split(":") for part in letters.split(","))
        bounds = sorted((_column_number(ends[0]), _column_number(ends[-1])) for ends in ranges)
        return ",".join(f"{first - 1}:{last}" for first, last in bounds)
    if not isinstance(used, list) or not all(type(place) is int for place in used):
        return None
    return ",".join(map(str, sorted(used) if in_file_order else used))


def _column_number(letters: str) -> int:
    """A sheet's column A is 1, and AA is 27."""
    return sum((ord(each) - ord("A") + 1) * 26**n for n, each in enumerate(reversed(letters)))
