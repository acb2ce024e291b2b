"""`lids.read_table` and `lids.profile`."""

from typing import TYPE_CHECKING, Any, Unpack

from ..catalog.profiling import profile_readers
from ..profiler.encoders import load_encoders
from ..profiler.meaning import with_roles
from ..tables.opening import open_reader, open_readers
from ..tables.options import DETECT, ReadOptions
from ..tables.sources import consistent_reads

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = {
    "type": "type",
    "role": "role",
    "total": "total",
    "distinct": "distinct",
    "missing": "missing",
    "min": "minimum",
    "max": "maximum",
    "mean": "mean",
    "median": "median",
    "iqr": "iqr",
    "std": "deviation",
    "skew": "skew",
    "true_ratio": "true_ratio",
    "infinite": "infinite",
    "strays": "strays",
    "stray_cells": "stray_cells",
    "entity": "entity_kind",
    "sensitivity": "sensitivity",
    "sensitive_kind": "sensitive_kind",
    "flags": "flags",
    "estimated": "estimated",
    "frequent": "frequent",
    "histogram": "histogram",
}
_FRACTIONS = ("iqr", "std", "skew", "true_ratio")
_OF_ANY_TYPE = ("min", "max", "mean", "median")


@consistent_reads()
def read_table(table: Any, **reading: Unpack[ReadOptions]) -> "pd.DataFrame":
    """Return a table's typed rows, exactly as every other call sees them.

    Parameters
    ----------
    table : path, pandas or polars DataFrame
        It is never modified. A frame's named index becomes columns, and its text is parsed too.
    types : dict, optional
        Columns' types or formats, as in `{"zip": "string", "born": "day-first"}`.
    member : str, optional
        A sheet, a SQL table, or one of several tables in a file.
    sep, encoding : str, optional
        The separator and the text encoding, instead of those that LiDS finds.
    header : int or False, optional
        The header's line, from 1; False if there is none.

    Examples
    --------
    >>> import pandas as pd
    >>> read_table(pd.DataFrame({"share": ["12%", "n/a", "50%"]}))["share"].tolist()
    [0.12, nan, 0.5]
    """
    from ..catalog.resolve import HeldReader
    from ..catalog.rows import select_columns, to_frame

    reader = open_reader(table, reading.get("member"), DETECT.updated(reading))
    held = HeldReader.from_reader(table, reader)
    (found,) = profile_readers(table, [held], reading.get("types"))
    return to_frame(select_columns(held, [column.name for column in found.columns]), found.columns)


def profile(
    table: Any,
    *,
    models: str | None = None,
    spacy_pipeline: str | None = None,
    **reading: Unpack[ReadOptions],
) -> "pd.DataFrame":
    """Describe each column of a table, one to a row.

    Parameters
    ----------
    table : path, pandas or polars DataFrame
        A workbook or database gives all of its tables, named in one more column `table`.
    models : path, optional
        The folder that `lids train` wrote.
    spacy_pipeline : str, optional
        The spaCy pipeline to find entities with.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`.

    Examples
    --------
    >>> import pandas as pd
    >>> profile(pd.DataFrame({"age": [30, None, 50]}))[["column", "type", "missing", "mean"]]
      column type  missing  mean
    0    age  int        1  40.0
    """
    import pandas as pd

    described = describe_columns(table, models=models, spacy_pipeline=spacy_pipeline, **reading)
    kinds: dict[str, Any] = {name: object if name in _OF_ANY_TYPE else None for name in described}
    kinds |= {name: float for name, values in described.items() if _are_floats(name, values)}
    return pd.DataFrame({k: pd.Series(values, dtype=kinds[k]) for k, values in described.items()})


@consistent_reads()
def describe_columns(
    table: Any, *, models: str | None, spacy_pipeline: str | None, **reading: Unpack[ReadOptions]
) -> dict[str, list[Any]]:
    """Return the columns of `profile`'s result, without importing pandas."""
    encoders = load_encoders(models and str(models), spacy_pipeline)
    readers = open_readers(table, reading.get("member"), DETECT.updated(reading))
    profiled = zip(readers, profile_readers(table, readers, reading.get("types")), strict=True)
    rows = [(r.member, c) for r, found in profiled for c in with_roles(found, encoders).columns]
    result: dict[str, list[Any]] = {"table": [name for name, _ in rows]} if len(readers) > 1 else {}
    result["column"] = [column.name for _, column in rows]
    for name, field in _FIELDS.items():
        values = [getattr(column, field) for _, column in rows]
        if _are_floats(name, values):
            values = [None if value is None else float(value) for value in values]
        result[name] = [list(value) if isinstance(value, tuple) else value for value in values]
    return result


def _are_floats(name: str, values: list[Any]) -> bool:
    return name in _FRACTIONS or (name in _OF_ANY_TYPE and all(map(_fits_float, values)))


def _fits_float(value: Any) -> bool:
    return (
        value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53)
    )
