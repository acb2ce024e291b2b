"""Draw each table as a box of its key columns, and each foreign key as an arrow to its parent."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from .keys import Key, Side
from .layout import Point, arrange, curve
from .reading import Row

_HEAD, _ROW, _LOOP, _ACROSS = 28, 20, 40, 18
_LETTER, _MOST_LETTERS = 8.3, 24
_ALONG = 70, 170  # between layers; more arrows need more room to fan out
_MOST_DRAWN = 120
_MOST_EQUAL_ARROWS = 20  # of more, those that a longer route implies are faint


def draw_keys(keys: Sequence[Key], primary: Sequence[Key], dataset: str) -> Row | None:
    """An arrow has the number of its key in `keys`."""
    foreign = [(n, k, k.own, k.parent) for n, k in enumerate(keys) if k.parent and k.is_in_force]
    degrees = Counter(side.table.iri for _, _, *sides in foreign for side in sides)
    drawn = {iri for iri, _ in degrees.most_common(_MOST_DRAWN)}
    if not (foreign := [f for f in foreign if {f[2].table.iri, f[3].table.iri} <= drawn]):
        return None
    boxes = _boxes([side for _, _, *sides in foreign for side in sides], primary, dataset)
    letters = max(len(text) for box in boxes.values() for text in (box.name, *box.rows))
    width = 20 + round(_LETTER * max(min(letters, _MOST_LETTERS), 10))
    edges = [(own.table.iri, parent.table.iri) for *_, own, parent in foreign]
    gaps = min(_ALONG[0] + 2 * len(edges), _ALONG[1]), _ACROSS
    layout = arrange({iri: box.height for iri, box in boxes.items()}, edges, width, gaps)
    for iri, box in boxes.items():
        box.x, box.y = layout.corners[iri]
    implied = _implied(edges) if len(edges) > _MOST_EQUAL_ARROWS else set()
    arrows = [
        Row(
            number=number,
            key=key,
            path=_path(boxes, own, parent, route, width),
            is_implied=edge in implied,
        )
        for (number, key, own, parent), edge, route in zip(
            foreign, edges, layout.routes, strict=True
        )
    ]
    return Row(
        boxes=list(boxes.values()),
        arrows=sorted(arrows, key=lambda arrow: not arrow.is_implied),
        size=(layout.size[0] + _LOOP * any(a == b for a, b in edges), layout.size[1]),
        box=Row(width=width, head=_HEAD, row=_ROW, letters=_MOST_LETTERS),
        left_out=len(degrees) - len(boxes),
        has_implied=bool(implied),
    )


def _boxes(sides: Sequence[Side], primary: Sequence[Key], dataset: str) -> dict[str, Row]:
    keys = {key.own.table.iri: key for key in primary if key.is_in_force}
    boxes: dict[str, Row] = {}
    for side in sides:
        table, key = side.table, keys.get(side.table.iri)
        is_elsewhere = table.dataset != dataset
        rows = [f"in {table.dataset_name}"] * is_elsewhere + list(key.own.columns if key else ())
        new = Row(table=table, name=table.stem, key=key, rows=rows, is_elsewhere=is_elsewhere)
        box = boxes.setdefault(table.iri, new)
        box.rows += [column for column in side.columns if column not in box.rows]
        box.height = _HEAD + _ROW * len(box.rows) + 4
    return boxes


def _path(boxes: dict[str, Row], own: Side, to: Side, route: list[Point], width: int) -> str:
    child, parent = boxes[own.table.iri], boxes[to.table.iri]
    start, end = (
        box.y + _HEAD + _ROW * (box.rows.index(side.columns[0]) + 0.5)
        for box, side in ((child, own), (parent, to))
    )
    right = child.x + width
    if child is parent:
        return f"M{right} {start:.0f}c{_LOOP} 0 {_LOOP} {end - start:.0f} 0 {end - start:.0f}"
    if child.x < parent.x:
        return curve([(right, start), *route, (parent.x, end)])
    return curve([(child.x, start), *route, (parent.x + width, end)])


def _implied(edges: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """Return the edges without which each table still reaches all that it did."""
    parents = defaultdict[str, set[str]](set)
    for child, parent in edges:
        parents[child].add(parent)
    implied = set()
    for child, parent in sorted({edge for edge in edges if edge[0] != edge[1]}):
        reached = parents[child] - {parent, child}
        waiting = list(reached)
        while waiting and parent not in reached:
            further = parents[waiting.pop()] - reached - {child}
            reached |= further
            waiting += further
        if parent in reached:
            parents[child].remove(parent)
            implied.add((child, parent))
    return implied
