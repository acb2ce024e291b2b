"""Cut a table into pieces, and describe each as any table outside a graph is."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...catalog.resolve import open_table
from ...catalog.settings import Settings
from ...catalog.table import Column, Table
from ...errors import LidsWarning
from .rewriting import Rewriter
from .sources import Source

UNION_PIECES = 11  # so that each has ten to be found
_UNION_WIDTH = 8


@dataclass(frozen=True)
class Piece:
    """Its columns have the source's names, by which pieces of one source are known to match."""

    table: Table
    columns: list[Column]
    cells: pd.DataFrame


@dataclass(frozen=True)
class Family:
    source: Source
    samples: list[Piece]  # small, middling and large, with all columns; they may share rows
    parts: list[list[Piece]]  # those of one list can be united, and share no row


def cut(source: Source, rewriter: Rewriter, settings: Settings) -> Family:
    draw, cells = rewriter.draw, source.cells

    def piece(rows: pd.DataFrame, rewritten: float) -> Piece:
        written = {
            name: rewriter.rewrite(own) if draw.random() < rewritten else own
            for name, own in rows.reset_index(drop=True).items()
        }
        with warnings.catch_warnings(action="ignore", category=LidsWarning):
            opened = open_table(frame := pd.DataFrame(written), None, settings, for_search=True)
        return Piece(opened.table, opened.columns, frame)

    # Rows that are sorted by a text share few of its values with the other rows.
    texts = [str(name) for name, own in cells.items() if pd.api.types.is_string_dtype(own)]
    shuffled = cells.sample(frac=1, random_state=draw.randrange(1 << 31))
    by_text = shuffled.sort_values(draw.sample(texts, len(texts)), kind="stable")
    ordered, middle = draw.choice([shuffled, by_text]), len(cells) // 4
    large = ordered.iloc[draw.choice([0, middle]) :].copy()
    for name in draw.sample(list(large), len(large.columns) // 4):  # as in a sparse catalogue
        large[name] = large[name].where(np.array([draw.random() < 0.1 for _ in large.index]))
    samples = [
        piece(ordered.iloc[:middle].sample(draw.randint(4, min(30, middle)), random_state=0), 0.2),
        piece(ordered.iloc[middle // 2 : middle * 3 // 2], 0.3),
        piece(large, 0.4),
    ]
    # A wide table gives two kinds of table on one subject, which cannot be united.
    names = draw.sample(list(cells), len(cells.columns))
    halves = [names[::2], names[1::2]] if len(names) > 1.5 * _UNION_WIDTH else [names]
    step, ordered, parts = len(cells) // UNION_PIECES, draw.choice([shuffled, by_text, by_text]), []
    for half in (each[:_UNION_WIDTH] for each in halves if set(each) & set(texts)):
        starts = range(0, UNION_PIECES * step, step)
        slices = (ordered.iloc[at : at + min(step, draw.choice([4, 8, 12, 30]))] for at in starts)
        widths = range((len(half) + 1) // 2, len(half))
        parts.append([piece(s[draw.sample(half, draw.choice(widths))], 0.25) for s in slices])
    return Family(source, samples, parts)


def renamed(columns: Sequence[Column], names: Sequence[str], settings: Settings) -> list[Column]:
    embed = settings.encoders().embed_label
    return [
        replace(column, name=name, label_embedding=embed(name).astype("<f2").tobytes())
        for column, name in zip(columns, names, strict=True)
    ]
