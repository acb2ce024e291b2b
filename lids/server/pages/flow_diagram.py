"""Draw the steps of a notebook as boxes, and the flow of data between them as arrows."""

import math
from collections.abc import Container, Mapping

from .layout import arrange, curve, in_order
from .reading import Row
from .steps import KINDS
from .wording import clip

_LEAST_WIDTH, _SPACINGS = 204, (28, 16)
_LINE, _LETTER, _MARGINS = 16, 8.6, 20
_MOST_NAME_LINES, _LONGEST_NAME = 3, 40
_MOST_DRAWN = 80


def draw_flow(steps: Mapping[int, Row], sources: Mapping[int, list[int]]) -> Row:
    kept = sorted(steps, key=lambda number: (KINDS.index(steps[number].kind), number))
    drawn = sorted(kept[:_MOST_DRAWN])
    boxes = {number: _box(number, steps[number]) for number in drawn}
    lines = max(3, *(len(box.names) + 1 for box in boxes.values()))
    height, edges = 14 + _LINE * lines, direct_flows(drawn, sources)
    layout = arrange({n: box.width for n, box in boxes.items()}, edges, height, _SPACINGS)
    for number, box in boxes.items():
        box.y, box.x = layout.corners[number]
        box.notes = box.notes[: lines - len(box.names)]

    def port(number: int, offset: int) -> tuple[float, float]:
        return boxes[number].y + offset, boxes[number].x + boxes[number].width / 2

    return Row(
        boxes=list(boxes.values()),
        arrows=[
            curve([port(start, height), *route, port(end, 0)], is_downwards=True)
            for (start, end), route in zip(edges, layout.routes, strict=True)
        ],
        size=layout.size[::-1],
        box=Row(height=height, line=_LINE),
        left_out=len(steps) - len(drawn),
    )


def _box(number: int, step: Row) -> Row:
    """A box grows until it names all its models. Of other things it names the first."""
    names = [clip(name, _LONGEST_NAME) for name in step.names]
    if step.kind != "model" and len(names) > 2:
        names[1:] = [f"and {len(names) - 1:,} more"]
    each = math.ceil(len(names) / _MOST_NAME_LINES)
    lines = [", ".join(names[at : at + each]) for at in range(0, len(names), each)]
    width = max(_LEAST_WIDTH, round(_MARGINS + _LETTER * max(map(len, lines))))
    notes = [clip(note, (width - 8) // 7) for note in (*step.notes, f"statement {number}")]
    return Row(number=number, step=step, names=lines, notes=notes, width=width)


def direct_flows(drawn: list[int], sources: Mapping[int, list[int]]) -> list[tuple[int, int]]:
    """Follow the data through the other statements, and drop what a longer route implies."""
    feeders = {number: _upstream(number, set(drawn), sources) & set(drawn) for number in drawn}
    order = in_order(drawn, [(start, end) for end in drawn for start in sorted(feeders[end])])
    ancestors: dict[int, set[int]] = {}
    edges = []
    for end in sorted(drawn, key=order.__getitem__):
        earlier = feeders[end] & ancestors.keys()
        implied = set[int]().union(*(ancestors[start] for start in earlier))
        edges += [(start, end) for start in sorted(earlier - implied)]
        ancestors[end] = earlier | implied
    return edges


def _upstream(end: int, stops: Container[int], sources: Mapping[int, list[int]]) -> set[int]:
    seen, waiting = {end}, [end]
    while waiting:
        for source in sources.get(waiting.pop(), ()):
            if source not in seen:
                seen.add(source)
                if source not in stops:
                    waiting.append(source)
    return seen - {end}
