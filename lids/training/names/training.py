"""Learn to match the kinds of names that a user's own tables hold."""

from pathlib import Path

import numpy as np

from ...catalog.rows import read_batches, to_frame
from ...catalog.table import load_columns, load_tables
from ...errors import LidsError
from ...graph import View
from ...ingest.migrations import open_graph
from ...profiler.encoders import load_encoders
from ...sind.joins.fuzzy import MODEL_FILE, load_matcher
from ..cards import Card, Comparison, publish
from .examples import ROWS_READ, SHORTEST_LIST, as_names, is_copy, make_joins
from .fitting import fit_matcher, measure_matcher

JOINS_OF_A_LIST = 12
_HELD_OUT_EVERY = 4


def split_lists(lists: list[list[str]]) -> tuple[list[list[str]], list[list[str]]]:
    """Return the lists to fit on, and those that are left out."""
    return [n for at, n in enumerate(lists) if at % _HELD_OUT_EVERY], lists[::_HELD_OUT_EVERY]


def train_names(graph: str, out: Path, *, seed: int = 0) -> Path:
    """Write the model and its card into OUT/names, and return that folder."""
    fitted, held = split_lists(_read_lists(open_graph(graph).view()))
    if not fitted:
        raise LidsError(f"The graph has fewer than two columns of {SHORTEST_LIST} distinct names.")
    vectors, folder = load_encoders().words, Path(out) / "names"
    joins = make_joins(fitted, JOINS_OF_A_LIST * len(fitted), vectors, seed)
    model = fit_matcher(joins, vectors, seed)
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder / MODEL_FILE)
    joins_held = list(make_joins(held, JOINS_OF_A_LIST * len(held), vectors, seed))
    own, shipped = (measure_matcher(each, joins_held, vectors) for each in (model, load_matcher()))
    scores = Comparison(
        "On joins that were made from the columns that were left out.",
        ("This model", "The shipped one"),
        {"Precision": (own[0], shipped[0]), "Recall": (own[1], shipped[1])},
    )
    data = f"{len(fitted)} of your columns of names; {len(held)} more were left out."
    method = f"As the shipped model; see its card. Seed {seed}."
    limits = "Two forms of one name within a column count as two things."
    publish(folder, Card("Matching names", data, method, scores, limits))
    return folder


def _read_lists(view: View) -> list[list[str]]:
    lists: list[list[str]] = []
    for table in load_tables(view):
        texts = [
            c for c in load_columns(view, [table]) if c.is_text and c.distinct >= SHORTEST_LIST
        ]
        if texts:
            rows = np.arange(min(table.rows, ROWS_READ))
            for _, cells in to_frame(read_batches(table, texts), texts, rows).items():
                if (names := as_names(cells)) and not is_copy(names, lists):
                    lists.append(names)
    return lists
