"""Fit the four models for keys, each on scores that those before it gave to unseen samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...sind.trees import Trees
from .directions import COMPOSITE, FOREIGN, PAIR, PRIMARY
from .examples import Examples
from .fitting import fit_boosting, from_boosting, is_enough
from .key_examples import KeyExamples
from .samples import MADE_UP

FOLDS = 3
_SHAPES: dict[str, dict[str, Any]] = {
    "pair": {"max_iter": 200, "max_depth": 5, "monotonic_cst": PAIR},
    "primary": {"max_iter": 150, "max_depth": 4, "monotonic_cst": PRIMARY},
    "foreign": {"max_iter": 150, "max_depth": 4, "monotonic_cst": FOREIGN},
    "composite": {"max_iter": 80, "max_depth": 3, "monotonic_cst": COMPOSITE},
}


@dataclass
class KeyModels:
    """Each dictionary goes by a model's name."""

    fold_of: dict[str, int]  # by source
    fitted: dict[str, Trees] = field(default_factory=dict)
    held_out: dict[str, list[Trees]] = field(default_factory=dict)  # each fitted without one fold
    examples: dict[str, list[Examples]] = field(default_factory=dict)  # of each sample

    def without(self, source: str) -> dict[str, Trees]:
        return {name: each[self.fold_of[source]] for name, each in self.held_out.items()}


def fit_key_models(
    samples: Sequence[KeyExamples], seed: int, fallback: dict[str, Trees]
) -> KeyModels:
    """A model with too few examples to learn from is taken from `fallback`."""
    sources = sorted({each.sample.source for each in samples} - {MADE_UP})
    models = KeyModels({source: at % FOLDS for at, source in enumerate(sources)})
    folds = [models.fold_of.get(each.sample.source, at % FOLDS) for at, each in enumerate(samples)]

    def fit(name: str, examples: list[Examples]) -> list[Trees]:
        """Return for each sample the model that has not seen it."""

        def without(fold: int | None) -> Trees:
            taught = Examples.joined(
                e for e, own in zip(examples, folds, strict=True) if own != fold
            )
            if not is_enough(taught):
                return fallback[name]
            return from_boosting(*fit_boosting(taught, seed, **_SHAPES[name]))

        models.examples[name], models.fitted[name] = examples, without(None)
        models.held_out[name] = [without(fold) for fold in range(FOLDS)]
        return [models.held_out[name][fold] for fold in folds]

    for each, pair in zip(samples, fit("pair", [each.pair() for each in samples]), strict=True):
        each.search(pair.score(each.pair_features))
    unseen = zip(samples, fit("primary", [each.primary() for each in samples]), strict=True)
    fit("foreign", [each.foreign(primary.score(each.primary_features)) for each, primary in unseen])
    fit("composite", [each.composite() for each in samples])
    return models
