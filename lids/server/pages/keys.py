"""The keys of a database, each once, with all that speaks for it."""

from dataclasses import dataclass, field
from itertools import groupby

from pyoxigraph import NamedNode

from ...ontology.terms import DATA
from ...sind import findings
from ...sind.keys.decisions import INFERRED, REJECTED, settle_keys
from .reading import Reader, Row
from .wording import percent

# In the order in which their evidence is listed.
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
    statements = [list(parts) for _, parts in groupby(rows, lambda row: row.key)]
    statements.sort(key=lambda parts: list(_ORIGINS).index(parts[0].role))
    # A user's decision outlasts its columns, and a schema may name some that are not there.
    statements = [
        parts
        for parts in statements
        if not any(p.column_name is None or (p.referenced and not p.parent) for p in parts)
    ]
    claims, in_force = _settle(statements)
    keys: dict[object, Key] = {}
    measured: dict[object, list[str]] = {}
    for parts, claim in zip(statements, claims, strict=True):
        first, (origin, statement), identity = parts[0], _ORIGINS[parts[0].role], claim.identity
        if identity not in keys:
            keys[identity] = Key(*_sides(parts), origin, identity in in_force)
        if first.certainty is not None:
            keys[identity].is_inferred = True
            statement += f", with a certainty of {first.certainty:.2f}"
        keys[identity].evidence.append(statement)
        measured[identity] = _measures(parts) or measured.get(identity, [])
    for each, key in keys.items():
        key.evidence += measured[each]
        if not key.is_in_force and key.origin != REJECTED:
            key.evidence.append("Overruled by another key")
    return sorted(keys.values(), key=lambda key: (key.table.name, key.table.iri, key.table.columns))


def _settle(statements: list[list[Row]]) -> tuple[list[findings.Key], set[object]]:
    """Return each statement with its columns numbered, and the identities of the keys in force."""
    table_of = {part.column: part.table for parts in statements for part in parts}
    table_of |= {part.referenced: part.parent for parts in statements for part in parts}
    numbers, tables = {iri: number for number, iri in enumerate(table_of)}, list(table_of.values())
    claims = [
        findings.Key(
            tuple(numbers[part.column] for part in parts),
            tuple(numbers[part.referenced] for part in parts if part.referenced),
            origin=_ORIGINS[parts[0].role][0],
        )
        for parts in statements
    ]
    stated = [key for key in claims if key.origin != INFERRED]
    inferred = [key for key in claims if key.origin == INFERRED]
    return claims, {key.identity for key in settle_keys(stated, inferred, tables.__getitem__)}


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
