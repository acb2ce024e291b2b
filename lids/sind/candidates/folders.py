"""How far apart tables lie. A workbook or a SQL database counts as a folder of its tables."""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

import numpy as np

from ...tables.sources import is_database_url
from ..arrays import Indices, number_groups
from ..schema import Column, Table


class Folders:
    """Columns go by their place in `columns`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        paths = {table: _folder(table) for table in {column.table for column in columns}}
        self._paths = sorted(set(paths.values()))
        places = {path: place for place, path in enumerate(self._paths)}
        self._folder_of = np.array([places[paths[column.table]] for column in columns])
        self._depths = np.array(list(map(len, self._paths)))
        numbers: dict[str, int] = {}
        self._steps = np.full((len(places), self._depths.max()), -1)
        for steps, path in zip(self._steps, self._paths, strict=True):
            steps[: len(path)] = [numbers.setdefault(part, len(numbers)) for part in path]
        self.dataset_of = number_groups([column.table.dataset for column in columns])

    def steps(self, start: Indices, end: Indices) -> tuple[Indices, Indices]:
        """Return how many folders up, and then down, lead from one column's table to another's."""
        these, those = self._folder_of[start], self._folder_of[end]
        is_shared = (self._steps[these] == self._steps[those]) & (self._steps[these] >= 0)
        shared = is_shared.cumprod(axis=1).sum(axis=1)
        return self._depths[these] - shared, self._depths[those] - shared

    def distance(self, start: Indices, end: Indices) -> Indices:
        return np.add(*self.steps(start, end))

    def to_nearest(self, start: Indices, end: Indices, groups: Indices) -> Indices:
        """Return the distance from each of `start` to the nearest column in its end's group."""
        below: dict[tuple[int, tuple[str, ...]], int] = {}  # the steps down from a folder
        for group, folder in set(zip(groups.tolist(), self._folder_of.tolist(), strict=True)):
            path = self._paths[folder]
            for down in range(len(path) + 1):
                above = group, path[: len(path) - down]
                below[above] = min(below.get(above, down), down)

        @cache
        def nearest(folder: int, group: int) -> int:
            path = self._paths[folder]
            turns = ((up, (group, path[: len(path) - up])) for up in range(len(path) + 1))
            return min(up + below[turn] for up, turn in turns if turn in below)

        return np.fromiter(map(nearest, self._folder_of[start].tolist(), groups[end].tolist()), int)


def _folder(table: Table) -> tuple[str, ...]:
    path = PurePath(table.path)
    holds_tables = table.member and not is_database_url(table.path)  # there each has its own URL
    return (path if holds_tables else path.parent).parts
