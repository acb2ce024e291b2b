"""Lay out a directed graph in layers, so that edges run one way and around the boxes.

`along` is the direction of the edges, and `across` the other one.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Point = tuple[float, float]  # along, across
Edge = tuple[Hashable, Hashable]

_SWEEPS = 12
_LANE = 2  # the width of an edge where it passes a layer


@dataclass(frozen=True)
class Layout:
    corners: dict[Hashable, Point]
    routes: list[list[Point]]  # for each edge, where it enters and leaves the layers between
    size: Point


def in_order(nodes: Iterable[Hashable], edges: Iterable[Edge]) -> dict[Hashable, int]:
    """Number the nodes so that every edge leads forwards, but for one in each cycle."""
    sources = defaultdict(list)
    for start, end in edges:
        sources[end].append(start)
    order: dict[Hashable, int] = {}
    seen: set[Hashable] = set()

    def visit(node: Hashable) -> None:
        if node not in seen:
            seen.add(node)
            for source in sources[node]:
                visit(source)
            order[node] = len(order)

    for node in nodes:
        visit(node)
    return order


def arrange(
    breadths: Mapping[Any, float], edges: Sequence[Edge], depth: float, gaps: Point
) -> Layout:
    """Every box is `depth` long. Meant for a few hundred boxes at most."""
    rank = _ranks(breadths, edges)
    breadth, neighbours, passes = dict(breadths), defaultdict(list), []
    for number, (start, end) in enumerate(edges):
        between = range(rank[start], rank[end], 1 if rank[start] < rank[end] else -1)[1:]
        passes.append(lanes := [("lane", number, layer) for layer in between])
        for lane, layer in zip(lanes, between, strict=True):
            rank[lane], breadth[lane] = layer, _LANE
        for one, other in pairwise([start, *lanes, end] if start != end else []):
            neighbours[one].append(other)
            neighbours[other].append(one)
    layers = [[n for n in rank if rank[n] == layer] for layer in range(max(rank.values()) + 1)]
    centre: dict[Hashable, float] = {}
    for sweep in range(_SWEEPS):
        for nodes in layers[:: -1 if sweep % 2 else 1]:
            wanted = {}
            for node in nodes:
                placed = [centre[other] for other in neighbours[node] if other in centre]
                wanted[node] = sum(placed) / len(placed) if placed else centre.get(node, 0)
            nodes.sort(key=wanted.__getitem__)
            centre |= _spread(nodes, wanted, breadth, gaps[1])
    least, step = min(centre[node] - breadth[node] / 2 for node in rank), depth + gaps[0]
    corners = {n: (rank[n] * step, centre[n] - breadth[n] / 2 - least) for n in rank}
    routes = [
        [
            (corners[lane][0] + offset, corners[lane][1] + _LANE / 2)
            for lane in lanes
            for offset in ((0, depth) if rank[start] < rank[end] else (depth, 0))
        ]
        for lanes, (start, end) in zip(passes, edges, strict=True)
    ]
    size = len(layers) * step - gaps[0], max(corners[n][1] + breadth[n] for n in rank)
    return Layout({node: corners[node] for node in breadths}, routes, size)


def curve(points: Sequence[Point], *, is_downwards: bool = False) -> str:
    """Return an SVG path through the points, which leaves and meets each along the layers."""

    def spell(along: float, across: float) -> str:
        return f"{across:.0f} {along:.0f}" if is_downwards else f"{along:.0f} {across:.0f}"

    path = f"M{spell(*points[0])}"
    for start, end in pairwise(points):
        middle = (start[0] + end[0]) / 2
        path += f"C{spell(middle, start[1])} {spell(middle, end[1])} {spell(*end)}"
    return path


def _ranks(nodes: Iterable[Hashable], edges: Sequence[Edge]) -> dict[Hashable, int]:
    order = in_order(nodes, edges)
    before, after = defaultdict(list), defaultdict(list)
    for edge in edges:
        start, end = sorted(edge, key=order.__getitem__)
        if start != end:
            before[end].append(start)
            after[start].append(end)
    rank: dict[Hashable, int] = {}
    for node in order:
        rank[node] = max((rank[source] + 1 for source in before[node]), default=0)
    for node in reversed(order):
        if len(after[node]) > len(before[node]):  # moving on shortens more edges than it stretches
            rank[node] = min(rank[target] for target in after[node]) - 1
    return rank


def _spread(
    layer: list[Hashable],
    wanted: Mapping[Hashable, float],
    breadth: Mapping[Hashable, float],
    gap: float,
) -> dict[Hashable, float]:
    """Put each centre as near to where it is wanted as the order allows: isotonic regression."""
    offsets, end = [], 0.0
    runs: list[tuple[float, int]] = []  # of boxes that touch: the sum of their shifts, their count
    for node in layer:
        room = breadth[node] + (gap / 3 if breadth[node] == _LANE else gap)
        offsets.append(end + room / 2)
        end += room
        total, count = wanted[node] - offsets[-1], 1
        while runs and runs[-1][0] / runs[-1][1] > total / count:
            earlier = runs.pop()
            total, count = total + earlier[0], count + earlier[1]
        runs.append((total, count))
    shifts = [total / count for total, count in runs for _ in range(count)]
    return {node: at + shift for node, at, shift in zip(layer, offsets, shifts, strict=True)}
