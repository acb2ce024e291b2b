"""The answers to an assistant's calls. A worker makes each, from the copy without sketches."""

from typing import Any

from pyoxigraph import NamedNode

from ...catalog.lineage import KnownTables
from ...catalog.table import Column, load_columns, load_tables
from ...errors import LidsError, UnknownTableError, nearest
from ...ontology.iris import RESOURCE
from ...ontology.terms import KGLIDS
from ...queries import run
from ..copies import Copy
from ..pages import finding, reader_of
from ..pages.join_sql import to_sql
from ..pages.joins import MOST_HOPS, Join, find_joins, find_path
from ..pages.keys import Key, read_keys
from ..pages.lineage import Flow, sources, uses
from ..pages.naming import find_table
from ..pages.reading import Reader
from ..pages.wording import id_of
from .shortening import to_json

LONGEST_ERROR = 1500
_MOST_COLUMNS, _MOST_LISTED, _MOST_VALUES = 60, 20, 5


def search(copy: Copy, text: str, limit: int) -> str:
    reader, answer, cuts = reader_of(copy), dict[str, Any](), []
    for kind in ("tables", "columns", "datasets", "notebooks"):
        if text.strip() or kind != "columns":
            entries, total = finding.find(reader, kind, text.strip(), slice(limit))
            answer[kind] = [
                {
                    "table" if kind == "columns" else "id": id_of(entry.table or entry.iri),
                    "name": entry.name,
                    "in": entry.context or None,
                    "note": entry.note or None,
                    "why": entry.why or None,
                }
                for entry in entries
            ]
            cuts.append(_first(kind, limit, total))
    return to_json(answer, *cuts)


def describe_table(copy: Copy, wanted: str, first: int) -> str:
    reader = reader_of(copy)
    table = find_table(reader, wanted)
    facts = reader.facts(node := NamedNode(table.iri), KGLIDS.Table)
    width, end = facts["data:hasColumnCount"][0], first + _MOST_COLUMNS
    columns = load_columns(reader, load_tables(reader, table=node), range(first, end))
    keys, check = read_keys(reader, [table.iri]), reader.ask("quality/issues", table=node)
    primary = [k for k in keys if k.is_in_force and not k.parent and k.own.table == table]
    lists: dict[str, list[Any]] = {
        "joins": list(map(_join, find_joins(reader, table.iri, keys=keys))),
        "issues": [
            {name: getattr(row, name) for name in ("severity", "kind", "column", "rows", "text")}
            for row in check
            if row.kind
        ],
        "read_by": [id_of(row.iri) for row in reader.ask("pages/readers", table=node)],
    }
    state = "out of date" if check and check[0].is_out_of_date else "done" if check else "not run"
    answer = {
        "id": table.id,
        "name": table.title,
        "dataset": table.dataset_name,
        "path": table.path,
        "description": next(iter(facts["schema:description"]), None),
        "rows": table.rows,
        "primary_key": next(map(_primary_key, primary), None),
        "columns": list(map(_column, columns)),
        "check": state,
        "warnings": facts["data:hasWarning"] or None,
        **{name: items[:_MOST_LISTED] for name, items in lists.items()},
    }
    cuts = [_first(name, _MOST_LISTED, len(items)) for name, items in lists.items()]
    more = f"There are {width:,} columns; `first_column`, from 0, chooses where the list begins."
    return to_json(answer, more * (first > 0 or end < width), *cuts)


def join_path(copy: Copy, source: str, target: str) -> str:
    reader = reader_of(copy)
    start, end = find_table(reader, source), find_table(reader, target)
    if not (hops := find_path(reader, start.iri, end.iri)):
        note = (
            f"No chain of up to {MOST_HOPS} joins is known from {start.id} to {end.id}. "
            "`lids sind GRAPH --keys` infers keys, if it has not been run."
        )
        return to_json({"joins": [], "note": note})
    joins = [
        {"from": best.here.table.id, **_join(best), "alternatives": [*map(_join, rest)] or None}
        for best, *rest in hops
    ]
    is_guess = any(best.origin == "overlap" for best, *_ in hops)
    doubt = "A join here rests on shared values alone, which can be chance." if is_guess else None
    return to_json({"joins": joins, "sql": to_sql([best for best, *_ in hops]), "note": doubt})


def lineage(copy: Copy, wanted: str, column: str | None) -> str:
    reader = reader_of(copy)
    known = reader.keep(_known_tables)
    if exact := [iri for iri in (wanted, RESOURCE + wanted) if iri in known.names]:
        tables = exact
    else:
        try:
            tables = known.find(wanted)
        except UnknownTableError:
            tables = [find_table(reader, wanted).iri]
    derived = [flow for table in tables for flow in uses(reader, table, column)]
    flows = sources(reader, tables, column)
    if column and not (flows or derived):
        whole = [*sources(reader, tables), *(f for table in tables for f in uses(reader, table))]
        names = {n for flow in whole for own, taken in flow.columns.items() for n in (own, *taken)}
        raise LidsError(f"No lineage is known of a column {column!r}.{nearest(column, names)}")
    return to_json(
        {
            "tables": list(map(id_of, tables)),
            "derived_from": list(map(_flow, flows)),
            "feeds": list(map(_flow, derived)),
        }
    )


def _known_tables(reader: Reader) -> KnownTables:
    return KnownTables(run(reader, "lineage/tables"))


def _first(name: str, shown: int, total: int) -> str:
    return f"`{name}` has the first {shown} of {total:,}." * (total > shown)


def _column(column: Column) -> dict[str, Any]:
    is_labelled = column.minimum is None and not column.sensitivity
    return {
        "name": column.name,
        "type": column.type,
        "role": column.role,
        "missing": column.missing or None,
        "distinct": column.distinct,
        "min": column.minimum,
        "max": column.maximum,
        "commonest": [value for value, _ in column.frequent[:_MOST_VALUES] if is_labelled] or None,
        "estimated": [name for name in column.estimated if name == "distinct"] or None,
        "sensitivity": column.sensitivity,
        "sensitive_kind": column.sensitive_kind,
    }


def _primary_key(key: Key) -> dict[str, Any]:
    certainty = round(key.certainty or 0, 2) if key.origin == "inferred" else None
    return {"columns": key.own.columns, "origin": key.origin, "certainty": certainty}


def _join(join: Join) -> dict[str, Any]:
    return {
        "columns": join.here.columns,
        "refers_to" if join.leaves else "referred_to_by": join.there.table.id,
        "other_columns": join.there.columns,
        "evidence": join.evidence,
        "effect": join.effect,
    }


def _flow(flow: Flow) -> dict[str, Any]:
    return {
        "table": flow.target.name,
        "source_table": flow.source.name,
        "pipeline": flow.path,
        "hops": flow.hops,
        "columns": list(flow.columns.items()) or None,
    }
