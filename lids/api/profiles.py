"""`lids.profile`."""

import warnings
from typing import Any

import pandas as pd

from ..catalog.resolve import profile_lone
from ..catalog.settings import Settings, Types
from ..errors import LidsWarning

_FIELDS = {
    "type": "type",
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
    "entity": "entity_kind",
    "flags": "flags",
    "estimated": "estimated",
    "frequent": "frequent",
    "histogram": "histogram",
}
_FRACTIONS = ("iqr", "std", "skew", "true_ratio")
_OF_ANY_TYPE = ("min", "max", "mean", "median")


def profile(
    table: Any,
    *,
    types: Types | None = None,
    member: str | None = None,
    models: str | None = None,
    spacy_pipeline: str | None = None,
) -> pd.DataFrame:
    """Describe each column of a path, a pandas frame or a polars frame, one to a row.

    `types` declares the types of columns, as in `{"zip": "string", "born": "day-first"}`.
    A workbook or database gives all of its tables, named in one more column `table`, unless
    `member` picks one.

    >>> profile(pd.DataFrame({"age": [30, None, 50]}))[["column", "type", "missing", "mean"]]
      column type  missing  mean
    0    age  int        1  40.0
    """
    settings = Settings(models=models and str(models), spacy_pipeline=spacy_pipeline)
    profiled = profile_lone(table, settings, types, member)
    rows = []
    for opened, found in profiled:
        for warning in found.warnings:
            prefix = f"{opened.member}: " if opened.member else ""
            warnings.warn(prefix + warning, LidsWarning, stacklevel=2)
        rows += [(opened.member, column) for column in found.columns]
    result: dict[str, Any] = {"table": [name for name, _ in rows]} if len(profiled) > 1 else {}
    result["column"] = [column.name for _, column in rows]
    for name, field in _FIELDS.items():
        values = [getattr(column, field) for _, column in rows]
        values = [list(value) if isinstance(value, tuple) else value for value in values]
        if name in _FRACTIONS or (name in _OF_ANY_TYPE and all(map(_fits_float, values))):
            result[name] = pd.Series(values, dtype=float)
        else:
            result[name] = pd.Series(values, dtype=object if name in _OF_ANY_TYPE else None)
    return pd.DataFrame(result)


def _fits_float(value: Any) -> bool:
    return (
        value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53)
    )
