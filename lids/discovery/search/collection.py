"""Measure how well each of some documents answers a question, and say where its words stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from ...profiler.encoders.arrays import unit
from ...profiler.encoders.vocabulary import lookup_words
from ...profiler.encoders.word_vectors import WordVectors
from ...profiler.meaning import hash_word
from ..links.postings import Positions
from . import bm25
from .fields import Document, Field, Scores
from .lexicon import Lexicon, Strengths
from .question import REQUEST_WORDS, Question

if TYPE_CHECKING:
    from .cells import Cells

_FIELDS = ("title", "parts", "context", "description")
_REQUEST_WEIGHT = 0.2
_SIBLINGS, _NEEDED = (
    20,
    0.05,
)  # the best documents that others are tried with; a share of a question
_NO_COLUMNS = np.zeros(0, np.int64)


@dataclass
class Term:
    typed: str
    word: str  # after correcting a typo
    spellings: Strengths
    relatives: Strengths  # with the spellings
    columns: Positions  # whose cells hold the word
    whole: Positions = field(default_factory=_NO_COLUMNS.copy)  # or a value that it is part of


class Collection:
    """With `cells`, the documents must be the index's tables, in their order."""

    def __init__(
        self, documents: Sequence[Document], model: WordVectors, cells: "Cells | None" = None
    ) -> None:
        self.documents, self._cells = documents, cells
        labels = {name: [getattr(each, name) for each in documents] for name in _FIELDS}
        texts = (label.text for own in labels.values() for some in own for label in some)
        self._lexicon = Lexicon(texts, model)
        self._fields = {name: Field(own, self._lexicon) for name, own in labels.items()}
        groups, self._group_of = np.unique([each.group for each in documents], return_inverse=True)
        counts = self._fields["title"].counts + self._fields["parts"].counts
        places = self._group_of, np.arange(len(documents))
        members = sparse.csr_array((np.ones(len(documents)), places), (len(groups), len(documents)))
        lengths = counts.sum(axis=1)
        halves = bm25.half_points(np.concatenate([lengths, members @ lengths]))
        self._own_half, self._group_half = np.split(halves, [len(documents)])
        weights = bm25.rarity(np.diff(counts.indptr), len(documents)).astype(np.float32)
        self._vectors = unit(counts.sqrt() @ (weights[:, None] * self._lexicon.vectors))

    def look_up(self, question: Question) -> list[Term]:
        values = self._cells.with_values(question.values) if self._cells else {}
        terms = {}
        for typed in question.terms:
            whole = [found for text, found in values.items() if typed in lookup_words(text)]
            terms[typed] = self._term(typed, typed)
            terms[typed].whole = np.concatenate([_NO_COLUMNS, *whole])
        for one, other in question.pairs:  # `life span` finds `lifespan`
            for term in (terms[one], terms[other]):
                term.spellings |= (joined := self._lexicon.spellings(one + other))
                term.relatives |= joined
        return [each for term in terms.values() for each in self._corrected(term)]

    def _term(self, typed: str, word: str) -> Term:
        spellings = self._lexicon.spellings(word)
        columns = self._cells.with_word(word) if self._cells else _NO_COLUMNS
        return Term(typed, word, spellings, self._lexicon.relatives(word) | spellings, columns)

    def _corrected(self, term: Term) -> list[Term]:
        """A term that stands nowhere may have a typo, or lack a space."""
        if term.spellings or len(term.columns) or len(term.whole):
            return [term]
        for word in self._lexicon.corrections(term.word):
            if self._lexicon.spellings(word) or (self._cells and len(self._cells.with_word(word))):
                return [self._term(term.typed, word)]
        parts = [self._term(term.typed, part) for part in self._lexicon.parts(term.word)]
        return parts if parts and all(part.spellings for part in parts) else [term]

    def signals(self, terms: list[Term]) -> dict[str, Scores]:
        """Each signal runs from 0 to 1. `found` is above 0 wherever there is a reason to give."""
        asked: Strengths = {}
        for term in terms:
            asked |= {} if term.word in REQUEST_WORDS and len(terms) > 1 else term.spellings
        covered = {name: self._fields[name].covered(asked) for name in ("title", "parts")}
        by_term = [self._term_signals(term, covered) for term in terms]
        holders = np.array([each.pop("holds").sum() for each in by_term])
        weights = bm25.rarity(np.maximum(holders, 1), len(self.documents) + 1)
        weights *= [_REQUEST_WEIGHT if term.word in REQUEST_WORDS else 1 for term in terms]
        weights /= weights.sum()
        signals = {name: weights @ [each[name] for each in by_term] for name in by_term[0]}
        vector = unit(weights.astype(np.float32) @ self._lexicon.embed(term.word for term in terms))
        signals["subject"] = (self._vectors @ vector).clip(0, 1)
        signals["title_asked"] = self._fields["title"].of_documents(covered["title"] ** 2)
        held = np.array([each["anywhere"] for each in by_term])
        signals["with_sibling"] = self._with_sibling(held, weights)
        return signals

    def _with_sibling(self, held: Scores, weights: Scores) -> Scores:
        """Return how much of the question each document answers with one other of its group."""
        alone = weights @ held
        together = alone.copy()
        for sibling in np.argsort(-alone, kind="stable")[:_SIBLINGS]:
            kin = np.flatnonzero((self._group_of == self._group_of[sibling]) & (alone > 0))
            both = weights @ np.maximum(held[:, kin], held[:, [sibling]])
            # One that adds nothing to its sibling is not needed.
            together[kin] = np.maximum(together[kin], both * (both > alone[sibling] + _NEEDED))
        return together

    def _term_signals(self, term: Term, covered: dict[str, Scores]) -> dict[str, Scores]:
        fields, signals = self._fields, {}
        counts = {name: each.count(term.spellings) for name, each in fields.items()}
        spelt = {name: each.best(term.spellings) for name, each in fields.items()}
        meant = {name: each.best(term.relatives) ** 2 for name, each in fields.items()}
        for name, each in fields.items():
            signals[f"{name}_bm25"] = bm25.saturate(counts[name], each.half)
            signals[f"{name}_meaning"] = meant[name]
        # The tables that rankers learn from have no descriptions, so one counts as their context.
        described = signals.pop("description_bm25")
        signals["context_bm25"] = np.maximum(signals["context_bm25"], described)
        described *= signals.pop("description_meaning")
        signals["context_meaning"] = np.maximum(meant["context"], described)
        for name, shares in covered.items():  # `price` fits `house price` more than `price index`
            by_text = fields[name].in_texts(term.spellings) * shares**2
            signals[f"{name}_whole"] = fields[name].of_documents(by_text)
        signals["cells_bm25"] = self._in_cells(term.columns)
        signals["cells_whole"] = self._in_cells(term.whole)
        in_cells = np.maximum(signals["cells_bm25"], signals["cells_whole"])
        in_names = np.maximum(spelt["title"], spelt["parts"])
        signals["in_names"] = in_names
        signals["anywhere"] = np.max(
            [meant["title"], meant["parts"], signals["context_meaning"], in_cells], axis=0
        )
        own = counts["title"] + counts["parts"] + in_cells
        signals["own_bm25"] = np.maximum(
            bm25.saturate(own, self._own_half), signals["context_bm25"]
        )
        in_group = bm25.saturate(np.bincount(self._group_of, own), self._group_half)
        signals["group_bm25"] = np.maximum(in_group[self._group_of], signals["own_bm25"])
        in_titles = np.bincount(self._group_of, counts["title"])
        signals["group_titles"] = bm25.saturate(in_titles, self._group_half)[self._group_of]
        signals["share_of_group"] = (
            own / np.maximum(np.bincount(self._group_of, own), 1)[self._group_of]
        )
        signals["found"] = np.maximum(signals["anywhere"], meant["description"])
        signals["holds"] = np.maximum(np.max([*spelt.values()], axis=0) > 0, in_cells)
        return signals

    def _in_cells(self, columns: Positions) -> Scores:
        best = np.zeros(len(self.documents))
        if self._cells:
            strengths = bm25.saturate(np.ones(len(columns)), self._cells.half[columns])
            np.maximum.at(best, self._cells.table_of[columns], strengths)
        return best

    def explain(self, number: int, terms: list[Term]) -> dict[str, str]:
        """Return each reason why a document was found, with its place. The strongest is first."""
        reasons = sorted(self._reasons(number, terms), key=lambda reason: -reason[0])
        return {text: place for _, text, place in reasons}

    def _reasons(self, number: int, terms: list[Term]) -> Iterator[tuple[float, str, str]]:
        labels = [label for name in _FIELDS for label in getattr(self.documents[number], name)]
        held = {word for label in labels for word in self._lexicon.numbers[label.text]}
        # A synonym is no reason where the word itself stands.
        sought = [t.relatives if held.isdisjoint(t.spellings) else t.spellings for t in terms]
        for label in labels:
            words, strength, notes = self._lexicon.numbers[label.text], 0.0, []
            is_long = label.kind == "description"
            for term, strengths in zip(terms, sought, strict=True):
                if not strengths.keys().isdisjoint(words):
                    own, best = max((strengths.get(word, 0), word) for word in words)
                    strength += own**2 * (_REQUEST_WEIGHT if term.word in REQUEST_WORDS else 1)
                    notes += _note(self._lexicon.words[best], term, is_always_shown=is_long)
            if strength:
                shown = label.kind if is_long else f"{label.kind} {label.text}"
                yield strength, shown + f" ({', '.join(notes)})" * bool(notes), label.place
        if cells := self._cells:
            for term in terms:
                columns = np.concatenate([term.columns, term.whole])
                for column in np.unique(columns[cells.table_of[columns] == number]).tolist():
                    place = f"cells of {cells.names[column]}"
                    (note,) = _note(term.word, term, is_always_shown=True)
                    yield 1 / (1 + cells.half[column]), f"{place} ({note})", place


def _note(word: str, term: Term, *, is_always_shown: bool) -> list[str]:
    if hash_word(word) != hash_word(term.typed):
        return [f"“{word}” for “{term.typed}”"]
    return [f"“{word}”"] * is_always_shown
