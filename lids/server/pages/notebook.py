"""The page of a notebook: how its data flows from the tables to the models, and its code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...ontology.terms import KGLIDS
from .layout import arrange, curve, in_order
from .reading import Given, Page, Reader, Row, item_of

_KINDS = ("read", "model", "prepare", "reshape")  # the first that a statement has is drawn
_WIDTH, _HEIGHT, _GAPS = 184, 46, (34, 16)
_MOST_DRAWN = 80
_MOST_LISTED = 3000


def page(reader: Reader, given: Given) -> Page:
    notebook = item_of(given)
    facts = reader.facts(notebook, KGLIDS.Pipeline)
    statements = reader.ask("pages/statements", notebook=notebook)
    sources = defaultdict[int, list[int]](list)
    for flow in reader.ask("pages/flows", notebook=notebook):
        sources[_number(flow.target)].append(_number(flow.source))
    steps = _summarise(reader.ask("pages/steps", notebook=notebook))
    return "notebook", {
        "facts": facts,
        "homes": reader.ask("pages/homes", item=notebook),
        "count": len(statements),
        "statements": sorted((_number(each.iri), each.text) for each in statements)[:_MOST_LISTED],
        "sources": sources,
        "steps": steps,
        "diagram": draw_flow(steps, sources) if steps else None,
    }


def draw_flow(steps: Mapping[int, Row], sources: Mapping[int, list[int]]) -> Row:
    kept = sorted(steps, key=lambda number: (_KINDS.index(steps[number].kind), number))
    drawn = sorted(kept[:_MOST_DRAWN])
    edges = direct_flows(drawn, sources)
    layout = arrange(dict.fromkeys(drawn, _WIDTH), edges, _HEIGHT, _GAPS)

    def port(number: int, offset: int) -> tuple[float, float]:
        y, x = layout.corners[number]
        return y + offset, x + _WIDTH / 2

    return Row(
        boxes=[(number, steps[number], *layout.corners[number][::-1]) for number in drawn],
        arrows=[
            curve([port(start, _HEIGHT), *route, port(end, 0)], is_downwards=True)
            for (start, end), route in zip(edges, layout.routes, strict=True)
        ],
        size=layout.size[::-1],
        box=Row(width=_WIDTH, height=_HEIGHT),
        left_out=len(steps) - len(drawn),
    )


def direct_flows(drawn: list[int], sources: Mapping[int, list[int]]) -> list[tuple[int, int]]:
    """Follow the data through the other statements, and drop what a longer route implies."""
    feeders = {number: _nearest(number, set(drawn), sources) for number in drawn}
    order = in_order(drawn, [(start, end) for end in drawn for start in sorted(feeders[end])])
    ancestors: dict[int, set[int]] = {}
    edges = []
    for end in sorted(drawn, key=order.__getitem__):
        earlier = feeders[end] & ancestors.keys()
        implied = set[int]().union(*(ancestors[start] for start in earlier))
        edges += [(start, end) for start in sorted(earlier - implied)]
        ancestors[end] = earlier | implied
    return edges


def _nearest(end: int, drawn: set[int], sources: Mapping[int, list[int]]) -> set[int]:
    seen, waiting = {end}, [end]
    while waiting:
        for source in sources.get(waiting.pop(), ()):
            if source not in seen:
                seen.add(source)
                waiting += [source] * (source not in drawn)
    return (seen - {end}) & drawn


def _summarise(rows: Iterable[Row]) -> dict[int, Row]:
    by_statement = defaultdict[int, list[Row]](list)
    for row in rows:
        by_statement[_number(row.statement)].append(row)
    steps = {}
    for number, found in sorted(by_statement.items()):
        kind = min((row.kind for row in found), key=_KINDS.index)
        found = [row for row in found if row.kind == kind]
        names = (row.name if kind == "read" else _api_name(row.name) for row in found if row.name)
        steps[number] = Row(
            kind=kind,
            name=", ".join(dict.fromkeys(names)) or "A model",
            columns=", ".join(dict.fromkeys(row.column for row in found if row.column)),
            tables={row.table: row.name for row in found if row.table},
        )
    return steps


def _api_name(name: str) -> str:
    """`sklearn.svm.SVC.fit` goes by its class, and `pandas.concat` by its own name."""
    return re.sub(r"\.(partial_)?fit\w*$|\.train$", "", name).rpartition(".")[2]


def _number(statement: str) -> int:
    return int(statement.rpartition("/s")[2])
