"""The keys of some tables, each once, with all that speaks for it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from rapidfuzz import fuzz

from ...ontology.terms import DATA
from ...sind import findings
from ...sind.keys.decisions import INFERRED, REJECTED, settle_keys
from .naming import NamedColumn, NamedTable, name_columns, nodes
from .reading import Reader, Row
from .wording import percent

# In the order in which their evidence is listed.
_ORIGINS = {
    DATA.hasRejectedKey.value: ("rejected", "Rejected by a user"),
    DATA.hasConfirmedKey.value: ("confirmed", "Confirmed by a user"),
    DATA.hasDeclaredKey.value: ("declared", "Declared in the schema"),
    DATA.hasInferredKey.value: ("inferred", "Inferred from values and names"),
}
Pair = tuple[NamedColumn, NamedColumn]  # a child's column, and its parent's


@dataclass(frozen=True)
class Side:
    parts: tuple[NamedColumn, ...]

    @property
    def table(self) -> NamedTable:
        return self.parts[0].table

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.parts)


@dataclass
class Key:
    own: Side
    parent: Side | None  # none for a primary key
    origin: str
    is_in_force: bool = False
    certainty: float | None = None  # where it was inferred, whatever else it is
    share: float | None = None  # of the filled rows, those that match exactly
    copies: list[Pair] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)

    @property
    def pairs(self) -> list[Pair]:
        return list(zip(self.own.parts, self.parent.parts if self.parent else (), strict=False))


def read_keys(reader: Reader, tables: Iterable[str]) -> list[Key]:
    """Return the keys of the tables, and those by which any other table refers to them."""
    wanted = set(tables)
    children = (row.child for row in reader.ask("pages/children", tables=nodes(wanted)))
    rows = reader.ask("pages/keys", tables=nodes([*wanted, *children]))
    owners = nodes(row.table for row in rows if row.referenced)
    copies = [(r.column, r.original) for r in reader.ask("pages/copied_columns", tables=owners)]
    mentioned = [*copies, *((row.column, row.referenced) for row in rows)]
    columns = name_columns(reader, (iri for pair in mentioned for iri in pair if iri))
    keys = _merge([list(parts) for _, parts in groupby(rows, lambda row: row.key)], columns)
    _attach_copies(keys, [(columns[a], columns[b]) for a, b in copies if {a, b} <= columns.keys()])
    _settle(keys, list(columns.values()))
    # A child's primary key tells how often it repeats a parent.
    keys = [k for k in keys if not k.parent or {k.own.table.iri, k.parent.table.iri} & wanted]
    return sorted(keys, key=lambda key: (key.own.table.name, key.own.table.iri, key.own.columns))


def _merge(stated: list[list[Row]], columns: Mapping[str, NamedColumn]) -> list[Key]:
    keys: dict[object, Key] = {}
    measured: dict[object, list[str]] = {}
    for parts in sorted(stated, key=lambda parts: list(_ORIGINS).index(parts[0].role)):
        own, referenced = [p.column for p in parts], [p.referenced for p in parts if p.referenced]
        # A user's decision outlasts its columns, and a schema may name some that are not there.
        if not columns.keys() >= {*own, *referenced}:
            continue
        first, (origin, statement) = parts[0], _ORIGINS[parts[0].role]
        identity = frozenset((part.column, part.referenced) for part in parts)
        if identity not in keys:
            child, parent = (Side(tuple(columns[i] for i in side)) for side in (own, referenced))
            keys[identity] = Key(child, parent if referenced else None, origin)
        key = keys[identity]
        if first.certainty is not None:
            key.certainty = first.certainty
            statement += f", with a certainty of {first.certainty:.2f}"
        key.evidence.append(statement)
        measured[identity] = _measure(key, first) or measured.get(identity, [])
    for each, key in keys.items():
        key.evidence += measured[each]
    return list(keys.values())


def _settle(keys: list[Key], columns: list[NamedColumn]) -> None:
    """Mark the keys that are in force, as the Python calls choose them."""
    numbers = {column: number for number, column in enumerate(columns)}
    claims = [
        findings.Key(
            tuple(numbers[column] for column in key.own.parts),
            tuple(numbers[parent] for _, parent in key.pairs),
            origin=key.origin,
            copies=tuple((numbers[copy], numbers[original]) for copy, original in key.copies),
        )
        for key in keys
    ]
    stated = [claim for claim in claims if claim.origin != INFERRED]
    inferred = [claim for claim in claims if claim.origin == INFERRED]
    in_force = {k.identity for k in settle_keys(stated, inferred, lambda n: columns[n].table)}
    for key, claim in zip(keys, claims, strict=True):
        key.is_in_force = claim.identity in in_force
        if not key.is_in_force and key.origin != REJECTED:
            key.evidence.append("Overruled by another key")


def _measure(key: Key, first: Row) -> list[str]:
    """What was counted of a single column says nothing of a key of several."""
    column, is_single = key.own.parts[0], len(key.own.parts) == 1
    if not key.parent:
        counts = f"{column.distinct:,} distinct values in {column.table.rows:,} rows"
        return [counts] if is_single else []
    exact = first.exact if is_single and first.exact is not None else first.share
    if exact is None:
        return []
    key.share, measures = exact, [f"{percent(exact)} of filled rows match exactly"]
    if is_single and first.approximate:
        measures.append(f"{percent(first.approximate)} miss by a typo")
    return measures


def _attach_copies(keys: list[Key], copies: list[Pair]) -> None:
    """Give each repeated column to its key. Of several roles, the names tell which is meant."""
    roles = defaultdict(list)
    for key in keys:
        if key.parent and key.certainty is not None:
            roles[key.own.table.iri, key.parent.table.iri].append(key)
    for pair in sorted(copies, key=lambda pair: pair[0].name):
        if between := roles[pair[0].table.iri, pair[1].table.iri]:
            nearest = max(between, key=lambda key: fuzz.ratio(key.own.columns[0], pair[0].name))
            nearest.copies.append(pair)
