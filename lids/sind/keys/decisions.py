"""Keys in the graph, and whose word counts: the user's, then the schema's, then the models'."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace
from pyoxigraph import NamedNode

from ... import queries
from ...catalog.decisions import key_name
from ...graph import View, Writer
from ...ontology import iris
from ...ontology.terms import DATA
from ...ontology.triples import Triples
from ..findings import Key
from ..schema import Schema

INFERRED, DECLARED, CONFIRMED, REJECTED = "inferred", "declared", "confirmed", "rejected"
_PROPERTIES = {
    INFERRED: DATA.hasInferredKey,
    DECLARED: DATA.hasDeclaredKey,
    CONFIRMED: DATA.hasConfirmedKey,
    REJECTED: DATA.hasRejectedKey,
}


def stated_keys(view: View, schema: Schema) -> list[Key]:
    """Return the keys that a schema or a user has stated, if all their columns are there."""
    numbers = {column.iri: column.number for column in schema.columns}
    keys = []
    for origin in (CONFIRMED, DECLARED, REJECTED):
        parts = defaultdict[str, list[tuple[str, str | None]]](list)
        for key, column, referenced in queries.run(view, "sind/keys", property=_PROPERTIES[origin]):
            parts[key].append((column, referenced))
        for pairs in parts.values():
            own, other = [column for column, _ in pairs], [iri for _, iri in pairs if iri]
            if numbers.keys() >= {*own, *other}:
                columns, referenced = (tuple(numbers[i] for i in side) for side in (own, other))
                keys.append(Key(columns, referenced, origin=origin))
    return keys


def keys_in_force(schema: Schema, stated: Sequence[Key], inferred: Sequence[Key]) -> list[Key]:
    return settle_keys(stated, inferred, lambda number: schema.columns[number].table)


def settle_keys(
    stated: Sequence[Key], inferred: Sequence[Key], table_of: Callable[[int], object]
) -> list[Key]:
    """Keep one primary key for a table, and for the same columns the parents of one origin.

    `stated` has the confirmed keys before the declared ones.
    """
    dismissed = {key.identity for key in stated if key.origin == REJECTED}
    found = {key.identity: key for key in inferred}
    meant = {pair for key in stated if key.origin != REJECTED for pair in key.pairs}
    settled_by: dict[object, str] = {}
    kept = []
    # An inferred key gives way to a stated one for the same relationship, either way round.
    open_ = (key for key in inferred if meant.isdisjoint((*key.copies, *_reversed(key))))
    for key in (*stated, *_not_rejected(open_, frozenset(dismissed))):
        question = frozenset(key.columns) if key.referenced else table_of(key.columns[0])
        if key.identity in dismissed or settled_by.setdefault(question, key.origin) != key.origin:
            continue
        dismissed.add(key.identity)
        same = found.get(key.identity, key)
        kept.append(replace(key, share=same.share, copies=same.copies))
    return kept


def _reversed(key: Key) -> list[tuple[int, int]]:
    return [(other, own) for own, other in (*key.pairs, *key.copies)]


def _not_rejected(keys: Iterable[Key], rejected: frozenset[object]) -> Iterator[Key]:
    """A key that was rejected gives way to one that was level with it."""
    for key in keys:
        side = "referenced" if key.referenced else "columns"
        others = (replace(key, **{side: each}, share=None, copies=()) for each in key.alternatives)
        if left := [each for each in (key, *others) if each.identity not in rejected]:
            yield replace(left[0], alternatives=tuple(getattr(each, side) for each in left[1:]))


def describe_key(triples: Triples, schema: Schema, key: Key) -> None:
    table, node = _nodes(schema, key, key.origin)
    triples.add(table, _PROPERTIES[key.origin], node)
    triples.add_type(node, DATA.ForeignKey if key.referenced else DATA.PrimaryKey)
    if key.origin == INFERRED:
        triples.add(node, DATA.withCertainty, key.score)
        triples.add(node, DATA.withExactShare, key.share if key.referenced else None)
        for pair in key.copies:
            copy, original = (NamedNode(schema.columns[number].iri) for number in pair)
            triples.add(copy, DATA.isCopyOf, original)
    for position, number in enumerate(key.columns):
        part = iris.aside(node, str(position))
        triples.add(node, DATA.hasKeyPart, part)
        triples.add_type(part, DATA.KeyPart)
        triples.add(part, DATA.hasPosition, position)
        triples.add(part, DATA.hasKeyColumn, NamedNode(schema.columns[number].iri))
        if key.referenced:
            parent = schema.columns[key.referenced[position]]
            triples.add(part, DATA.hasReferencedColumn, NamedNode(parent.iri))


def record_decision(writer: Writer, schema: Schema, key: Key, origin: str | None) -> None:
    """Confirm or reject a key, or with None take that back.

    Each decision is a named graph that rests on no file, so no ingest drops it.
    """
    table, node = _nodes(schema, key, "decided")
    triples = Triples(node)
    if origin:
        describe_key(triples, schema, Key(key.columns, key.referenced, origin=origin))
    writer.replace(triples)
    if origin == CONFIRMED:
        for earlier in _superseded(stated_keys(writer, schema), schema, key, table):
            writer.replace(_nodes(schema, earlier, "decided")[1])


def _superseded(keys: Iterable[Key], schema: Schema, key: Key, table: NamedNode) -> list[Key]:
    """The primary keys that were confirmed for the table before this one."""
    return [
        other
        for other in keys
        if other.origin == CONFIRMED
        and not (key.referenced or other.referenced)
        and schema.columns[other.columns[0]].table.iri == table.value
        and other.identity != key.identity
    ]


def _nodes(schema: Schema, key: Key, label: str) -> tuple[NamedNode, NamedNode]:
    """Return the key's table, and an IRI for the key that depends only on its columns' IRIs."""
    columns = schema.columns
    parts: Sequence[tuple[int, ...]] = key.pairs or [(number,) for number in key.columns]
    name = key_name([columns[number].iri for number in part] for part in parts)
    table = NamedNode(columns[key.columns[0]].table.iri)
    return table, iris.aside(table, f"{label}-key-{name}")
