"""Labelled examples, and those of inclusions that one copy of a database gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...sind.arrays import Features, Floats, Indices, Mask, concatenate, take
from ...sind.evidence import Evidence
from .truth import Truth

_MOST_TRUE, _MOST_FALSE = 200, 350  # of one copy, since each must be verified
_SMALL_DATABASE = 20  # inclusions; one with fewer counts for less than the others


@dataclass(frozen=True)
class Examples:
    features: Features
    labels: Mask
    weights: Floats

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        parts = [part for part in parts if len(part.labels)]
        if not parts:
            return cls({}, np.zeros(0, bool), np.zeros(0))
        weights = np.concatenate([part.weights for part in parts])
        labels = np.concatenate([part.labels for part in parts])
        return cls(concatenate([p.features for p in parts]), labels, weights / weights.mean())


@dataclass(frozen=True)
class InclusionExamples:
    graph: Examples
    verified: Examples  # the same candidates, with what their values show

    @classmethod
    def gather(
        cls, evidence: Evidence, truth: Truth, seed: int, names: Mapping[str, str] | None = None
    ) -> Self:
        """`names` gives by path the names that `truth` knows the tables by, if they differ."""
        columns, candidates = evidence.schema.columns, evidence.candidates
        named = [((names or {}).get(c.table.path, c.table.name), c.name) for c in columns]
        pairs = [(named[a], named[b]) for a, b in candidates.pairs()]
        labels = np.array([pair in truth.inclusions for pair in pairs], bool)
        is_telling = np.array([pair not in truth.coincidences for pair in pairs], bool)
        rows, weights = _draw(labels, is_telling, np.random.default_rng(seed))
        graph = Examples(take(candidates.features, rows), labels[rows], weights)
        return cls(graph, Examples(evidence.verify(rows), labels[rows], weights))


def _draw(labels: Mask, usable: Mask, draw: np.random.Generator) -> tuple[Indices, Floats]:
    """Draw rows, weighted so that a large database counts little more than a small one."""
    rows, weights = [], []
    for label, most in ((True, _MOST_TRUE), (False, _MOST_FALSE)):
        pool = np.flatnonzero(usable & (labels == label))
        rows.append(draw.permutation(pool)[:most])
        weights.append(np.full(len(rows[-1]), max(len(pool) / most, 1)))
    return np.concatenate(rows), np.concatenate(weights) / (labels.sum() + _SMALL_DATABASE)
