"""Delete the saved work that is out of date, and what is left of dropped files in the store."""

from ... import queries
from ...graph import GraphFolder, View, Writer
from ...graph.ledger import Ledger
from ...graph.rewriting import rewrite_as_writer


def remove_outdated(graph: GraphFolder) -> int:
    """Return how many results and decisions went."""
    outdated: set[str] = set()

    def copy(old: View, writer: Writer) -> None:
        outdated.update(saved for (saved,) in queries.run(old, "outdated"))
        writer.writable_store().bulk_extend(
            quad for quad in old.store if getattr(quad.graph_name, "value", "") not in outdated
        )
        ledger = Ledger.from_graph(writer)
        ledger.bases.clear()
        ledger.save(writer)

    rewrite_as_writer(graph, copy)
    return len(outdated)
