"""Count, for each table and column, the notebooks that prepare it in each way."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import msgspec
from pyoxigraph import NamedNode

from ... import queries
from ...graph import View, Writer
from ...ontology import iris
from ...ontology.terms import PIPELINE
from ...ontology.triples import Triples
from ..abstractor.trace import FAMILIES

_FILE = "votes.json"
_UNARY, _SCALERS = {"Log", "Sqrt"}, {"StandardScaler", "MinMaxScaler", "RobustScaler"}

_State = dict[str, tuple[str, list[str]]]  # each notebook's digest, and the tables it prepares


def link_votes(writer: Writer, digests: Mapping[str, str]) -> None:
    """Recount the tables of each notebook whose links changed, which its digest tells."""
    path = writer.file(_FILE)
    before = msgspec.json.decode(path.read_bytes(), type=_State) if path else {}
    now, stale = {}, set()
    for notebook in before.keys() | digests.keys():
        digest, tables = before.get(notebook, ("", []))
        if digest != digests.get(notebook):
            links = iris.aside(NamedNode(notebook), "links")
            stale.update(tables)
            tables = [t for (t,) in queries.run(writer, "preparation/prepared_tables", links=links)]
            stale.update(tables)
        if notebook in digests:
            now[notebook] = (digests[notebook], tables)
    # Written last, since each query would otherwise wait for a load of its own.
    for triples in [_count(writer, NamedNode(table)) for table in sorted(stale)]:
        writer.replace(triples)
    if now != before:
        writer.write_file(_FILE, msgspec.json.encode(now, order="sorted"))


def _count(view: View, table: NamedNode) -> Triples:
    steps: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for notebook, operation, column in queries.run(view, "preparation/steps", table=table):
        if FAMILIES.get(operation) in ("cleaning", "scaling", "unary"):  # those that get advice
            steps[notebook][operation].update([column] if column else [])
    columns = queries.run(view, "table_columns", table=table) if steps else ()
    numbers = {iris.child(table, name).value for name, is_numeric in columns if is_numeric}
    votes: dict[tuple[str, NamedNode], Counter[str]] = defaultdict(Counter)
    for used in steps.values():
        for operation in used.keys() - _UNARY:
            is_scaler = operation in _SCALERS
            term = PIPELINE.hasScalingOperation if is_scaler else PIPELINE.hasCleaningOperation
            votes[table.value, term][operation] += 1
        unary = {operation: used[operation] for operation in used.keys() & _UNARY}
        # To leave a column alone is a choice only where others are transformed, and known.
        if (unary or used.keys() & _SCALERS) and all(unary.values()):
            unary["NoUnary"] = numbers.difference(*unary.values())
        for operation, touched in unary.items():
            for column in touched & numbers:
                votes[column, PIPELINE.hasUnaryOperation][operation] += 1
    triples = Triples(iris.aside(table, "votes"))
    for (node, term), counts in votes.items():
        triples.add(NamedNode(node), term, min(counts, key=lambda name: (-counts[name], name)))
        for operation, count in counts.items():
            triples.add(NamedNode(node), count_term(operation), count)
    return triples


def count_term(operation: str) -> NamedNode:
    return getattr(PIPELINE, f"has{operation}Count")
