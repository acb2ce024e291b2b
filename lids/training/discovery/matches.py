"""Make pairs of tables whose matching columns are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...catalog.table import Column
from ...discovery.links.postings import distinct
from ...discovery.matching import Side
from ...discovery.matching.cells import CellSummary
from ...profiler.encoders.vocabulary import lookup_words
from .pieces import Family
from .rewriting import Rewriter

CASES_OF_A_TABLE = 3
_SHARE_WITHOUT_HEADER, _SHARE_OF_ONE_LAYOUT, _SHARE_OF_STANDARDS = 0.3, 0.1, 0.3


class Case(NamedTuple):
    source: Side
    target: Side
    truth: NDArray[np.bool_]
    has_headers: bool


class _Column(NamedTuple):
    name: str
    words: frozenset[str]  # columns of the same words match
    cells: CellSummary


def make_cases(families: Sequence[Family], rewriter: Rewriter) -> Iterator[Case]:
    """Two samples of a table lose some columns, and the target gains those of other tables."""
    draw = rewriter.draw
    samples = [
        [[_summarise(column) for column in piece.columns] for piece in family.samples]
        for family in families
    ]
    everything = [column for own in samples for column in own[-1]]
    nothing = {"examples": (), "stored_sketch": None, "word_sketch": None, "embedding": None}
    text = next(c for family in families for c in family.samples[0].columns if c.type != "boolean")
    blank = CellSummary.of(replace(text, **nothing))  # type: ignore[arg-type]
    namesakes = defaultdict(list)
    for column in everything:
        namesakes[column.words].append(column)
    for family, own in zip(families, samples, strict=True):
        # Another table's `age` would be right too, but its `age group` is a hard wrong answer.
        names = {column.words for column in own[-1]}
        others = [column for column in everything if column.words not in names]
        said = frozenset[str]().union(*names)
        alike = [column for column in others if column.words & said]
        for _ in range(CASES_OF_A_TABLE):
            ours, theirs = (own[at] for at in draw.choice([(0, 1), (0, 2), (1, 2), (2, 1), (1, 0)]))
            source = draw.sample(ours, draw.randint(2, len(ours)))
            target = draw.sample(theirs, draw.randint(len(theirs) * 2 // 3, len(theirs)))
            has_headers = draw.random() > _SHARE_WITHOUT_HEADER
            if has_headers:  # the `country` of another table shows how publishers really differ
                target = [
                    c._replace(cells=draw.choice([c, *namesakes[c.words][:3]]).cells)
                    for c in target
                ]
            is_standard = has_headers and draw.random() < _SHARE_OF_STANDARDS
            count = 50 if is_standard else draw.choice([0, 4, 12, 25])
            for some in (alike, others):
                target += draw.sample(some, min(count, len(some)))
            target = _as_standard(target, blank, rewriter) if is_standard else target
            draw.shuffle(target)
            headers = _name(source, target, family.source.name, has_headers, rewriter)
            if not has_headers and draw.random() < _SHARE_OF_ONE_LAYOUT:
                source, target, headers = ours, theirs, [rewriter.placeholders(len(ours))] * 2
            truth = np.array([[one.name == other.name for other in target] for one in source])
            sides = zip(headers, (source, target), strict=True)
            one, other = (Side(header, [column.cells for column in side]) for header, side in sides)
            if truth.any():
                yield Case(one, other, truth, has_headers)


def _summarise(column: Column) -> _Column:
    return _Column(column.name, frozenset(lookup_words(column.name)), CellSummary.of(column))


def _as_standard(columns: list[_Column], blank: CellSummary, rewriter: Rewriter) -> list[_Column]:
    """A standard lists each allowed value once, also those that nobody uses, and no numbers."""
    lists = [column.cells for column in columns if column.cells.family == "text"]

    def listed(cells: CellSummary) -> CellSummary:
        if cells.family != "text":
            return cells if cells.family == "boolean" else blank
        parts = [cells, *rewriter.draw.choices(lists, k=rewriter.draw.randrange(3))]
        return replace(
            cells,
            texts=[text for part in parts for text in part.texts],
            values=distinct(np.concatenate([part.values for part in parts])),
            words=distinct(np.concatenate([part.words for part in parts])),
            trigrams=np.concatenate([part.trigrams for part in parts]),
            embedding=np.mean([part.embedding for part in parts], axis=0),
            uniqueness=1.0,
        )

    return [column._replace(cells=listed(column.cells)) for column in columns]


def _name(
    source: list[_Column],
    target: list[_Column],
    subject: str,
    has_headers: bool,
    rewriter: Rewriter,
) -> list[list[str]]:
    draw = rewriter.draw
    headers = [
        rewriter.rename([column.name for column in side], subject, draw.choice([0.2, 0.5, 0.9]))
        for side in (source, target)
    ]
    for side in () if has_headers else draw.choice([(0,), (0, 1), (0, 1)]):
        headers[side] = rewriter.placeholders(len(headers[side]))
    return headers
