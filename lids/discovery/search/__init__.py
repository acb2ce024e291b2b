"""Find tables, pipelines and datasets by a question or a few words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..lake import Lake
from ..ranker import load_ranker
from ..sentences import as_sentence, load_sentence_model, spaced
from . import documents
from .collection import Collection, Term
from .fields import Document
from .pipelines import Pipelines
from .question import parse_question

# A sentence model reads the best hits again, and has this share in their scores.
_REREAD, _SENTENCE_SHARE = 50, 0.3


@dataclass(frozen=True)
class Hit:
    """Its reasons are worked out when they are asked for, since few hits are ever shown."""

    iri: str
    name: str
    dataset: str | None
    path: str
    folder: str  # from what was ingested down
    score: float
    _found: tuple[Collection, int, list[Term]]

    @cached_property
    def _reasons(self) -> dict[str, str]:
        collection, number, terms = self._found
        return collection.explain(number, terms)

    @property
    def matches(self) -> list[str]:
        """Where the words stand."""
        return list(dict.fromkeys(self._reasons.values()))

    @property
    def why(self) -> list[str]:
        """The same, with the word that was taken for each."""
        return list(self._reasons)


class Search:
    """Each call returns the best `k` hits, or all. `sentences` names a sentence model.

    Without `cells` no hash of a cell is read, so no result confirms a guess at one. `pipelines`
    may be those of an earlier snapshot, and then only what has changed is read.
    """

    def __init__(
        self, lake: Lake, *, cells: bool = True, pipelines: Pipelines | None = None
    ) -> None:
        self._kept_pipelines = pipelines or Pipelines()
        self._lake, self._has_cells = lake, cells
        self._model = lake.settings.encoders().words

    def tables(self, text: str, k: int | None = None, sentences: str | None = None) -> list[Hit]:
        return self._rank(self._tables, text, k, sentences)

    def pipelines(self, text: str, k: int | None = None, sentences: str | None = None) -> list[Hit]:
        return self._rank(self._pipelines, text, k, sentences)

    def datasets(self, text: str, k: int | None = None, sentences: str | None = None) -> list[Hit]:
        return self._rank(self._datasets, text, k, sentences)

    @cached_property
    def _tables(self) -> Collection:
        from .cells import Cells

        cells = Cells(self._lake.index) if self._has_cells else None
        return Collection(list(documents.table_documents(self._lake)), self._model, cells)

    @cached_property
    def _pipelines(self) -> Collection:
        return self._kept_pipelines.collection(self._lake)

    @cached_property
    def _datasets(self) -> Collection:
        return Collection(list(documents.dataset_documents(self._lake)), self._model)

    def _rank(
        self, collection: Collection, text: str, k: int | None, sentences: str | None
    ) -> list[Hit]:
        question = parse_question(text)
        if not collection.documents:
            return []
        terms = collection.look_up(question)
        signals = collection.signals(terms)
        scores = load_ranker("search", self._lake.settings.models).weighted_mean(signals)
        found = np.flatnonzero(signals["found"])
        found = found[np.argsort(-scores[found].round(6), kind="stable")]
        if sentences and len(best := found[:_REREAD]):
            texts = [_as_sentence(collection.documents[number]) for number in best]
            scores *= 1 - _SENTENCE_SHARE
            scores[best] += (
                _SENTENCE_SHARE * load_sentence_model(sentences).compare([text], texts)[0]
            )
            found = found[np.argsort(-scores[found].round(6), kind="stable")]
        return [
            Hit(*_identify(collection.documents[n]), float(scores[n]), (collection, n, terms))
            for n in found[:k].tolist()
        ]


def _identify(found: Document) -> tuple[str, str, str | None, str, str]:
    return found.iri, found.name, found.dataset, found.path, found.folder


def _as_sentence(found: Document) -> str:
    return as_sentence(found.name, [spaced(label.text) for label in found.parts])
