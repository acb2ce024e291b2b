"""Match names that two lists write differently, and leave those without a convincing match."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from zipfile import BadZipFile

import numpy as np

from ...errors import LidsError
from ...models import find_model
from ...profiler.encoders.word_vectors import WordVectors
from ...tables.location import PathLike
from ..arrays import Features, Floats, Indices
from ..trees import Trees
from .name_features import Candidates
from .name_words import LONGEST_NAME

MODEL_FILE = "matcher.npz"
MIN_SCORE = 0.5  # a match is joined if it is likelier than all others and none together
_CERTAIN = 1 - 1e-9  # keeps odds finite


def load_matcher(models: PathLike | None = None) -> Trees:
    path = find_model("names", models) / MODEL_FILE
    try:
        return Trees.load(path)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise LidsError(f"Cannot load the model {path}: {error}") from None


def match_names(
    left: Sequence[str], right: Sequence[str], model: Trees, vectors: WordVectors
) -> tuple[Indices, Floats]:
    """Return each left name's likeliest place in `right`, or -1, and the probability of that.

    Neither list repeats a name, and their order makes no difference.
    """
    places, scores = np.full(len(left), -1), np.zeros(len(left))
    if not left or not right:
        return places, scores
    left_order, right_order = (_sorted_places(names) for names in (left, right))
    ordered_left, ordered_right = [left[at] for at in left_order], [right[at] for at in right_order]
    candidates = Candidates(ordered_left, ordered_right, vectors)
    if candidates.features:
        rows = candidates.left_rows
        probabilities = _choice_probabilities(candidates.features, rows, model)
        order = np.lexsort((-probabilities, rows))
        best = order[np.diff(rows[order], prepend=-1) > 0]
        places[left_order[rows[best]]] = right_order[candidates.right_rows[best]]
        scores[left_order[rows[best]]] = probabilities[best]
    # Equal names need no model. The closest kind of equality comes last, and so has the last word.
    words = dict(zip(ordered_left + ordered_right, candidates.left + candidates.right, strict=True))

    def plain_form(name: str) -> Hashable:
        return len(name) <= LONGEST_NAME and words[name]

    for form in (plain_form, str.casefold, str):
        _match_equal(left, right, form, places, scores)
    return np.where(scores > 0, places, -1), scores


def _choice_probabilities(features: Features, rows: Indices, model: Trees) -> Floats:
    """Let the candidates of each row compete with each other, and with there being no match."""
    alone = model.score(features).clip(max=_CERTAIN)
    odds = np.where(features["contradiction"] > 0, 0, alone / (1 - alone))
    return odds / (1 + np.bincount(rows, odds))[rows]


def _sorted_places(names: Sequence[str]) -> Indices:
    """Ties in a search go by place, so places must depend on the names alone."""
    return np.array(sorted(range(len(names)), key=names.__getitem__))


def _match_equal(
    left: Sequence[str],
    right: Sequence[str],
    form: Callable[[str], Hashable],
    places: Indices,
    scores: Floats,
) -> None:
    holders = defaultdict(list)
    for place, name in enumerate(right):
        holders[form(name)].append(place)
    for row, name in enumerate(left):
        if (key := form(name)) and (equal := holders.get(key)):
            places[row], scores[row] = equal[0], 1 / len(equal)
