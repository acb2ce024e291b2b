"""Train the text-type model and the spaCy pipeline that together find named entities."""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lids.profiler.encoders import Encoders
from lids.profiler.encoders.entities import LABELS_OF_KIND, EntityFinder
from lids.profiler.encoders.recogniser import Recogniser
from lids.profiler.encoders.word_vectors import WordVectors

from ..profiler.encoders.text_types import KINDS_FILE, TYPES_FILE, TextClassifier, first_cells
from ..tables.format import NATURAL_LANGUAGE, STRING, TEXT_TYPES
from .cards import Card, Comparison, publish
from .columns import TrainingColumn, split_columns
from .entity_pipeline import train_pipeline
from .open_data import OpenData
from .text_type_model import LabelledColumn, fit_text_types

_CELLS_PER_COLUMN = {True: 80, False: 20}  # by whether it holds names
_OPEN_COLUMNS_PER_LABEL, _CELLS_PER_RUN = 2_000, 6
_OPEN_COLUMN_STRIDE = 10  # real columns must outweigh invented ones in the linear model
_MOST_COLUMNS = 3_000

_METHOD = (
    "A logistic regression on the word vectors of a column's name and of 24 cells, and on their "
    "spelling, gives the odds of names, other language and codes. Where names are plausible, a "
    "spaCy recogniser (hashed embeddings, three convolutions) reads the cells, votes, and names "
    "kinds, among which a second regression helps to choose. The recogniser is trained on whole "
    "cells in random case, and saved without their strings."
)
_LIMITS = (
    "A cell is one name or none: names inside sentences are not found. Works, products and events "
    "have few examples, so their kind is often wrong. Abbreviations such as `CA` count as codes. "
    "Outside English, names are often taken for ordinary words."
)


def train_entities(
    columns: Sequence[TrainingColumn], folder: Path, words: WordVectors, data: OpenData, seed: int
) -> None:
    """Train both parts from nothing, on the labelled columns and cells of `data`."""
    labels = {
        (Path(path), name): label
        for path, name, label in (line.split("\t") for line in data.labels)
    }
    training, held_out = (
        [
            LabelledColumn.from_label(c.name, c.texts, label)
            for c in side
            if (label := labels.get((c.path, c.name), "")) in (*TEXT_TYPES, *LABELS_OF_KIND)
            and first_cells(c.texts)
        ]
        for side in split_columns(columns)
    )
    rng = random.Random(seed)
    invented = list(_open_columns(data.cells, rng))
    train_pipeline(_cells(invented + training), folder / "pipeline", None, seed)
    fit_text_types(training + invented[::_OPEN_COLUMN_STRIDE], folder, words, rng)
    card = Card(
        "Entities",
        f"{len(training):,} model-labelled text columns, and {len(invented):,} runs of cells from "
        "WordNet, GeoNames, ICD-10-CM and Faker.",
        f"{_METHOD} Seed {seed}.",
        _score(held_out, folder, words, "model-written labels"),
        _LIMITS,
    )
    publish(folder, card)


def adapt_entities(
    columns: Sequence[TrainingColumn], folder: Path, words: WordVectors, base: Encoders, seed: int
) -> None:
    """Teach the pipeline of `base` the names of a lake: a column's type labels all its cells."""
    training, held_out = (
        [
            LabelledColumn(
                column.name, column.texts, *base.classify_text(column.name, column.texts)
            )
            for column in [c for c in side if c.texts][:_MOST_COLUMNS]
        ]
        for side in split_columns(columns)
    )
    source = base.folders["entities"]
    train_pipeline(_cells(training), folder / "pipeline", source / "pipeline", seed)
    for file in (TYPES_FILE, KINDS_FILE):
        shutil.copyfile(source / file, folder / file)
    card = Card(
        "Entities",
        f"The shipped model, whose pipeline was trained further on the cells of {len(training):,} "
        "text columns, each labelled with the type that the shipped model gives its column.",
        f"{_METHOD} Seed {seed}.",
        _score(held_out, folder, words, "the shipped model's answers, which may be wrong"),
        _LIMITS,
    )
    publish(folder, card)


def _open_columns(lines: Sequence[str], rng: random.Random) -> Iterator[LabelledColumn]:
    """Yield runs of neighbouring cells as nameless columns, equally many of each label."""
    by_label = defaultdict(list)
    for kind, cell in (line.split("\t") for line in lines):
        by_label[{"none": NATURAL_LANGUAGE, "code": STRING}.get(kind, kind)].append(cell)
    for label, cells in by_label.items():
        for _ in range(_OPEN_COLUMNS_PER_LABEL):
            start = rng.randrange(len(cells))
            yield LabelledColumn.from_label("", cells[start : start + _CELLS_PER_RUN], label)


def _cells(columns: Sequence[LabelledColumn]) -> list[tuple[str, str | None]]:
    return [
        (cell, labelled.kind)
        for labelled in columns
        for cell in labelled.texts[: _CELLS_PER_COLUMN[bool(labelled.kind)]]
    ]


def _score(
    columns: Sequence[LabelledColumn], folder: Path, words: WordVectors, truth: str
) -> Comparison:
    finder = EntityFinder(Recogniser(folder / "pipeline").find_entities)
    classifier = TextClassifier(folder, words, finder)
    outcomes: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for labelled in columns:
        if not (cells := first_cells(labelled.texts)):
            continue
        is_named = labelled.kind is not None
        capitals = np.array([cell.istitle() for cell in cells])
        found = np.array([kind is not None for kind in finder.find_kinds(cells)])
        column_type, kind = classifier.classify(labelled.name, cells)
        outcomes["Column holds names or not"].append(
            ((kind is not None) == is_named, (capitals.mean() > 0.5) == is_named)
        )
        outcomes["Cell is a name or not, by the recogniser alone, mean over columns"].append(
            ((found == is_named).mean(), (capitals == is_named).mean())
        )
        outcomes["Column's type, of three"].append(
            (column_type == labelled.type, _type_by_rule(cells) == labelled.type)
        )
        if is_named:
            outcomes["Kind of a column of names"].append(
                (kind == labelled.kind, labelled.kind == "place")
            )
    return Comparison(
        f"Accuracy on columns with a held-out header, against {truth}. The ablation calls a cell a "
        "code if it has a digit or under three characters, else a name if it is in title case; it "
        "takes every name for a place.",
        ("Model", "Rules"),
        {f"{task} ({len(rows)})": tuple(np.mean(rows, axis=0)) for task, rows in outcomes.items()},
    )


def _type_by_rule(cells: Sequence[str]) -> str:
    names, language, codes = TEXT_TYPES
    votes = [
        codes if len(c) < 3 or any(map(str.isdigit, c)) else names if c.istitle() else language
        for c in cells
    ]
    return max(TEXT_TYPES, key=votes.count)
