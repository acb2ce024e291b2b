"""Rows of a table as a pandas frame, with the types that the graph gives its columns."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ..ingest.typed import Reading, to_frame
from .arrays import Indices
from .catalogue import Column
from .values import find_gaps, read_batches


def read_frame(columns: Sequence[Column], rows: Indices | None = None) -> pd.DataFrame:
    """Read all rows, or only `rows`, in that order and with gaps where one is -1."""
    readings = [
        Reading(c.name, c.type, c.spelling, partial(find_gaps, column=c), keeps_padding=True)
        for c in columns
    ]
    return to_frame(read_batches(columns[0].table, columns), readings, rows)
