"""Learn from a user's databases: as they are, from copies with typos, and from variants."""

import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from ...catalog.settings import Settings
from ...catalog.table import load_tables
from ...errors import LidsError
from ...graph import GraphFolder
from ...ingest.run import Options, ingest
from ...sind.arrays import Features, Floats
from ...sind.database import Database
from ...sind.discovery import THRESHOLD
from ...sind.evidence import Evidence
from ...sind.findings import Key
from ...sind.keys.decisions import keys_in_force, stated_keys
from ...sind.models import SHIPPED, Models
from ...sind.schema import Schema
from ...tables.location import PathLike
from ..cards import Card, Comparison, publish
from .examples import Examples, InclusionExamples
from .fitting import fit_inclusion_models
from .key_examples import KeyExamples
from .key_training import FOLDS, KeyModels, fit_key_models
from .samples import Sample, made_up_samples, shrink, varied_samples
from .truth import Truth
from .typo_injection import EVERYWHERE, IN_PLACES, write_copy

# As many as the shipped models learn from: in all, and from each real database.
MADE_UP_SAMPLES, VARIANTS = 600, 12
LEAST_KEYS = 10  # foreign ones; fewer would be lost among the made-up databases
_KEY_TASKS = {
    "foreign": "Foreign keys",
    "composite": "Foreign keys of several columns",
    "primary": "Primary keys",
}


def train_sind(
    databases: Sequence[PathLike], out: Path, *, seed: int = 0, jobs: int | None = None
) -> Path:
    """Write the models and their card into OUT/sind, and return that folder.

    Each dataset in `databases` counts as one database. Its exact inclusions are the truth, and so
    are the keys that its schema declares or a user has confirmed.
    """
    clean = [each for name in databases for each in _datasets(Database.open(name, jobs=jobs))]
    copies = [_inclusion_examples(*each, seed, jobs) for each in clean]
    shipped, folder = Models.load(SHIPPED), Path(out) / "sind"
    fitted = fit_inclusion_models([each for some in copies for each in some], seed)
    scores = _compare_inclusions(copies, shipped, seed) if fitted else {}
    kept = [] if fitted else ["Inclusions"]
    plans = len(EVERYWHERE | IN_PLACES)
    data = f"{len(clean)} of your databases, clean and in {plans} copies with typos."
    keyed = {
        str(at): each[:2] for at, each in enumerate(clean) if any(k.referenced for k in each[1])
    }
    if sum(bool(key.referenced) for _, keys in keyed.values() for key in keys) >= LEAST_KEYS:
        with tempfile.TemporaryDirectory() as scratch:
            samples = [KeyExamples(s, seed) for s in key_samples(keyed, Path(scratch), seed)]
            models = fit_key_models(samples, seed, vars(shipped))
        fitted |= models.fitted
        scores |= _compare_keys(models, samples, shipped)
        data += f" For keys, {VARIANTS} variants of each and {MADE_UP_SAMPLES} made-up databases."
    else:
        kept += _KEY_TASKS.values()
    if not fitted:
        raise LidsError("These databases hold too few inclusions and keys to learn from.")
    Models(**vars(shipped) | fitted).save(folder)
    limits = "Typos that the databases already had count as real values."
    if kept:
        limits += f" For lack of examples, these are the shipped models: {'; '.join(kept)}."
    method = f"As the shipped models; see their card. Seed {seed}."
    measure = f"F1 over the sampled candidates of held-out databases, in up to {FOLDS} folds."
    comparison = Comparison(measure, ("These models", "The shipped ones"), scores)
    publish(folder, Card("Inclusions and keys", data, method, comparison, limits))
    return folder


def key_samples(
    databases: Mapping[str, tuple[Schema, list[Key]]], folder: Path, seed: int
) -> Iterator[Sample]:
    """Yield what the key models learn from. `folder` holds its tables for as long as they do."""
    for name, (schema, keys) in databases.items():
        yield Sample(schema, keys, frozenset(), name)
        yield from islice(varied_samples(shrink(schema, keys), name, folder / name, seed), VARIANTS)
    yield from islice(made_up_samples(folder / "made-up", seed), MADE_UP_SAMPLES)


def _datasets(database: Database) -> Iterator[tuple[Schema, list[Key], str | None]]:
    """Yield each dataset with its stated keys, and the folder of the models that profiled it."""
    tables = sorted(database.schema.tables, key=lambda table: table.dataset)
    for _, own in groupby(tables, key=lambda table: table.dataset):
        schema = Schema.from_graph(database.view, list(own))
        keys = keys_in_force(schema, stated_keys(database.view, schema), [])
        yield schema, keys, Settings.from_graph(database.view).models


def _inclusion_examples(
    schema: Schema, keys: list[Key], encoders: str | None, seed: int, jobs: int | None
) -> list[InclusionExamples]:
    truth = Truth.from_clean(schema, keys)
    copies = [InclusionExamples.gather(Evidence(schema), truth, seed)]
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
            copies.append(InclusionExamples.gather(Evidence(copy), truth, seed, names))
    return copies


def _compare_inclusions(
    copies: list[list[InclusionExamples]], shipped: Models, seed: int
) -> dict[str, tuple[float, ...]]:
    """Score models that were fitted without some databases on those, beside the shipped ones."""
    folds = min(FOLDS, len(copies)) if len(copies) > 1 else 0
    scores = []
    for fold in range(folds):
        held = [each for some in copies[fold::folds] for each in some]
        rest = [each for at, some in enumerate(copies) if at % folds != fold for each in some]
        both = Models(**vars(shipped) | fit_inclusion_models(rest, seed)), shipped
        graph, verified = (
            Examples.joined(getattr(e, n) for e in held) for n in ("graph", "verified")
        )
        if graph.labels.any():
            by_graph = [_f1(models.score_from_graph, graph) for models in both]
            scores.append([by_graph, [_f1(models.verified.score, verified) for models in both]])
    tasks = "Inclusions, from the graph", "Inclusions, verified"
    return dict(zip(tasks, map(tuple, np.mean(scores, axis=0)), strict=True)) if scores else {}


def _compare_keys(
    models: KeyModels, samples: Sequence[KeyExamples], shipped: Models
) -> dict[str, tuple[float, ...]]:
    folds = [models.fold_of.get(each.sample.source) for each in samples]
    rows = {}
    for name, task in _KEY_TASKS.items():
        scores = []
        for fold, own in enumerate(models.held_out[name]):
            parts = zip(models.examples[name], folds, strict=True)
            held = Examples.joined(part for part, at in parts if at == fold)
            if held.labels.any():
                scores.append([_f1(model.score, held) for model in (own, getattr(shipped, name))])
        if scores:
            rows[task] = tuple(np.mean(scores, axis=0))
    return rows


def _f1(score: Callable[[Features], Floats], examples: Examples) -> float:
    found, weights = score(examples.features) >= THRESHOLD, examples.weights
    return float(
        2 * weights @ (found & examples.labels) / (weights @ found + weights @ examples.labels)
    )
