"""Link what code writes to the tables and columns that it comes from, and record its joins."""

import re
from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec.structs import replace
from pyoxigraph import NamedNode

from ...graph.ledger import Ledger
from ...ontology import iris
from ...ontology.terms import PIPELINE
from ...ontology.triples import Triples
from ..describe.lineage import Summary, output_iri
from ..describe.notebooks import input_iri
from .derivations import Columns, Derivations, Source
from .identities import Code, Identity, identify
from .resolver import KnownTable, Resolver

_VIEW_ON_SERVER = re.compile(r"(\w[\w+]*+://[^/]*+/[^/]++)/views/[^/]+\.sql(?:\?.*)?")


def lineage_graph(owner: str) -> NamedNode:
    return iris.aside(NamedNode(owner), "lineage")


def load_codes(
    summaries: Sequence[tuple[str, ...]],
    ledger: Ledger,
    resolved: Mapping[str, Mapping[str, KnownTable]],
    resolver: Resolver,
    columns: Callable[[KnownTable], Columns],
) -> list[Code]:
    """Return each pipeline and view that has lineage, with the tables that it reads and writes.

    `resolved` has the stored tables that the paths of each notebook mean, by input.
    """
    codes = []
    for owner, graph, text in summaries:
        if record := ledger.files.get(graph):
            node, summary = NamedNode(owner), msgspec.json.decode(text, type=Summary)
            if on_server := _VIEW_ON_SERVER.fullmatch(record.path):
                summary = _in_database(summary, on_server[1])
            known = resolved.get(owner, {})
            inputs = ((n, input_iri(node, n).value) for n in range(len(summary.inputs)))
            files = {number: known[iri] for number, iri in inputs if iri in known}
            codes.append(Code(node, record.path, summary, files))
    identify(codes, resolver, lambda table: [name for name, _ in columns(table)])
    return codes


def _in_database(summary: Summary, database: str) -> Summary:
    """The names in a view mean the tables of its own database."""
    inputs = (replace(each, path=database) for each in summary.inputs)
    outputs = (replace(o, target=replace(o.target, path=database)) for o in summary.outputs)
    return Summary(tuple(inputs), tuple(outputs), summary.joins)


def describe_links(
    codes: Sequence[Code], columns: Callable[[KnownTable], Columns]
) -> dict[str, bytes]:
    """Return the quads of each code's lineage graph."""
    derivations = Derivations(codes, columns)
    graphs = {code: Triples(lineage_graph(code.node.value)) for code in codes}
    used: dict[Identity, None] = {}
    for code, triples in graphs.items():
        for number, output in enumerate(code.summary.outputs):
            node, target = output_iri(code.node, number), code.writes[number]
            derived = derivations.of_output(code, number)
            tables = dict.fromkeys(code.reads[index] for index in output.inputs)
            tables |= {source.table: None for sources in derived.values() for source in sources}
            tables.pop(target, None)
            used |= tables | {target: None}
            triples.add(node, PIPELINE.writesTable, NamedNode(target.iri))
            triples.add_all(node, PIPELINE.takesTable, (NamedNode(each.iri) for each in tables))
            for place, (name, sources) in enumerate(derived.items(), 1):
                if sources:
                    step = iris.aside(node, f"d{place}")
                    triples.add(node, PIPELINE.hasDerivation, step)
                    triples.add(step, PIPELINE.writesColumn, _column(Source(target, name)))
                    triples.add_all(step, PIPELINE.takesColumn, set(map(_column, sources)))
        _describe_joins(triples, code, derivations)
    for table in used:
        if table.owner:
            graphs[table.owner].add_type(NamedNode(table.iri), PIPELINE.CodeTable)
            graphs[table.owner].add(NamedNode(table.iri), PIPELINE.hasTableName, table.name)
    return {
        code.node.value: b"".join(sorted(bytes(triples).splitlines(keepends=True)))
        for code, triples in graphs.items()
        if len(triples)
    }


def _describe_joins(triples: Triples, code: Code, derivations: Derivations) -> None:
    pairs = {
        tuple(sorted(_column(end).value for end in pair)) for pair in derivations.joins_of(code)
    }
    for number, pair in enumerate(sorted(pairs), 1):
        node = iris.aside(code.node, f"j{number}")
        triples.add(code.node, PIPELINE.makesJoin, node)
        triples.add_all(node, PIPELINE.joinsColumn, map(NamedNode, pair))


def _column(source: Source) -> NamedNode:
    return iris.child(NamedNode(source.table.iri), source.column)
