"""Label the options for keys in one sample, for each of the four models in turn."""

from collections.abc import Iterable

import numpy as np

from ...sind.arrays import Features, Floats, Mask
from ...sind.evidence import Evidence
from ...sind.keys.composite import composite_options
from ...sind.keys.copies import find_copies
from ...sind.keys.selection import KeySearch
from .directions import COMPOSITE, FOREIGN, PAIR, PRIMARY
from .examples import Examples
from .samples import Sample

_USUAL_KEYS = 10  # a sample with more counts by the square root of its number
_UNVERIFIED = 0.1  # the share of samples that teach what `verify=False` sees
# Most options are plainly false. Some of those stand for the rest, which saves time and memory.
_MOST_FALSE, _PLAINLY_FALSE = 40, 0.005


class KeyExamples:
    """Each model learns from the scores of those before it, so the steps go in order."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self.sample, self._draw = sample, np.random.default_rng(seed)
        self._evidence = evidence = Evidence(sample.schema)
        options = evidence.foreign
        foreign = [key for key in sample.keys if key.referenced]
        self._weight = (max(len(foreign), _USUAL_KEYS) / _USUAL_KEYS) ** -0.5
        # A copy of a key refers to the parent as well, and so may a part of one.
        keys = find_copies(evidence, foreign, np.ones(len(options)), verified=True)
        unknown = {pair for key in keys for pair in (*key.copies, *key.pairs)}
        true = {key.pairs[0] for key in keys if len(key.columns) == 1}
        pairs = list(zip(options.dependent.tolist(), options.referenced.tolist(), strict=True))
        self._labels = np.array([pair in true for pair in pairs], bool)
        self._is_known = self._labels | np.array([pair not in unknown for pair in pairs], bool)
        self.pair_features = options.features
        evidence.contents.clear()

    def pair(self) -> Examples:
        each = self.pair_features
        is_plain = (
            each["name_affinity"] + each["surprise"] + each["real_coverage"] < 0.5
            if each
            else False
        )
        return self._examples(each, PAIR, self._labels, self._is_known, is_plain)

    def search(self, first_scores: Floats) -> None:
        """Read the rows for all that follows, and let go of them."""
        evidence, keys = self._evidence, self.sample.keys
        self._search = search = KeySearch(evidence, first_scores, verified=True)
        evidence.contents.load(rows=search.needed_rows())
        self.primary_features = search.primary.features
        search.row_features = search.checks.features(
            None if self._draw.random() < _UNVERIFIED else evidence.contents
        )
        primary = [key for key in keys if not key.referenced]
        self._wide = composite_options(
            evidence.schema, evidence.candidates, primary, evidence.contents
        )
        evidence.contents.clear()

    def primary(self) -> Examples:
        columns, options = self.sample.schema.columns, self._search.primary
        true = [key for key in self.sample.keys if not key.referenced]
        # A table that declares no key may have one all the same.
        known = self.sample.keyless | {columns[key.columns[0]].table.iri for key in true}
        identities = {key.identity for key in true}
        labels = np.array([key.identity in identities for key in options.keys], bool)
        is_known = np.array(
            [columns[key.columns[0]].table.iri in known for key in options.keys], bool
        )
        return self._examples(options.features, PRIMARY, labels, is_known)

    def foreign(self, primary_scores: Floats) -> Examples:
        search = self._search
        features = search.foreign_features(search.primary.normalised(primary_scores))
        is_plain = search.first_scores < _PLAINLY_FALSE
        return self._examples(features, FOREIGN, self._labels, self._is_known, is_plain)

    def composite(self) -> Examples:
        features = self._wide.in_context(self._evidence.foreign, self._search.first_scores)
        identities = {key.identity for key in self.sample.keys}
        labels = np.array([key.identity in identities for key in self._wide.keys], bool)
        return self._examples(features, COMPOSITE, labels, np.ones(len(labels), bool))

    def _examples(
        self,
        features: Features,
        names: Iterable[str],
        labels: Mask,
        is_known: Mask,
        is_plain: Mask | bool = False,
    ) -> Examples:
        if not features:
            return Examples.joined([])
        is_spare = is_plain & ~labels
        kept = np.where(is_spare, min(_MOST_FALSE / max(is_spare.sum(), 1), 1), 1)
        rows = is_known & (self._draw.random(len(labels)) < kept)
        chosen = {name: features[name][rows] for name in names}
        return Examples(chosen, labels[rows], self._weight / kept[rows])
