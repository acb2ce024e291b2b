"""Tell one content of a file from another, wherever the file lies."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pyoxigraph import NamedNode, Store

from ...catalog.type_rules import TypeRule
from ...graph.ledger import KnownFile, Record, digest
from ...ontology import iris
from ...ontology.terms import DATA, DCAT, SCHEMA
from ...ontology.triples import storable
from ...outputs import content_digest
from ...tables.location import Location, open_archive
from ...tables.sources import Remote
from ..scan import Entry

# Format 1 and exports hold no digests, so there a file is known by its description.
DESCRIBED = "described-"
_COUNTS = (DATA.hasRowCount, DATA.hasDistinctValueCount, DATA.hasMeanValue)
_LOGS = ("-wal", ".wal")  # a database's latest rows may be only in such a file beside it


def fingerprint(entry: Entry) -> str:
    """Digest the entry's bytes. Neither its name nor its times count."""
    if entry.location.is_in_database:
        return _of_location(entry.location)
    if not entry.pieces:
        if isinstance(entry.location.file, Remote) and not entry.location.members:
            return entry.stamp  # the store's own digests, of its logs too
        logs = filter(None, map(entry.location.beside, _LOGS))
        filled = [log for log in logs if log.members or log.stored_bytes]
        return "".join(map(_of_location, [entry.location, *filled]))
    folder = str(entry.location)
    return digest(
        [(ascii(str(piece).removeprefix(folder)), _of_location(piece)) for piece in entry.pieces]
    )


def _of_location(location: Location) -> str:
    if location.members:
        archive = open_archive(location.archive)
        member = archive.getinfo(location.members[-1])
        return f"{member.file_size}-{member.CRC}"
    file = location.file
    return file.content_digest() if isinstance(file, Remote) else content_digest(file)


def fingerprint_description(store: Store, graph: str) -> str:
    """Digest the facts about a file's tables that every release and every export has."""
    names = _values(store, graph, SCHEMA.name)
    members = _values(store, graph, DATA.hasMemberName)
    facts = [
        (
            predicate.value,
            (members if predicate == DATA.hasRowCount else names).get(node, ""),
            _rounded(value) if predicate == DATA.hasMeanValue else value,
        )
        for predicate in _COUNTS
        for node, value in _values(store, graph, predicate).items()
    ]
    return DESCRIBED + digest(stored_size(store, graph), sorted(facts))


def _rounded(mean: str) -> str:
    """The last digits depend on the order of summing."""
    with suppress(ValueError):
        return f"{float(mean):.10g}"
    return mean


def is_as_in_format_1(
    record: Record, entry: Entry, models: Mapping[str, str], rules: Sequence[TypeRule]
) -> bool:
    """Whether format 1's stamp shows a file to be unchanged, however it is described today."""
    place = storable(f"{entry.location}\0{entry.path_in_dataset}")
    facts = entry.stamp, entry.detail, entry.facts, [dataset.iri for dataset in entry.datasets]
    return not record.content and record.stamp == digest(1, *facts, place, (models, rules))


def stored_size(store: Store, graph: str) -> int:
    file = iris.aside(NamedNode(graph), "file").value
    return int(_values(store, graph, DCAT.byteSize).get(file, -1))


def known_file(store: Store, graph: str, record: Record) -> KnownFile:
    """Return what to remember of a file, while its description is still in `store`."""
    members = _values(store, graph, DATA.hasMemberName)
    tables = {members.get(node, ""): node for node in _values(store, graph, DATA.hasRowCount)}
    content = record.content or (fingerprint_description(store, graph) if tables else "")
    size = stored_size(store, graph)
    return KnownFile(graph, record.path, size, content, record.file_stamp, tables)


def _values(store: Store, graph: str, predicate: NamedNode) -> dict[str, str]:
    """Not a query: the writer would first wait for all that it has yet to load."""
    quads = store.quads_for_pattern(None, predicate, None, NamedNode(graph))
    return {quad.subject.value: quad.object.value for quad in quads}  # type: ignore[union-attr]
