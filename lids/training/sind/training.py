"""Learn from a user's databases: as they are, and from copies with typos."""

import tempfile
import uuid
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from ...catalog.settings import Settings
from ...catalog.table import load_tables
from ...errors import LidsError
from ...graph import GraphFolder
from ...ingest.run import Options, ingest
from ...sind.database import Database
from ...sind.discovery import THRESHOLD
from ...sind.evidence import Evidence
from ...sind.keys.decisions import keys_in_force, stated_keys
from ...sind.models import SHIPPED, Models
from ...sind.schema import Schema
from ...tables.location import PathLike
from ..cards import Card, Comparison, publish
from .examples import Examples, Lessons, gather_lessons
from .fitting import examples_of, fit_models, is_enough
from .truth import Truth
from .typo_injection import EVERYWHERE, IN_PLACES, write_copy

_TASKS = {
    "graph": "Inclusions, from the graph",
    "verified": "Inclusions, verified",
    "foreign": "Foreign keys",
    "composite": "Foreign keys of several columns",
    "primary": "Primary keys",
}
_FOLDS = 3


def train_sind(
    databases: Sequence[PathLike], out: Path, *, seed: int = 0, jobs: int | None = None
) -> Path:
    """Write the models and their card into OUT/sind, and return that folder.

    Each dataset in `databases` counts as one database. Its exact inclusions are the truth, and so
    are the keys that its schema declares or a user has confirmed.
    """
    taught = [
        lessons
        for database in databases
        for lessons in _learn_from(Database.open(database, jobs=jobs), seed, jobs)
    ]
    lessons = [each for copies in taught for each in copies]
    kept = [task for name, task in _TASKS.items() if not is_enough(examples_of(lessons, name))]
    if len(kept) == len(_TASKS):
        raise LidsError("These databases hold too few inclusions and keys to learn from.")
    shipped, folder = Models.load(SHIPPED), Path(out) / "sind"
    fit_models(lessons, seed, shipped).save(folder)
    data = f"{len(taught)} of your databases, clean and in {len(taught[0]) - 1} copies with typos."
    limits = "Typos that the databases already had count as real values."
    if kept:
        limits += f" For lack of examples, these are the shipped models: {'; '.join(kept)}."
    method = f"As the shipped models; see their card. Seed {seed}."
    scores = _compare(taught, shipped, seed)
    publish(folder, Card("Inclusions and keys", data, method, scores, limits))
    return folder


def _learn_from(database: Database, seed: int, jobs: int | None) -> Iterator[list[Lessons]]:
    """Yield for each dataset the lessons of all its copies."""
    tables = sorted(database.schema.tables, key=lambda table: table.dataset)
    encoders = Settings.from_graph(database.view).models
    for _, own in groupby(tables, key=lambda table: table.dataset):
        schema = Schema.from_graph(database.view, list(own))
        keys = keys_in_force(schema, stated_keys(database.view, schema), [])
        truth = Truth.from_clean(schema, keys)
        copies = [gather_lessons(Evidence(schema), truth, seed)]
        for plan in (EVERYWHERE | IN_PLACES).values():
            graph = GraphFolder(f"training-{uuid.uuid4().hex}")
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch).resolve()
                names = write_copy(schema, plan, folder, seed)
                try:
                    ingest(graph, [folder], Options(jobs, progress=False), {}, models=encoders)
                    copy = Schema.from_graph(graph.view(), load_tables(graph.view()))
                finally:
                    if graph.exists():
                        graph.remove()
                copies.append(gather_lessons(Evidence(copy), truth, seed, names))
        yield copies


def _compare(taught: list[list[Lessons]], shipped: Models, seed: int) -> Comparison:
    """Score models that were fitted without some databases on those, beside the shipped ones."""
    folds = min(_FOLDS, len(taught)) if len(taught) > 1 else 0
    scores: dict[str, list[tuple[float, float]]] = {name: [] for name in _TASKS}
    for fold in range(folds):
        held = [each for copies in taught[fold::folds] for each in copies]
        rest = [each for at, copies in enumerate(taught) if at % folds != fold for each in copies]
        own = fit_models(rest, seed, shipped)
        for name, found in scores.items():
            if (examples := examples_of(held, name)).labels.any():
                found.append((_f1(own, name, examples), _f1(shipped, name, examples)))
    rows = {_TASKS[name]: tuple(np.mean(each, axis=0)) for name, each in scores.items() if each}
    method = f"F1 over the sampled candidates of held-out databases, in {folds} folds."
    return Comparison(method, ("These models", "The shipped ones"), rows)


def _f1(models: Models, name: str, examples: Examples) -> float:
    score = {
        "graph": models.score_from_graph,
        "verified": models.verified.score,
        "foreign": models.score_as_key,
        "composite": models.score_as_composite,
        "primary": models.score_as_primary,
    }[name]
    found, weights = score(examples.features) >= THRESHOLD, examples.weights
    return float(
        2 * weights @ (found & examples.labels) / (weights @ found + weights @ examples.labels)
    )
