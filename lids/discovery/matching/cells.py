"""Compare the cells of two tables' columns, by their sketches, vectors and examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ...catalog.table import Column
from ...profiler.encoders.arrays import Floats
from ...profiler.encoders.word_vectors import WordVectors
from ...profiler.meaning import EMBEDDING_SIZE, cell_words, hash_words
from ...tables.words import strip_accents
from ..links.names import are_placeholders, name_words
from ..links.postings import Tokens, distinct, flatten
from ..links.records import IN_CELLS, word_tokens
from ..vectors import Bags, cosines, load_topics

_QUANTILES = np.linspace(0.1, 0.9, 9)
_YEAR_SECONDS, _EPOCH_YEAR = 365.2425 * 86_400, 1970
_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,15}(?:\.\d+)?", re.ASCII)
_SHAPES = [
    (re.compile(r"[^\W\dA-Z_]+"), "a"),
    (re.compile("[A-Z]+"), "A"),
    (re.compile(r"\d"), "0"),
]
_SHAPED_CELLS = 32


@dataclass(frozen=True)
class CellSummary:
    """What a column's cells are compared by. Numbers and dates also count as they are written."""

    type: str
    family: str  # number, text, date or boolean
    entity_kind: str
    texts: list[str]
    values: Tokens
    words: Tokens
    trigrams: Tokens
    shapes: Tokens
    embedding: Floats
    magnitudes: NDArray[np.float64]  # quantiles on a logarithmic scale, or NaN
    length: float
    uniqueness: float

    @classmethod
    def of(cls, column: Column) -> Self:
        texts = _as_texts(column)
        joined = "\n".join(texts)
        shape = "\n".join(texts[:_SHAPED_CELLS])
        for pattern, sign in _SHAPES:
            shape = pattern.sub(sign, shape)
        words = [hash_words(cell_words(joined)), np.frombuffer(column.word_sketch or b"", "<u4")]
        return cls(
            column.type,
            "number" if column.is_number else "text" if column.is_text else column.type,
            column.entity_kind or "",
            texts,
            column.sketch.hashes if column.stored_sketch else np.zeros(0, np.uint32),
            distinct(word_tokens(np.concatenate(words), IN_CELLS)),
            _trigrams(re.sub(r"[\W_]+", " ", strip_accents(joined).lower())),
            _trigrams(shape.replace(" ", "_").replace("\n", " ")),
            np.frombuffer(column.embedding or bytes(2 * EMBEDDING_SIZE), "<f2").astype(np.float32),
            _magnitudes(column, texts),
            float(np.log1p(len(joined) / max(len(texts), 1))),
            column.uniqueness,
        )


def _as_texts(column: Column) -> list[str]:
    if column.type == "boolean":
        return [*(column.format.truth_words or ("0", "1")), "no", "yes"]
    examples = list(dict.fromkeys(column.examples))
    if not examples or isinstance(examples[0], str):
        return examples
    if column.type == "date":
        return np.datetime_as_string(np.array(examples, np.int64).astype("M8[s]"), "D").tolist()
    return [f"{number:.15g}" for number in examples]


def _magnitudes(column: Column, texts: list[str]) -> NDArray[np.float64]:
    """A date has the size of its year, and `12 kg` that of 12."""
    numbers: Any = column.examples
    if numbers and isinstance(numbers[0], str):
        found = filter(None, map(_DIGITS.search, texts))
        numbers = [float(each[0].replace(",", "")) for each in found]
        numbers *= 2 * len(numbers) > len(texts)
    elif column.type == "date":
        numbers = np.array(numbers) / _YEAR_SECONDS + _EPOCH_YEAR
    return np.quantile(np.arcsinh(numbers if len(numbers) else [np.nan]), _QUANTILES)


def _trigrams(text: str) -> Tokens:
    codes = np.frombuffer(f" {text} ".encode(errors="replace"), np.uint8).astype(np.uint32)
    return (codes[:-2] << 16 | codes[1:-1] << 8 | codes[2:])[codes[1:-1] != ord(" ")]


def compare_cells(
    source: Sequence[CellSummary],
    target: Sequence[CellSummary],
    names: tuple[Sequence[str], Sequence[str]],
    model: WordVectors,
) -> dict[str, NDArray[Any]]:
    """Return signals from 0 to 1, with a row for each source column."""

    def both(field: str) -> list[NDArray[Any]]:
        return [np.array([getattr(each, field) for each in side]) for side in (source, target)]

    def are_equal(field: str) -> NDArray[np.bool_]:
        ours, theirs = both(field)
        return (ours[:, None] == theirs) & (theirs != "")

    signals: dict[str, NDArray[Any]] = {}
    for field in ("values", "words", "trigrams", "shapes"):
        ours, theirs = ([getattr(each, field) for each in side] for side in (source, target))
        asked, bags = (*flatten(ours), len(ours)), Bags(*flatten(theirs), len(theirs))
        signals[f"{field}_cosine"] = bags.cosines(*asked)
        if field in ("values", "words"):
            signals[f"{field}_held"] = bags.containments(*asked)
            holding = Bags(*asked).containments(*flatten(theirs), len(theirs)).T
            signals[f"{field}_holding"] = holding
    # A few shared names already say much, and a few shared small numbers do not.
    are_texts = np.logical_and.outer(*(family == "text" for family in both("family")))
    for field in ("values", "words"):
        signals[f"{field}_of_texts"] = np.sqrt(signals[f"{field}_cosine"]) * are_texts
    sizes, other_sizes = both("magnitudes")
    apart = np.nan_to_num(cdist(sizes, other_sizes, "cityblock") / len(_QUANTILES), nan=np.inf)
    spreads = np.nan_to_num(np.add.outer(np.ptp(sizes, axis=1), np.ptp(other_sizes, axis=1)))
    signals |= {
        "magnitude": np.exp(-apart / 2),
        "distribution": np.exp(-4 * apart / (spreads + 1e-3)),
        "content": cosines(*both("embedding")) * are_equal("type"),
        "length": np.exp(-abs(np.subtract.outer(*both("length")))),
        "uniqueness": 1 - abs(np.subtract.outer(*both("uniqueness"))),
        "same_type": are_equal("type"),
        "same_family": are_equal("family"),
        "same_entity_kind": are_equal("entity_kind"),
        **_compare_meanings(source, target, names, model),
    }
    filled = np.logical_and.outer(*(length > 0 for length in both("length")))
    signals |= {"filled": filled, "texts": are_texts, "numbers": np.isfinite(apart)}
    return {name: signal * filled for name, signal in signals.items()}


def _compare_meanings(
    source: Sequence[CellSummary],
    target: Sequence[CellSummary],
    names: tuple[Sequence[str], Sequence[str]],
    model: WordVectors,
) -> dict[str, NDArray[Any]]:
    """One table may say in a name what the other says in cells."""
    topics, labels, all_words = [], [], []
    for side, own in zip((source, target), names, strict=True):
        tokens, rows = flatten(
            [each.words if each.family == "text" else each.words[:0] for each in side]
        )
        topics.append(load_topics(model).embed(tokens, rows, len(side), np.ones(len(rows), "f")))
        is_named = ~np.array(are_placeholders(own))
        labels.append(model.embed_all(own) * is_named[:, None])
        sets = [
            distinct(
                np.append(
                    each.words, word_tokens(hash_words(name_words(name) * int(named)), IN_CELLS)
                )
            )
            for each, name, named in zip(side, own, is_named, strict=True)
        ]
        all_words.append((*flatten(sets), len(side)))
    return {
        "topic": cosines(*topics),
        "name_and_topic": np.maximum(cosines(labels[0], topics[1]), cosines(topics[0], labels[1])),
        "all_words_held": Bags(*all_words[1]).containments(*all_words[0]),
    }
