"""A table to explore: what the graph says of it, and its rows in types that behave alike."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyoxigraph import NamedNode

from .. import queries
from ..errors import LidsError
from ..graph import View
from ..ingest.readers.frames import open_frame
from ..ingest.typed import WORDS, Reading, read_frame, to_frame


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
    minimum: Any
    is_opaque: bool  # lists or bytes
    is_ambiguous: bool
    is_key: bool
    is_read: bool  # by a notebook
    is_predicted: bool


@dataclass(frozen=True, eq=False)
class Source:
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
        try:
            opened = open_frame(read_frame(table, member, types))
        except LidsError as error:
            raise LidsError(f"{error} If {name} has changed, ingest it again.") from error
        if (opened.columns, opened.rows) != (
            [f.name for f in facts],
            facts[0].total if facts else opened.rows,
        ):
            raise LidsError(f"{name} has changed since it was ingested; ingest it again.")
        plain = {f.name: _plain(cells, f) for f, cells in zip(facts, opened.series, strict=True)}
        unique = len(set(map(repr, opened.labels))) == len(opened.labels)
        labels = dict(zip(opened.columns, opened.labels if unique else opened.columns, strict=True))
        return cls(name, graph, node, facts, pd.DataFrame(plain, copy=False), labels)


def _plain(cells: pd.Series, facts: Facts) -> pd.Series:
    """Return numpy's numbers, booleans or times, or else text, with NaN for every sort of gap.

    Nullable types would make `!=` drop the gaps, and categories would make empty groups.
    """
    cells = cells.reset_index(drop=True)
    if isinstance(cells.dtype, pd.CategoricalDtype | pd.SparseDtype) or cells.dtype == object:
        cells = cells.astype(object).infer_objects()
    kind, gaps = cells.dtype.kind, cells.isna()
    if kind == "M":
        return pd.Series(pd.DatetimeIndex(cells).tz_localize(None))
    if kind in "iub" and not gaps.any():
        return pd.Series(cells.to_numpy(getattr(cells.dtype, "numpy_dtype", None), copy=True))
    if kind in "iuf":
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))
    texts = (cells if isinstance(cells.dtype, pd.StringDtype) else _spelled(cells)).astype("str")
    texts = texts.mask(gaps)
    if facts.type not in ("int", "float", "date") or facts.is_ambiguous:
        return texts
    # A frame may hold as text what the profiler found to be numbers or dates.
    reading = Reading(facts.name, facts.type, facts.spelling, lambda t: np.zeros(len(t), bool))
    batch = {facts.name: pa.array(texts.fillna("").tolist(), pa.string())}
    typed = to_frame([(len(texts), batch)], [reading])[facts.name]
    return _plain(typed, facts._replace(type="string"))


def _spelled(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(lambda cell: str(cell).encode(errors="replace").decode())
