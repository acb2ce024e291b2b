"""Label what the graph and the values say of one copy of a database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...sind.arrays import Features, Floats, Indices, Mask, concatenate, take
from ...sind.evidence import Evidence
from ...sind.findings import Key
from ...sind.keys.foreign import composite_options
from .truth import Truth

_MOST_TRUE, _MOST_FALSE = 200, 350


@dataclass(frozen=True)
class Examples:
    features: Features
    labels: Mask
    weights: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part.labels)]
        if not parts:
            return cls({}, np.zeros(0, bool), np.zeros(0))
        weights = np.concatenate([part.weights for part in parts])
        labels = np.concatenate([part.labels for part in parts])
        return cls(concatenate([p.features for p in parts]), labels, weights / weights.mean())


Lessons = dict[str, Examples]  # graph, verified, foreign, composite and primary


def gather_lessons(
    evidence: Evidence, truth: Truth, seed: int, table_names: Mapping[str, str] | None = None
) -> Lessons:
    """`table_names` gives by path the names that `truth` knows the tables by, if they differ."""
    schema, candidates = evidence.schema, evidence.candidates
    names = [((table_names or {}).get(c.table.path, c.table.name), c.name) for c in schema.columns]
    numbers = {name: number for number, name in enumerate(names)}
    pairs = [(names[a], names[b]) for a, b in candidates.pairs()]
    draw = np.random.default_rng(seed)
    lessons = {}

    is_included = np.array([pair in truth.inclusions for pair in pairs], bool)
    is_telling = np.array([pair not in truth.coincidences for pair in pairs], bool)
    rows, weights = _sample(is_included, is_telling, draw)
    lessons["graph"] = Examples(take(candidates.features, rows), is_included[rows], weights)
    lessons["verified"] = Examples(evidence.verify(rows), is_included[rows], weights)

    if truth.foreign and pairs:
        is_key = np.array([frozenset([pair]) in truth.foreign for pair in pairs])
        parts = {pair for key in truth.foreign if len(key) > 1 for pair in key}
        is_whole = np.array([pair not in parts for pair in pairs])
        rows, weights = _sample(is_key, candidates.could_be_key() & is_whole, draw)
        lessons["foreign"] = Examples(take(candidates.features, rows), is_key[rows], weights)
        primary = [
            Key(tuple(numbers[name] for name in key))
            for key in truth.primary
            if numbers.keys() >= set(key)
        ]
        wide = composite_options(schema, candidates, primary, evidence.contents)
        spelled = (frozenset((names[a], names[b]) for a, b in key.pairs) for key in wide.keys)
        is_key = np.array([key in truth.foreign for key in spelled], bool)
        rows, weights = _sample(is_key, np.ones(len(is_key), bool), draw)
        lessons["composite"] = Examples(take(wide.features, rows), is_key[rows], weights)

    options = evidence.primary
    wanted = {key[0][0]: set(key) for key in truth.primary}
    spelt = [{names[number] for number in key.columns} for key in options.keys]
    # A table that declares no key may have one all the same.
    is_known = np.array([min(key)[0] in wanted for key in spelt], bool)
    is_key = np.array([key == wanted.get(min(key)[0]) for key in spelt], bool)
    rows, weights = _sample(is_key, is_known, draw, most_false=3 * _MOST_FALSE)
    lessons["primary"] = Examples(take(options.features, rows), is_key[rows], weights)
    return lessons


def _sample(
    labels: Mask, usable: Mask, draw: np.random.Generator, most_false: int = _MOST_FALSE
) -> tuple[Indices, Floats]:
    """Draw rows, weighted so that a large database counts little more than a small one."""
    rows, weights = [], []
    for label, most in ((True, _MOST_TRUE), (False, most_false)):
        pool = np.flatnonzero(usable & (labels == label))
        rows.append(draw.permutation(pool)[:most])
        weights.append(np.full(len(rows[-1]), max(len(pool) / most, 1)))
    return np.concatenate(rows), np.concatenate(weights) / (labels.sum() + 20)
