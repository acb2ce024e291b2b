"""The triples of a table and its columns."""

from collections.abc import Callable, Iterable, Sequence

import msgspec
from pyoxigraph import NamedNode

from ...catalog.describe import describe_profile
from ...catalog.labels import add_named
from ...catalog.settings import Settings
from ...ontology import iris
from ...ontology.terms import DATA, KGLIDS, PROV, SCHEMA
from ...ontology.triples import Triples
from ...profiler.profile import TableProfile
from ...tables.options import DETECT
from ...tables.readers import TableReader
from ..scan import Entry
from .files import describe_file
from .lineage import describe_view


def describe_tables(
    entry: Entry, tables: Iterable[tuple[TableReader, TableProfile]], settings: Settings
) -> Triples:
    triples, file = describe_file(entry)
    options = settings.reading_of(str(entry.location)).text
    for position, (table, profile) in enumerate(tables):
        node, location = entry.table_iri(table.member), entry.location
        name = table.member or location.name
        add_named(triples, node, KGLIDS.Table, name, table.member or location.stem)
        triples.add(node, KGLIDS.isPartOf, NamedNode(entry.datasets[0].iri))
        triples.add(node, PROV.wasDerivedFrom, file)
        triples.add(node, DATA.hasFilePath, str(location))
        triples.add(node, DATA.hasPathInDataset, entry.path_in_dataset or None)
        triples.add(node, DATA.hasMemberName, table.member)
        triples.add(node, DATA.hasPosition, position if table.member else None)
        if options != DETECT:
            triples.add(node, DATA.hasReadingOptions, msgspec.json.encode(options).decode())
        triples.add(node, SCHEMA.description, table.description)
        describe_profile(triples, node, profile, settings)
        for column in profile.columns:
            if text := table.descriptions.get(column.name):
                triples.add(iris.child(node, column.name), SCHEMA.description, text)
        _describe_keys(triples, table, entry.table_iri)
        for view in table.views:
            warnings = describe_view(triples, str(location), view.name, view.sql, view.dialect)
            triples.add_all(node, DATA.hasWarning, warnings)
    return triples


def _describe_keys(
    triples: Triples, table: TableReader, table_iri: Callable[[str | None], NamedNode]
) -> None:
    node = table_iri(table.member)

    def add_key(label: str, kind: NamedNode, columns: Sequence[str]) -> list[NamedNode]:
        key = iris.aside(node, label)
        triples.add(node, DATA.hasDeclaredKey, key)
        triples.add_type(key, kind)
        parts = [iris.aside(key, str(position)) for position in range(len(columns))]
        for position, (part, column) in enumerate(zip(parts, columns, strict=True)):
            triples.add(key, DATA.hasKeyPart, part)
            triples.add_type(part, DATA.KeyPart)
            triples.add(part, DATA.hasPosition, position)
            triples.add(part, DATA.hasKeyColumn, iris.child(node, column))
        return parts

    if table.primary_key:
        add_key("declared-primary-key", DATA.PrimaryKey, table.primary_key)
    for number, key in enumerate(table.foreign_keys):
        parts = add_key(f"declared-foreign-key-{number}", DATA.ForeignKey, key.columns)
        parent = table_iri(key.referenced_table)
        for part, column in zip(parts, key.referenced_columns, strict=True):
            triples.add(part, DATA.hasReferencedColumn, iris.child(parent, column))
