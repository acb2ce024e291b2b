"""What holds in a clean database: the inclusions that the models learn."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from ...profiler.hashing import hash_numbers
from ...sind.arrays import find
from ...sind.candidates.features import DENSE
from ...sind.candidates.shortlist import FEW_VALUES, LEAST_COVERAGE
from ...sind.contents import Contents
from ...sind.findings import Key
from ...sind.schema import Column, Schema

Name = tuple[str, str]  # of a table and a column, which a copy with typos shares
Pair = tuple[Name, Name]

_QUICK_LOOK = 16  # values, which refute most pairs


def name_of(column: Column) -> Name:
    return column.table.name, column.name


@dataclass(frozen=True)
class Truth:
    inclusions: frozenset[Pair]
    coincidences: frozenset[Pair]  # these hold too, and teach nothing either way

    @classmethod
    def from_clean(cls, schema: Schema, keys: list[Key]) -> Self:
        names = [name_of(column) for column in schema.columns]
        stated = {(names[a], names[b]) for key in keys for a, b in key.pairs}
        columns = [column for column in schema.columns if column.is_comparable]
        contents = Contents()
        contents.load(tallies=columns)
        hashes = {column: contents.tally(column).hashes for column in columns}
        inclusions, coincidences = set[Pair](), set[Pair]()
        for (dependent, own), (referenced, other) in permutations(hashes.items(), 2):
            if all(find(other, some).min(initial=0) >= 0 for some in (own[:_QUICK_LOOK], own)):
                pair = name_of(dependent), name_of(referenced)
                by_chance = pair not in stated and _is_by_chance(dependent, other)
                (coincidences if by_chance else inclusions).add(pair)
        return cls(frozenset(inclusions), frozenset(coincidences))


def _is_by_chance(dependent: Column, referenced: np.ndarray) -> bool:
    """The dependent has few values, or is a small part of a nearly unbroken run of integers."""
    if dependent.distinct < FEW_VALUES:
        return True
    if dependent.type != "int" or dependent.distinct >= LEAST_COVERAGE * len(referenced):
        return False
    if DENSE * (dependent.maximum - dependent.minimum + 1) > len(referenced):
        return False
    integers = hash_numbers(np.arange(dependent.minimum, dependent.maximum + 1))
    return bool((find(referenced, integers) >= 0).mean() >= DENSE)
