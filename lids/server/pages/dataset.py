"""The page of a dataset or a database: its tables, its notebooks and a diagram of its keys."""

import re
from collections import Counter

from ...ontology.terms import KGLIDS
from .keys import Key, read_keys
from .layout import arrange, curve
from .reading import Given, Page, Reader, Row, item_of

_HEAD, _ROW, _SPACINGS, _LOOP = 28, 20, (60, 18), 40
_LETTER, _MOST_LETTERS = 8, 24
_MOST_DRAWN = 120
_EXTENSION = re.compile(r"(?<=.)\.(csv|tsv|parquet|jsonl)$")


def page(reader: Reader, given: Given) -> Page:
    dataset = item_of(given)
    facts = reader.facts(dataset, KGLIDS.Dataset)
    members, keys = reader.ask("pages/members", dataset=dataset), read_keys(reader, dataset)
    return "dataset", {
        "facts": facts,
        "tables": [member for member in members if member.rows is not None],
        "notebooks": [member for member in members if member.rows is None],
        "keys": keys,
        "diagram": draw_keys(keys),
    }


def draw_keys(keys: list[Key]) -> Row | None:
    """Each table is a box of its key columns, and each foreign key an arrow to its parent."""
    foreign = [
        (number, key, key.table, key.parent)
        for number, key in enumerate(keys)
        if key.parent and key.is_in_force
    ]
    degrees = Counter(side.iri for _, _, *sides in foreign for side in sides)
    drawn = {iri for iri, _ in degrees.most_common(_MOST_DRAWN)}
    if not (foreign := [each for each in foreign if {each[2].iri, each[3].iri} <= drawn]):
        return None
    primary = {key.table.iri: key for key in keys if not key.parent and key.is_in_force}
    boxes: dict[str, Row] = {}
    for _, _, *sides in foreign:
        for side in sides:
            own = primary.get(side.iri)
            first = list(own.table.columns) if own else []
            name = _EXTENSION.sub("", side.name)
            box = boxes.setdefault(side.iri, Row(iri=side.iri, name=name, key=own, rows=first))
            box.rows += [column for column in side.columns if column not in box.rows]
    letters = max(len(text) for box in boxes.values() for text in (box.name, *box.rows))
    width = 20 + _LETTER * max(min(letters, _MOST_LETTERS), 10)
    heights = {iri: _HEAD + _ROW * len(box.rows) + 4 for iri, box in boxes.items()}
    layout = arrange(heights, [(own.iri, to.iri) for *_, own, to in foreign], width, _SPACINGS)
    for iri, box in boxes.items():
        (box.x, box.y), box.height = layout.corners[iri], heights[iri]
    arrows = []
    for (number, key, *sides), route in zip(foreign, layout.routes, strict=True):
        child, parent = (boxes[side.iri] for side in sides)
        start, end = (
            box.y + _HEAD + _ROW * (box.rows.index(side.columns[0]) + 0.5)
            for box, side in zip((child, parent), sides, strict=True)
        )
        right = child.x + width
        if child is parent:
            path = f"M{right} {start:.0f}c{_LOOP} 0 {_LOOP} {end - start:.0f} 0 {end - start:.0f}"
        elif child.x < parent.x:
            path = curve([(right, start), *route, (parent.x, end)])
        else:
            path = curve([(child.x, start), *route, (parent.x + width, end)])
        arrows.append(Row(number=number, key=key, path=path))
    return Row(
        boxes=list(boxes.values()),
        arrows=arrows,
        size=(layout.size[0] + _LOOP, layout.size[1]),
        box=Row(width=width, head=_HEAD, row=_ROW, letters=_MOST_LETTERS),
        left_out=len(degrees) - len(boxes),
    )
