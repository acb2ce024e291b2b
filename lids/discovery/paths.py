"""Find the shortest chains of joins between two tables."""

import math
from functools import cache

from .joins import Join, find_joins
from .lake import Lake, Query

LEAST_JOIN = 0.4
_BRANCHES, _FRONTIER = 20, 50

# Each hop starts at a table, or at None for a source that is not in the graph.
Hop = tuple[int | None, Join]


def find_paths(lake: Lake, source: Query, target: int, hops: int) -> list[list[Hop]]:
    """Return the paths with the fewest hops, the one with the best product of scores first."""

    @cache
    def joins_of(table: int | None) -> list[Join]:
        query = source if table is None else lake.stored(table)
        ranked = find_joins(lake, query, len(lake.index.tables) if table == target else _BRANCHES)
        return [joins[0] for joins in ranked if joins[0].score >= LEAST_JOIN]

    # Asked from the target's side, the last hop is found even where it is not among the best.
    last: dict[int | None, Join] = {
        join.table: Join(target, join.score, join.other_column, join.column, join.evidence)
        for join in joins_of(target)
    }
    for join in joins_of(source.number):
        if join.table == target:
            last[source.number] = join
    frontier: dict[int | None, list[Hop]] = {source.number: []}
    seen = {source.number}
    for length in range(1, hops + 1):
        if paths := [[*path, (end, last[end])] for end, path in frontier.items() if end in last]:
            return sorted(paths, key=score_path, reverse=True)
        longer = [
            [*path, (end, join)]
            for end, path in frontier.items()
            if length < hops
            for join in joins_of(end)
            if join.table not in seen
        ]
        frontier = {}
        for path in sorted(longer, key=score_path, reverse=True):
            end = path[-1][1].table
            if len(frontier) < _FRONTIER or end in last:
                frontier.setdefault(end, path)
        seen.update(frontier)
    return []


def score_path(path: list[Hop]) -> float:
    return math.prod(join.score for _, join in path)
