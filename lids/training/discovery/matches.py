"""Make pairs of tables whose matching columns are known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...discovery.matching import Side
from ...discovery.matching.cells import CellSummary
from ...profiler.encoders.vocabulary import lookup_words
from .pieces import Family
from .rewriting import Rewriter

CASES_OF_A_TABLE = 4
_SHARE_WITHOUT_HEADER, _SHARE_OF_ONE_LAYOUT = 0.3, 0.1


class Case(NamedTuple):
    source: Side
    target: Side
    truth: NDArray[np.bool_]
    has_headers: bool


class _Column(NamedTuple):
    family: int
    name: str
    cells: CellSummary


def make_cases(families: Sequence[Family], rewriter: Rewriter) -> Iterator[Case]:
    """Two samples of a table lose some columns, and the target gains those of other tables."""
    draw = rewriter.draw
    samples = [
        [[_Column(n, c.name, CellSummary.of(c)) for c in piece.columns] for piece in each.samples]
        for n, each in enumerate(families)
    ]
    everything = [column for own in samples for column in own[-1]]
    words = {column.name: set(lookup_words(column.name)) for column in everything}
    for number, own in enumerate(samples):
        # Another table's `age` would be right too, but its `age group` is a hard wrong answer.
        names = [words[column.name] for column in own[-1]]
        others = [c for c in everything if c.family != number and words[c.name] not in names]
        alike = [c for c in others if any(words[c.name] & each for each in names)]
        for _ in range(CASES_OF_A_TABLE):
            ours, theirs = (own[at] for at in draw.choice([(0, 1), (0, 2), (1, 2), (2, 1), (1, 0)]))
            source = draw.sample(ours, draw.randint(2, len(ours)))
            target = draw.sample(theirs, draw.randint(len(theirs) * 2 // 3, len(theirs)))
            count = draw.choice([0, 4, 12, 30])
            target += [
                c for some in (alike, others) for c in draw.sample(some, min(count, len(some)))
            ]
            draw.shuffle(target)
            has_headers = draw.random() > _SHARE_WITHOUT_HEADER
            headers = _name(source, target, families[number].source.name, has_headers, rewriter)
            if not has_headers and draw.random() < _SHARE_OF_ONE_LAYOUT:
                source, target, headers = ours, theirs, [rewriter.placeholders(len(ours))] * 2
            truth = np.array([[one[:2] == other[:2] for other in target] for one in source])
            sides = zip(headers, (source, target), strict=True)
            one, other = (Side(header, [column.cells for column in side]) for header, side in sides)
            if truth.any():
                yield Case(one, other, truth, has_headers)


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
