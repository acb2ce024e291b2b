"""Link statements and operations to the tables and columns that they use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from pyoxigraph import NamedNode

from ... import queries
from ...graph import View, Writer
from ...graph.ledger import Ledger, digest
from ...ontology import iris
from ...ontology.terms import KGLIDS, PIPELINE
from ...ontology.triples import Triples
from ...progress import progress_bar
from ..abstractor import Selection
from ..abstractor.selection import select
from ..describe.lineage import Summary
from ..describe.notebooks import input_iri
from ..scan.entries import DatasetFacts
from . import lineage
from .relevance import may_concern_code
from .resolver import KnownDataset, KnownTable, Resolver

_FILE = "notebook-links.json"
_COLUMN_LINKS = {
    PIPELINE.namesSelection.value: PIPELINE.readsColumn,
    PIPELINE.predictsSelection.value: PIPELINE.predictsColumn,
    PIPELINE.appliesToSelection.value: PIPELINE.appliesToColumn,
}


class _Answers(msgspec.Struct):
    """What one query says of each named graph, kept so that one new file costs one query."""

    stamps: dict[str, str] = {}
    rows: dict[str, list[tuple[Any, ...]]] = {}

    def update(self, view: View, query: str, stamps: dict[str, str]) -> None:
        self.rows = {
            graph: self.rows[graph]
            if self.stamps.get(graph) == stamp
            else sorted(queries.run(view, query, graph=NamedNode(graph)), key=str)
            for graph, stamp in stamps.items()
        }
        self.stamps = dict(stamps)


class _State(msgspec.Struct):
    inputs: _Answers = msgspec.field(default_factory=_Answers)
    tables: _Answers = msgspec.field(default_factory=_Answers)
    datasets: _Answers = msgspec.field(default_factory=_Answers)
    written: dict[str, str] = {}  # a digest of all that each notebook's links were made from
    lineage: dict[str, str] = {}  # a digest of the lineage graph of each pipeline and view
    columns: dict[str, tuple[str, list[tuple[str, bool]]]] = {}  # by table, with its file's stamp
    code: str = ""  # a digest of all notebooks and views


def link_notebooks(writer: Writer, ledger: Ledger, *, progress: bool) -> dict[str, str]:
    """Relink each notebook that changed, or whose tables did. Return a digest for each one."""
    path, stamps = writer.file(_FILE), ledger.stamps("notebook")
    state = msgspec.json.decode(path.read_bytes(), type=_State) if path else _State()
    summaries = sorted(queries.run(writer, "lineage/summaries"))
    if not (state.written or state.lineage or stamps or summaries):
        return {}
    before, seen = _build_resolver(state), state.tables.stamps
    state.inputs.update(writer, "notebook_inputs", stamps)
    state.tables.update(writer, "file_tables", ledger.stamps("tables"))
    state.datasets.update(writer, "dataset_names", ledger.datasets)
    resolver = _build_resolver(state)
    earlier_code, state.code = state.code, digest(sorted(stamps.items()), summaries)
    reread = {graph for graph, _ in state.tables.stamps.items() - seen.items()}
    if state.code == earlier_code and not may_concern_code(
        before, resolver, reread, _texts_in_code(state, summaries)
    ):
        writer.write_file(_FILE, msgspec.json.encode(state))
        return state.written
    columns = _Columns(writer, ledger, state)
    declared = {g: [row[-1] for row in rows if row[-1]] for g, rows in state.inputs.rows.items()}
    resolved = {
        graph: _resolve(resolver, rows, ledger.files[graph].path, declared[graph])
        for graph, rows in state.inputs.rows.items()
    }
    codes = lineage.load_codes(summaries, ledger, resolved, resolver, columns.of)
    for code in codes:
        for number, each in enumerate(code.reads):
            if each.stored and code.node.value in resolved:
                resolved[code.node.value][input_iri(code.node, number).value] = each.stored
    rewritten = dict.fromkeys(map(_links_graph, state.written.keys() - stamps.keys()), b"")
    earlier, state.written = state.written, {}
    with progress_bar("Linking notebooks", len(stamps), shown=progress) as bar:
        for graph, tables in resolved.items():
            datasets = _datasets_of(resolver, declared[graph], tables)
            basis = [(read, t.iri, ledger.files[t.graph].stamp) for read, t in tables.items()]
            state.written[graph] = digest(ledger.files[graph].stamp, basis, datasets)
            if state.written[graph] != earlier.get(graph):
                links = _describe_links(writer, graph, tables, datasets, columns.of)
                rewritten[links.graph] = bytes(links)
            bar.update()
    described = lineage.describe_links(codes, columns.of)
    earlier, state.lineage = state.lineage, {o: digest(quads) for o, quads in described.items()}
    for owner in earlier.keys() | described.keys():
        if earlier.get(owner) != state.lineage.get(owner):
            rewritten[lineage.lineage_graph(owner)] = described.get(owner, b"")
    # Written last, since each query would otherwise wait for a load of its own.
    for name, quads in rewritten.items():
        writer.replace(name, quads)
    writer.write_file(_FILE, msgspec.json.encode(state))
    return state.written


def adopt_notebook_links(writer: Writer, ledger: Ledger) -> None:
    owners = {owner: "" for owner, *_ in queries.run(writer, "lineage/summaries")}
    state = _State(written=ledger.stamps("notebook"), lineage=owners)
    writer.write_file(_FILE, msgspec.json.encode(state))


class NotebookLinker:
    """Links one notebook at a time, in a process that has no graph. It leaves lineage out."""

    def __init__(self, encoded: bytes) -> None:
        state = msgspec.json.decode(encoded, type=_State)
        self._resolver, self._columns = _build_resolver(state), state.columns

    @staticmethod
    def encode(view: View, ledger: Ledger) -> bytes:
        """Return all that it needs to know of a graph's tables."""
        state = _State()
        state.tables.update(view, "file_tables", ledger.stamps("tables"))
        state.datasets.update(view, "dataset_names", ledger.datasets)
        for iri, *_ in (row for rows in state.tables.rows.values() for row in rows):
            state.columns[iri] = "", queries.run(view, "table_columns", table=NamedNode(iri)).rows
        return msgspec.json.encode(state)

    def describe(self, view: View, graph: str, path: str) -> Triples:
        rows = queries.run(view, "notebook_inputs", graph=NamedNode(graph)).rows
        declared = [row[-1] for row in sorted(rows, key=str) if row[-1]]
        tables = _resolve(self._resolver, rows, path, declared)
        datasets = _datasets_of(self._resolver, declared, tables)
        return _describe_links(view, graph, tables, datasets, lambda t: self._columns[t.iri][1])


def _texts_in_code(state: _State, summaries: list[tuple[Any, ...]]) -> Iterator[str]:
    for rows in state.inputs.rows.values():
        yield from (path or source for _, path, _, source in rows if path or source)
    for *_, text in summaries:
        summary = msgspec.json.decode(text, type=Summary)
        for table in (*summary.inputs, *(output.target for output in summary.outputs)):
            yield from filter(None, [table.path, table.member])


def _resolve(
    resolver: Resolver, inputs: Iterable[tuple[Any, ...]], notebook: str, declared: list[str]
) -> dict[str, KnownTable]:
    return {
        read: table
        for read, path, member, _ in inputs
        if read and (table := resolver.resolve(path, member, notebook, declared))
    }


def _datasets_of(
    resolver: Resolver, declared: list[str], tables: dict[str, KnownTable]
) -> list[str]:
    homes = resolver.datasets(declared) + [each.dataset for each in tables.values()]
    return sorted({dataset.iri for dataset in homes})


def _links_graph(notebook: str) -> NamedNode:
    return iris.aside(NamedNode(notebook), "links")


def _build_resolver(state: _State) -> Resolver:
    datasets = {}
    for iri, ((name, slug, owner, version, is_competition, ids),) in state.datasets.rows.items():
        handle = DatasetFacts(slug, owner, is_competition=is_competition).handle
        names = frozenset(filter(None, [handle, *(ids or "").split()]))
        own = (slug or name.rpartition("/")[2]).lower()
        datasets[iri] = KnownDataset(iri, own, owner and owner.lower(), version or 0, names)
    tables = [
        KnownTable(iri, graph, path, datasets[dataset], member, position)
        for graph, rows in state.tables.rows.items()
        for iri, path, dataset, member, position in rows
    ]
    return Resolver(sorted(tables, key=lambda table: table.iri), datasets.values())


class _Columns:
    """Remembers them from run to run, since lineage is worked out anew each time."""

    def __init__(self, view: View, ledger: Ledger, state: _State) -> None:
        self._view, self._ledger = view, ledger
        self._earlier, state.columns = state.columns, {}
        self._known = state.columns

    def of(self, table: KnownTable) -> list[tuple[str, bool]]:
        if table.iri not in self._known:
            stamp = self._ledger.files[table.graph].stamp
            earlier, columns = self._earlier.get(table.iri, (None, []))
            if earlier != stamp:
                rows = queries.run(self._view, "table_columns", table=NamedNode(table.iri))
                columns = [(name, is_numeric) for name, is_numeric in rows]
            self._known[table.iri] = stamp, columns
        return self._known[table.iri][1]


def _describe_links(
    view: View,
    graph: str,
    tables: dict[str, KnownTable],
    datasets: list[str],
    columns: Callable[[KnownTable], list[tuple[str, bool]]],
) -> Triples:
    notebook, triples = NamedNode(graph), Triples(_links_graph(graph))
    triples.add_all(notebook, KGLIDS.isPartOf, map(NamedNode, datasets))
    for read, table in tables.items():
        triples.add(NamedNode(read), PIPELINE.resolvesTo, NamedNode(table.iri))
    # By statement and operation name: each operation with its table, and whether it hit columns.
    steps = defaultdict(list)
    uses = queries.run(view, "notebook_uses", notebook=notebook) if tables else ()
    for user, role, read, selector, step in uses:
        if read not in tables:
            continue
        node, target = NamedNode(user), NamedNode(tables[read].iri)
        if selector is None:
            triples.add(node, PIPELINE.readsTable, target)
            continue
        names = select(msgspec.json.decode(selector, type=Selection), columns(tables[read]))
        triples.add_all(node, _COLUMN_LINKS[role], (iris.child(target, name) for name in names))
        if step:
            steps[user.rpartition("/")[0], step].append((node, target, bool(names)))
    for alike in steps.values():
        # After a merge, a column is sought in every table; the operation is on those that have it.
        for node, target, _ in [each for each in alike if each[2]] or alike:
            triples.add(node, PIPELINE.appliesToTable, target)
    return triples
