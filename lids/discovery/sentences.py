"""A sentence model of the user's choice, whose cosines are mixed into the rankers' scores."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import LidsError
from ..profiler.encoders.arrays import Floats
from ..tables.words import split_words

_MOST_TOKENS = 96
_MOST_KEPT = 20_000  # vectors of texts, since a lake's tables come up in search after search


class SentenceModel:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model on the Hugging Face hub. Code in it is never run."""
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise LidsError(
                "A sentence model needs sentence-transformers. Install LiDS with its extra: "
                "pip install '.[sentences]'."
            ) from error
        self._known: dict[str, Floats] = {}
        folder = Path(name).expanduser()
        try:
            self._model = SentenceTransformer(str(folder) if folder.is_dir() else name)
        except (OSError, ValueError) as error:
            raise LidsError(f"Cannot load the sentence model {name!r}: {error}") from error
        self._model.max_seq_length = min(self._model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)

    def compare(self, texts: Sequence[str], others: Sequence[str]) -> Floats:
        """Return cosines from 0 to 1, with a row for each of `texts`."""
        if new := sorted({*texts, *others} - self._known.keys()):
            vectors = self._model.encode(new, normalize_embeddings=True, show_progress_bar=False)
            self._known.update(zip(new, vectors, strict=True))
        ours, theirs = (np.array([self._known[text] for text in side]) for side in (texts, others))
        if len(self._known) > _MOST_KEPT:
            self._known = {}
        return (ours @ theirs.T).clip(0, 1)


load_sentence_model = cache(SentenceModel)


def as_sentence(name: str, items: Sequence[str]) -> str:
    """Write a table with its columns, or a column with its cells.

    >>> as_sentence("homeTown", ["Oslo", "Lima"])
    'home town: Oslo, Lima'
    """
    return f"{spaced(name)}: {', '.join(items)}".strip(": ")


def spaced(name: str) -> str:
    return " ".join(split_words(name))
