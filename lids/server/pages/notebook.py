"""The page of a notebook: how its data flows from the tables to the models, and its code."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from ...ontology.terms import KGLIDS
from .layout import arrange, curve, in_order
from .reading import Given, Page, Reader, Row, item_of

_KINDS = ("write", "read", "model", "prepare", "reshape")  # the first that a statement has is drawn
_WIDTH, _HEIGHT, _SPACINGS = 204, 62, (28, 16)
_WRAPPER = re.compile(r"Pipeline|\w+SearchCV|cross_val\w+|a model")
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
    _name_wrapped_models(steps, sources, reader.ask("pages/estimators", notebook=notebook))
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
    layout = arrange(dict.fromkeys(drawn, _WIDTH), edges, _HEIGHT, _SPACINGS)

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


def _name_wrapped_models(
    steps: Mapping[int, Row], sources: Mapping[int, list[int]], estimators: list[Row]
) -> None:
    """A pipeline or a search goes by the model inside it."""
    for number, step in steps.items():
        if step.kind == "model" and _WRAPPER.fullmatch(step.name):
            near = {number, *_upstream(number, steps, sources) - steps.keys()}
            if inner := [each.name for each in estimators if _number(each.statement) in near]:
                step.notes.append(f"in {step.name}")
                step.name = _listed(inner)


def _summarise(rows: Iterable[Row]) -> dict[int, Row]:
    by_statement = defaultdict[int, list[Row]](list)
    for row in rows:
        by_statement[_number(row.statement)].append(row)
    steps = {}
    for number, found in sorted(by_statement.items()):
        kind = min((row.kind for row in found), key=_KINDS.index)
        own = [row for row in found if row.kind == kind]
        columns = _listed(row.column for row in own)
        operations = _listed(row.name for row in found if row.kind == "prepare")
        notes = [f"predicts {columns}" if columns and kind == "model" else columns]
        if kind == "write" and (read := _listed(_file_name(r) for r in found if r.kind == "read")):
            notes.append(f"from {read}")
        if operations and kind != "prepare":
            notes.append(f"with {operations}")
        is_table = kind in ("read", "write")
        names = (_file_name(row) if is_table else _api_name(row.name or "") for row in own)
        tables = {row.table: row.name for row in own if row.table}
        if kind == "read" and not tables:
            notes.append("not in the graph")
        steps[number] = Row(
            kind=kind, name=_listed(names) or "a model", notes=[*filter(None, notes)], tables=tables
        )
    return steps


def _listed(names: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))


def _file_name(read: Row) -> str:
    return read.name if read.table else re.split(r"[/\\]", read.name)[-1] or read.name


def _api_name(name: str) -> str:
    """`sklearn.svm.SVC.fit` goes by its class, and `pandas.concat` by its own name."""
    return re.sub(r"\.(partial_)?fit\w*$|\.train$", "", name).rpartition(".")[2]


def _number(statement: str) -> int:
    return int(statement.rpartition("/s")[2])
