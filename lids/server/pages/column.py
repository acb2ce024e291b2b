"""The page of a column."""

from pyoxigraph import NamedNode

from ...catalog.table import load_columns, load_tables
from ...ontology.terms import KGLIDS
from . import lineage
from .figures import shown
from .join_sql import to_sql
from .joins import find_joins
from .keys import read_keys
from .naming import name_columns, name_tables
from .reading import Given, Page, Reader, item_of
from .table import COLUMNS_PER_PAGE, MOST_JOINS, key_marks


def page(reader: Reader, given: Given) -> Page:
    node = item_of(given)
    facts = reader.facts(node, KGLIDS.Column)
    (table,), (position,) = facts["kglids:isPartOf"], facts["data:hasPosition"]
    stored = load_tables(reader, table=NamedNode(table))
    (column,) = load_columns(reader, stored, range(position, position + 1))
    keys = read_keys(reader, [table])
    joins = find_joins(reader, table, [column.iri], keys)
    joins = [join for join in joins if column.name in (*join.here.columns, *join.copies)]
    alike = reader.ask("pages/similar_columns", column=node)
    named = name_columns(reader, (row.iri for row in alike))
    return "column", {
        "table": name_tables(reader, [table])[table],
        "table_page": position // COLUMNS_PER_PAGE + 1,
        "facts": facts,
        "column": shown(column),
        "marks": key_marks(keys, table).get(column.name, []),
        "check": reader.ask("quality/issues", table=NamedNode(table)),
        "joins": [(join, to_sql([join])) for join in joins[:MOST_JOINS]],
        "sources": lineage.sources(reader, [table], column.name),
        "uses": lineage.uses(reader, table, column.name),
        "readers": reader.ask("pages/column_readers", column=node),
        "similar": [(named[row.iri], row) for row in alike if row.iri in named],
    }
