"""Name the statements that read, prepare, reshape or write a table, or that fit a model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pyoxigraph import NamedNode

from ...ingest.abstractor.model import BUILT_IN
from .naming import NamedTable, name_tables, title_of
from .reading import Reader, Row

KINDS = ("write", "read", "model", "prepare", "reshape")  # a statement goes by the first it has


def statement_number(statement: str) -> int:
    return int(statement.rpartition("/s")[2])


def read_steps(
    reader: Reader, notebook: NamedNode, sources: Mapping[int, list[int]]
) -> dict[int, Row]:
    rows = reader.ask("pages/steps", notebook=notebook)
    tables = name_tables(reader, (row.table for row in rows if row.table))
    found = defaultdict[int, defaultdict[str, list[Row]]](lambda: defaultdict(list))
    for row in rows:
        found[statement_number(row.statement)][row.kind].append(row)
    # A model may be given its target in one statement, and be fitted in another.
    givers = {number for number, own in found.items() if own["target"] and not own["model"]}
    unfitted = set(givers)
    for number in [number for number, own in found.items() if own["model"]]:
        for source in givers.intersection(sources.get(number, ())):
            found[number]["target"] = found[number]["target"] or found[source]["target"]
            unfitted.discard(source)
    for number in unfitted:
        name = found[number]["target"][0].name  # none, unless an unknown object is fitted
        if name and not found[number]["reshape"]:  # an encoder's fit takes a target too
            found[number]["model"].append(Row(name=name, column=None))
    steps = {number: _summarise(own, tables) for number, own in sorted(found.items())}
    return {number: step for number, step in steps.items() if step}


def _summarise(found: Mapping[str, list[Row]], tables: Mapping[str, NamedTable]) -> Row | None:
    if not (kind := next((kind for kind in KINDS if found[kind]), None)):
        return None
    own, notes, links = found[kind], [], {}
    if kind in ("read", "write"):
        names = [_table_name(row, tables) for row in own]
        links = {row.table: name for row, name in zip(own, names, strict=True) if row.table}
        notes.append(_whence(own[0]) if kind == "read" and not links else "")
    else:
        names = [_api_name(row.name) for row in own]
        notes.append(_listed("", (row.column for row in own)))
    if kind == "model":
        notes.append(_listed("predicts ", (row.column for row in found["target"])))
    if kind != "prepare":
        notes.append(_listed("with ", (row.name for row in found["prepare"])))
    if kind == "write":
        notes.append(_listed("from ", (_table_name(row, tables) for row in found["read"])))
    return Row(kind=kind, names=[*dict.fromkeys(names)], notes=[*filter(None, notes)], tables=links)


def _listed(prefix: str, names: Iterable[str | None]) -> str:
    text = ", ".join(dict.fromkeys(filter(None, names)))
    return text and prefix + text


def _table_name(row: Row, tables: Mapping[str, NamedTable]) -> str:
    if row.table in tables:
        return tables[row.table].title
    file = re.split(r"[/\\]", row.name or "")[-1] or row.name or "a table"
    return title_of(row.member or file, file, row.member)


def _whence(read: Row) -> str:
    if (read.name or "").startswith(BUILT_IN):
        return f"comes with {read.name.removeprefix(BUILT_IN).partition('/')[0]}"
    return "not stored in the graph"


def _api_name(name: str) -> str:
    """`sklearn.decomposition.PCA.fit` goes by its class, and `pandas.concat` by its own name."""
    return re.sub(r"\.fit\w*$", "", name).rpartition(".")[2]
