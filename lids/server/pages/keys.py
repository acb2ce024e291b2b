"""The keys of a database, each once, with all that speaks for it."""

from dataclasses import dataclass, field
from itertools import groupby

from pyoxigraph import NamedNode

from ...ontology.terms import DATA
from .reading import Reader, Row
from .wording import percent

# Whose word counts first.
_ORIGINS = {
    DATA.hasRejectedKey.value: ("rejected", "Rejected by a user"),
    DATA.hasConfirmedKey.value: ("confirmed", "Confirmed by a user"),
    DATA.hasDeclaredKey.value: ("declared", "Declared in the schema"),
    DATA.hasInferredKey.value: ("inferred", "Inferred from values and names"),
}


@dataclass(frozen=True)
class Side:
    iri: str  # of the table
    name: str
    columns: tuple[str, ...]


@dataclass
class Key:
    table: Side
    parent: Side | None  # none for a primary key
    origin: str
    is_in_force: bool
    is_inferred: bool = False  # whatever else it is
    evidence: list[str] = field(default_factory=list)


def read_keys(reader: Reader, dataset: NamedNode) -> list[Key]:
    rows = reader.ask("pages/keys", dataset=dataset)
    stated = [list(parts) for _, parts in groupby(rows, lambda row: row.key)]
    keys: dict[object, Key] = {}
    measured: dict[object, list[str]] = {}
    settled_by: dict[object, str] = {}
    for parts in sorted(stated, key=lambda parts: list(_ORIGINS).index(parts[0].role)):
        # A user's decision outlasts its columns, and a schema may name some that are not there.
        if any(p.column_name is None or (p.referenced and not p.parent) for p in parts):
            continue
        first, (origin, statement) = parts[0], _ORIGINS[parts[0].role]
        identity = frozenset((part.column, part.referenced) for part in parts)
        if identity not in keys:
            table, parent = _sides(parts)
            question = (table.iri, parent and frozenset(table.columns))
            holds = origin != "rejected" and settled_by.setdefault(question, origin) == origin
            keys[identity] = Key(table, parent, origin, holds)
        if first.certainty is not None:
            keys[identity].is_inferred = True
            statement += f", with a certainty of {first.certainty:.2f}"
        keys[identity].evidence.append(statement)
        measured[identity] = _measures(parts) or measured.get(identity, [])
    for each, key in keys.items():
        key.evidence += measured[each]
        if not key.is_in_force and key.origin != "rejected":
            key.evidence.append("Overruled by another key")
    return sorted(keys.values(), key=lambda key: (key.table.name, key.table.iri, key.table.columns))


def _sides(parts: list[Row]) -> tuple[Side, Side | None]:
    first = parts[0]
    table = Side(first.table, first.table_name, tuple(part.column_name for part in parts))
    referenced = tuple(part.referenced_name for part in parts)
    return table, Side(first.parent, first.parent_name, referenced) if first.parent else None


def _measures(parts: list[Row]) -> list[str]:
    """What was counted of a single column says nothing of a key of several."""
    first, is_single = parts[0], len(parts) == 1
    if not first.parent:
        counts = f"{first.distinct:,} distinct values in {first.total:,} rows"
        return [counts] if is_single else []
    exact = first.exact if is_single and first.exact is not None else first.share
    measures = [] if exact is None else [f"{percent(exact)} of filled rows match exactly"]
    if is_single and first.approximate:
        measures.append(f"{percent(first.approximate)} miss by a typo")
    return measures
