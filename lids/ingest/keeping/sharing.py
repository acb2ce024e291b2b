"""Give each new decision on a key to the graphs of the folders above and below as well."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pyoxigraph import NamedNode, Quad

from ...catalog.decisions import key_tables, load_decisions, rename_graph, write_graph
from ...catalog.settings import Settings
from ...catalog.table import load_tables
from ...graph import View, Writer
from .outlines import stored_graphs
from .relatives import are_nested, open_history


@contextmanager
def sharing_decisions(writer: Writer) -> Iterator[list[Writer]]:
    """Yield those graphs' writers, and repeat there what the block does to decisions.

    If one of them is busy, the block does not run.
    """
    paths = Settings.from_graph(writer).paths
    others = stored_graphs(but=writer.graph.name)
    nested = [graph for graph, theirs in others if are_nested(paths, theirs.paths)]
    with ExitStack() as stack:
        writers = [stack.enter_context(Writer(graph)) for graph in nested if open_history(graph)]
        before = load_decisions(writer.store)
        yield writers
        writer.flush()
        after = load_decisions(writer.store)
        changed = {
            graph: quads
            for graph, quads in (before | after).items()
            if set(before.get(graph, ())) != set(after.get(graph, ()))
        }
        for other in writers if changed else ():
            _repeat(writer, other, changed, set(after))


def _repeat(
    view: View, other: Writer, changed: dict[NamedNode, list[Quad]], kept: set[NamedNode]
) -> None:
    theirs = {(table.path, table.member): table.iri for table in load_tables(other)}
    for graph, quads in changed.items():
        iris = key_tables(quads)
        tables = [table for iri in iris for table in load_tables(view, table=NamedNode(iri))]
        renamed = {t.iri: iri for t in tables if (iri := theirs.get((t.path, t.member)))}
        if renamed.keys() == iris:
            name, moved = rename_graph(quads, renamed)
            write_graph(other, name, moved if graph in kept else [])
    other.commit()
