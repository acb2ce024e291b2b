"""Link statements and operations to the tables and columns that they use."""

from collections import defaultdict
from functools import lru_cache

import msgspec
from pyoxigraph import NamedNode

from ... import queries
from ...graph import View, Writer
from ...ontology import iris
from ...ontology.terms import KGLIDS, PIPELINE
from ...ontology.triples import Triples
from ..abstractor import Selection
from ..abstractor.selection import select
from ..ledger import Ledger
from ..progress import progress_bar
from ..scan.entries import DatasetFacts
from ..scan.scanner import digest
from .resolver import KnownDataset, KnownTable, Resolver

_FILE = "notebook-links.json"
_COLUMN_LINKS = {
    PIPELINE.namesSelection.value: PIPELINE.readsColumn,
    PIPELINE.predictsSelection.value: PIPELINE.predictsColumn,
    PIPELINE.appliesToSelection.value: PIPELINE.appliesToColumn,
}


class _Linked(msgspec.Struct, array_like=True):
    """What a notebook asks for, kept so that a new table costs no query over all notebooks."""

    stamp: str
    declared: list[str]
    inputs: list[tuple[str, str, str | None]]  # IRI, path and member
    written: str = ""  # a digest of all that its links were made from


def link_notebooks(writer: Writer, ledger: Ledger, *, progress: bool) -> None:
    """Rewrite the links of each notebook that changed, or whose tables did."""
    path, stamps = writer.file(_FILE), ledger.stamps("notebook")
    linked = msgspec.json.decode(path.read_bytes(), type=dict[str, _Linked]) if path else {}
    if not linked and not stamps:
        return
    for graph in linked.keys() - stamps.keys():
        writer.replace(_links_graph(graph))
        del linked[graph]
    resolver, columns = _load_resolver(writer), _Columns(writer)
    rewritten = []
    with progress_bar("Linking notebooks", len(stamps), shown=progress) as bar:
        for graph, stamp in stamps.items():
            if graph not in linked or linked[graph].stamp != stamp:
                linked[graph] = _load_needs(writer, graph, stamp)
            needs, notebook = linked[graph], ledger.files[graph].path
            tables = {
                read: table
                for read, spelled, member in needs.inputs
                if (table := resolver.resolve(spelled, member, notebook, needs.declared))
            }
            homes = resolver.datasets(needs.declared) + [t.dataset for t in tables.values()]
            datasets = sorted({dataset.iri for dataset in homes})
            basis = [(read, t.iri, ledger.files[t.graph].stamp) for read, t in tables.items()]
            if needs.written != (written := digest(basis, datasets)):
                triples = _describe_links(writer, graph, tables, datasets, columns)
                rewritten.append((triples.graph, bytes(triples)))
                needs.written = written
            bar.update()
    # Written last, since each query would otherwise wait for a load of its own.
    for name, quads in rewritten:
        writer.replace(name, quads)
    writer.write_file(_FILE, msgspec.json.encode(linked))


def _links_graph(notebook: str) -> NamedNode:
    return iris.aside(NamedNode(notebook), "links")


def _load_needs(view: View, graph: str, stamp: str) -> _Linked:
    rows = queries.run(view, "notebook_inputs", notebook=NamedNode(graph)).rows
    declared = sorted(source for *_, source in rows if source)
    return _Linked(stamp, declared, sorted(row[:3] for row in rows if row[0]))


def _load_resolver(view: View) -> Resolver:
    datasets = {}
    for iri, name, slug, owner, version, is_competition, ids in queries.run(view, "dataset_names"):
        handle = DatasetFacts(slug, owner, is_competition=is_competition).handle
        names = frozenset(filter(None, [handle, *(ids or "").split()]))
        own = (slug or name.rpartition("/")[2]).lower()
        datasets[iri] = KnownDataset(iri, own, owner and owner.lower(), version or 0, names)
    tables = [
        KnownTable(iri, graph, path, datasets[dataset], member, position)
        for iri, graph, path, dataset, member, position in queries.run(view, "table_paths")
    ]
    return Resolver(sorted(tables, key=lambda table: table.iri), datasets.values())


class _Columns:
    def __init__(self, view: View) -> None:
        self._view = view
        self.of = lru_cache(maxsize=1024)(self._load)

    def _load(self, table: str) -> list[tuple[str, bool]]:
        rows = queries.run(self._view, "table_columns", table=NamedNode(table))
        return [(name, is_numeric) for name, is_numeric in rows]


def _describe_links(
    view: View, graph: str, tables: dict[str, KnownTable], datasets: list[str], columns: _Columns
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
        names = select(msgspec.json.decode(selector, type=Selection), columns.of(target.value))
        triples.add_all(node, _COLUMN_LINKS[role], (iris.child(target, name) for name in names))
        if step:
            steps[user.rpartition("/")[0], step].append((node, target, bool(names)))
    for alike in steps.values():
        # After a merge, a column is sought in every table; the operation is on those that have it.
        for node, target, _ in [each for each in alike if each[2]] or alike:
            triples.add(node, PIPELINE.appliesToTable, target)
    return triples
