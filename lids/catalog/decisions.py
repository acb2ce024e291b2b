"""A user's decisions on keys as named graphs, and how saved triples pass to other tables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pyoxigraph import NamedNode, Quad, Store

from ..graph import Writer
from ..graph.ledger import digest
from ..ontology import iris
from ..ontology.terms import DATA, KGLIDS

_DECIDED = (DATA.hasConfirmedKey, DATA.hasRejectedKey)
_KEY_COLUMNS = (DATA.hasKeyColumn, DATA.hasReferencedColumn)
_TABLE_DEPTH = iris.RESOURCE.count("/") + 3  # the source, the dataset and the table


def key_name(parts: Iterable[Sequence[str]]) -> str:
    """Name a key by its parts: each is a column's IRI, and then that of the one it refers to."""
    return digest(sorted(map(list, parts)))


def load_decisions(store: Store) -> dict[NamedNode, list[Quad]]:
    """Return the named graph of each decision, without any mark of being out of date."""
    found = (quad for each in _DECIDED for quad in store.quads_for_pattern(None, each, None))
    graphs = [quad.graph_name for quad in found if isinstance(quad.graph_name, NamedNode)]
    return {graph: unmarked_quads(store, graph) for graph in graphs}


def unmarked_quads(store: Store, graph: NamedNode) -> list[Quad]:
    quads = store.quads_for_pattern(None, None, None, graph)
    return [quad for quad in quads if quad.predicate != KGLIDS.isOutOfDate]


def key_columns(decision: Iterable[Quad]) -> list[NamedNode]:
    named = (quad.object for quad in decision if quad.predicate in _KEY_COLUMNS)
    return [column for column in named if isinstance(column, NamedNode)]


def key_tables(decision: Iterable[Quad]) -> set[str]:
    return {_table_of(column.value) for column in key_columns(decision)}


def rename(iri: str, renamed: Mapping[str, str]) -> str:
    """`renamed` holds the new IRIs of file nodes, and of tables with all that lies below them."""
    if iri.endswith("/@file"):
        return renamed.get(iri, iri)
    table = _table_of(iri)
    return renamed.get(table, table) + iri[len(table) :]


def rename_graph(quads: list[Quad], renamed: Mapping[str, str]) -> tuple[NamedNode, list[Quad]]:
    """Say the same of other tables. A key's IRI depends on its columns, so it is minted again."""
    parts = defaultdict[object, dict[int, str]](dict)
    for quad in quads:
        if quad.predicate in _KEY_COLUMNS and isinstance(quad.object, NamedNode):
            parts[quad.subject][_KEY_COLUMNS.index(quad.predicate)] = quad.object.value
    columns = [[iri for _, iri in sorted(part.items())] for part in parts.values()]
    old = f"-key-{key_name(columns)}"
    new = f"-key-{key_name([rename(iri, renamed) for iri in part] for part in columns)}"

    def moved(term: object) -> object:
        if isinstance(term, NamedNode) and term.value.startswith(iris.RESOURCE):
            return NamedNode(rename(term.value, renamed).replace(old, new))
        return term

    result = [Quad(*map(moved, quad)) for quad in quads]  # type: ignore[arg-type]
    graph = result[0].graph_name
    assert isinstance(graph, NamedNode)
    return graph, result


def write_graph(writer: Writer, graph: NamedNode, quads: Iterable[Quad]) -> None:
    writer.replace(graph, "".join(f"{quad} .\n" for quad in quads).encode())


def _table_of(iri: str) -> str:
    return "/".join(iri.split("/")[:_TABLE_DEPTH])
