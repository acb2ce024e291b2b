"""Mark what was saved beside a file as out of date or as current, and take it along on a move.

A result names the files that it rests on, as `Table.result` does. When one first changes, the
ledger notes the version that the result was made from. A result that is saved again has no mark,
and so starts afresh. Inclusions are worked out again on demand, and are dropped instead.
"""

from collections.abc import Iterable, Mapping

from pyoxigraph import Literal, NamedNode, Quad

from ...catalog.decisions import (
    key_columns,
    key_tables,
    load_decisions,
    rename,
    rename_graph,
    unmarked_quads,
    write_graph,
)
from ...graph import Writer
from ...graph.ledger import Ledger, Record
from ...ontology import iris
from ...ontology.terms import KGLIDS, PROV, RDF
from .fingerprints import DESCRIBED, fingerprint_description

_DERIVED = "/@inclusions"
_UNKNOWN = "unknown"  # an export says that a result is out of date, and not what it was made from


class SavedWork:
    def __init__(self, writer: Writer, ledger: Ledger) -> None:
        self._writer, self._ledger = writer, ledger
        self._unsettled: set[NamedNode] = set()
        self._has_changes = False

    def note_change(self, graph: str, earlier: Record | None) -> None:
        """Call before a file's description is added, replaced or dropped."""
        self._has_changes = True
        file, bases = iris.aside(NamedNode(graph), "file"), self._ledger.bases
        for result in self._resting_on(file):
            self._begin(result)
            if earlier and earlier.is_read and file.value not in bases[result.value]:
                version = earlier.version or fingerprint_description(self._writer.store, graph)
                bases[result.value][file.value] = version

    def carry(self, renamed: Mapping[str, str], *, as_copy: bool = False) -> None:
        """Give other tables the work of these. For `renamed`, see `rename`."""
        if all(old == new for old, new in renamed.items()):
            return
        self._has_changes = True
        self._writer.flush()
        store, bases = self._writer.store, self._ledger.bases
        results = {each for old in renamed for each in self._resting_on(NamedNode(old))}
        if as_copy:
            results = {each for each in results if not each.value.endswith(_DERIVED)}
        work = {
            graph: quads
            for graph, quads in load_decisions(store).items()
            if not key_tables(quads).isdisjoint(renamed)
        }
        for graph in results if as_copy else results | self._shared_work(renamed):
            work[graph] = unmarked_quads(store, graph)
        for result in results:
            self._begin(result)
        carried = [(rename_graph(q, renamed), bases.get(old.value)) for old, q in work.items()]
        for old in () if as_copy else work:
            self._writer.replace(old)
            self._unsettled.discard(old)
            bases.pop(old.value, None)
        for (graph, quads), basis in carried:
            write_graph(self._writer, graph, quads)
            if basis is not None:
                bases[graph.value] = {rename(file, renamed): was for file, was in basis.items()}
                self._unsettled.add(graph)
        self._writer.flush()

    def settle(self) -> None:
        """Bring the marks in line with the files that the graph holds now. Call before a commit."""
        if not self._has_changes:
            return
        self._writer.flush()
        bases = self._ledger.bases
        for result in self._unsettled:
            is_current = all(self._holds(*pair) for pair in bases[result.value].items())
            if is_current or result.value.endswith(_DERIVED):
                del bases[result.value]
            if not is_current and result.value.endswith(_DERIVED):
                self._writer.replace(result)
            else:
                self._mark(result, is_current=is_current)
        for graph, quads in load_decisions(self._writer.store).items():
            columns = key_columns(quads)
            is_current = all(self._has(each, RDF.type, KGLIDS.Column) for each in columns)
            self._mark(graph, is_current=is_current)
        self._writer.flush()
        self._unsettled, self._has_changes = set(), False

    def _begin(self, result: NamedNode) -> None:
        if result not in self._unsettled:
            self._unsettled.add(result)
            if self._has(result, KGLIDS.isOutOfDate, None):
                self._ledger.bases.setdefault(result.value, {"": _UNKNOWN})
            else:
                self._ledger.bases[result.value] = {}

    def _holds(self, file: str, version: str) -> bool:
        graph = file.removesuffix("/@file")
        if not (record := self._ledger.files.get(graph)):
            return False
        if version.startswith(DESCRIBED):
            return version == fingerprint_description(self._writer.store, graph)
        return version == record.version

    def _mark(self, graph: NamedNode, *, is_current: bool) -> None:
        if is_current == self._has(graph, KGLIDS.isOutOfDate, None):
            mark = [] if is_current else [Quad(graph, KGLIDS.isOutOfDate, Literal(True), graph)]
            write_graph(self._writer, graph, unmarked_quads(self._writer.store, graph) + mark)

    def _has(self, subject: NamedNode, predicate: NamedNode, value: NamedNode | None) -> bool:
        return any(True for _ in self._writer.store.quads_for_pattern(subject, predicate, value))

    def _resting_on(self, file: NamedNode) -> list[NamedNode]:
        own = NamedNode(file.value.removesuffix("/@file"))
        return [
            quad.subject
            for quad in self._writer.store.quads_for_pattern(None, PROV.wasDerivedFrom, file)
            if isinstance(quad.subject, NamedNode) and own != quad.subject == quad.graph_name
        ]

    def _shared_work(self, tables: Iterable[str]) -> set[NamedNode]:
        """Return what is saved for the graph as a whole, and names one of these tables."""
        store, prefix = self._writer.store, f"{iris.KNOWLEDGE_GRAPH.value}/"
        moved = dict.fromkeys(tables, "")
        return {
            graph
            for graph in store.named_graphs()
            if isinstance(graph, NamedNode) and graph.value.startswith(prefix)
            for quad in store.quads_for_pattern(None, None, None, graph)
            if isinstance(quad.object, NamedNode)
            and rename(quad.object.value, moved) != quad.object.value
        }
