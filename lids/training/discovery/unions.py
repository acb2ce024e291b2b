"""Make a lake in which the tables that can be united are known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...catalog.settings import Settings
from ...catalog.table import Column
from ...discovery.links.records import Described, describe
from .pieces import Family, renamed
from .rewriting import Rewriter

_SHARE_WITHOUT_HEADER = 0.15
_SHARE_OF_OTHER_CONTENT = 0.7
_GROUP_SIZES = (2, 2, 3, 4, 6, 11, 11)


class UnionLake(NamedTuple):
    tables: list[Described]
    frames: list[pd.DataFrame]
    groups: NDArray[np.int64]  # tables of one group can be united
    splits: NDArray[np.str_]


def make_lake(
    families: Sequence[Family], rewriter: Rewriter, settings: Settings, *, is_uneven: bool = False
) -> UnionLake:
    """In an uneven lake a table may have one partner or ten, as it has in a real one."""
    draw, tables, frames, groups, splits = rewriter.draw, list[Described](), [], [], []
    lists = [(family.source, pieces) for family in families for pieces in family.parts]
    embeddings = defaultdict(list)
    for column in (c for _, pieces in lists for c in pieces[0].columns):
        embeddings[column.type].append(column.embedding)

    def from_elsewhere(column: Column) -> Column:
        """Pieces of one file share its ranges and formats, which two publishers' tables do not."""
        if draw.random() > _SHARE_OF_OTHER_CONTENT or not embeddings[column.type]:
            return column
        return replace(column, embedding=draw.choice(embeddings[column.type]))

    for group, (source, pieces) in enumerate(lists):
        for piece in pieces[: draw.choice(_GROUP_SIZES) if is_uneven else None]:
            names = [column.name for column in piece.columns]
            names = rewriter.rename(names, source.name, draw.choice([0.2, 0.5, 0.9]))
            if draw.random() < _SHARE_WITHOUT_HEADER:
                names = rewriter.placeholders(len(names))
            table = replace(piece.table, iri=f"{len(tables):08d}")
            columns = renamed(list(map(from_elsewhere, piece.columns)), names, settings)
            tables.append(describe(table, columns))
            frames.append(piece.cells.set_axis(names, axis=1))
            groups.append(group)
            splits.append(source.split)
    return UnionLake(tables, frames, np.array(groups), np.array(splits))
