"""Find the columns that give the target away, as `lids check` does."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..catalog.table import Column
from ..quality.leaks import find_leaks
from ..tables.roles import Role
from .described import Described
from .sample import Sample, Target

_MOST_ROWS = 20_000
_MOST_COLUMNS = 100  # of a wider table, those that say most of the target are examined


def find_leaking(described: Described, target: Target, sample: Sample) -> dict[Column, str]:
    """Return each such column with the reason."""
    rows = np.flatnonzero(target.known)
    if len(rows) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
    some = replace(described, frame=described.frame.iloc[rows].reset_index(drop=True))
    strongest = np.argsort(-sample.explained, kind="stable")[:_MOST_COLUMNS]
    columns = [sample.columns[at] for at in strongest] + some.table.columns_with_role(Role.TEXT)
    cells = {at: some.cells(column) for at, column in enumerate(columns)}
    labels = pd.Series(target.values[rows], dtype="category" if target.classifies else float)
    leaks = find_leaks(pd.DataFrame(cells | {-1: labels}), -1)
    return {columns[leak.column]: leak.reason for leak in leaks}  # type: ignore[call-overload]
