"""A table to explore: what the graph says of it, and its rows in types that behave alike."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyoxigraph import NamedNode

from .. import queries
from ..catalog.rows import WORDS, Reading, read_frame, to_frame
from ..errors import LidsError
from ..graph import View
from ..tables.readers.frames import open_frame


class Facts(NamedTuple):
    """One row of explore/columns.rq."""

    iri: str
    name: str
    type: str
    spelling: str | None
    declared: str | None
    total: int
    distinct: int
    missing: int
    skew: float | None
    is_opaque: bool  # lists or bytes
    is_ambiguous: bool
    is_key: bool
    is_read: bool  # by a notebook
    is_predicted: bool


@dataclass(frozen=True, eq=False)
class ExploredTable:
    name: str
    graph: View
    node: NamedNode
    facts: list[Facts]
    frame: pd.DataFrame
    labels: dict[str, Any]  # each column's label in the frame that was given

    @classmethod
    def read(
        cls, name: str, graph: View, node: NamedNode, table: Any, member: str | None = None
    ) -> Self:
        """Read the rows of `table`, a path or a frame, which `node` describes in `graph`."""
        facts = [Facts(*row) for row in queries.run(graph, "explore/columns", table=node)]
        # "Yes" reads better than True.
        types = {each.name: "string" for each in facts if each.spelling == WORDS}
        types |= {each.name: each.declared for each in facts if each.declared}
        opened = open_frame(read_frame(table, member, types))
        if opened.columns != [f.name for f in facts] or any(f.total != opened.rows for f in facts):
            raise LidsError(f"{name} has changed since it was ingested; ingest it again.")
        is_file = isinstance(table, str | os.PathLike)
        plain = {}
        for each, cells in zip(facts, opened.series, strict=True):
            plain[each.name] = _plain(cells) if is_file else _parsed(_plain(cells), each)
        repeats = Counter(map(repr, opened.labels))
        pairs = zip(opened.columns, opened.labels, strict=True)
        labels = {own: label if repeats[repr(label)] == 1 else own for own, label in pairs}
        return cls(name, graph, node, facts, pd.DataFrame(plain, copy=False), labels)


def _plain(cells: pd.Series) -> pd.Series:
    """Return numpy's numbers, booleans or times, or else text, with NaN for every sort of gap.

    Nullable types would make `!=` drop the gaps, and categories would make empty groups.
    """
    cells = cells.reset_index(drop=True)
    if isinstance(cells.dtype, pd.CategoricalDtype | pd.SparseDtype) or cells.dtype == object:
        cells = cells.astype(object)
        cells = cells if pd.api.types.infer_dtype(cells) == "string" else cells.infer_objects()
    kind, gaps = cells.dtype.kind, cells.isna()
    if kind == "M":
        return pd.Series(pd.DatetimeIndex(cells).tz_localize(None))
    if kind in "iub" and not gaps.any():
        return pd.Series(cells.to_numpy(getattr(cells.dtype, "numpy_dtype", None), copy=True))
    if kind == "f" or (kind in "iu" and not (cells.abs() > 2**53).any()):
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))
    texts = (cells if isinstance(cells.dtype, pd.StringDtype) else _spelled(cells)).astype("str")
    return texts.mask(gaps)


def _parsed(cells: pd.Series, facts: Facts) -> pd.Series:
    """A frame may hold as text what the profiler found to be numbers or dates."""
    if cells.dtype.kind != "O" or facts.type not in ("int", "float", "date") or facts.is_ambiguous:
        return cells
    reading = Reading(facts.name, facts.type, facts.spelling, lambda t: np.zeros(len(t), bool))
    batch = {facts.name: pa.array(cells.fillna("").tolist(), pa.string())}
    return _plain(to_frame([(len(cells), batch)], [reading])[facts.name])


def _spelled(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(lambda cell: str(cell).encode(errors="replace").decode())
