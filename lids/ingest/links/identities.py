"""Decide which names in code, and which stored tables, are one and the same table.

Mentions that are spelled alike in one folder are the same. Any other is taken for the nearest
table of its plain name, unless one of the two is made from the other.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from pyoxigraph import NamedNode

from ...ontology import iris
from ...tables.location import split_suffix
from ..abstractor import Input, Output
from ..abstractor.model import UNKNOWN
from ..describe.lineage import Summary
from .resolver import DEFAULT_SCHEMAS, KnownTable, Resolver, database_name, is_remote, slashed

_MOST_NAMESAKES = 50  # with more at the same distance, none is the obvious one
_IN_MEMORY = ":memory:"


class Evidence(IntEnum):
    """How well a table is known. One is only ever taken for a better known one."""

    READ = 0
    QUERY = 1
    APPEND = 2
    DECLARE = 3
    CREATE = 4
    STORED = 5


@dataclass(eq=False)
class Code:
    """A pipeline or a view."""

    node: NamedNode
    path: str
    summary: Summary
    files: dict[int, KnownTable]  # the stored tables that its paths resolve to, by input
    reads: list["Identity"] = field(default_factory=list)  # by input
    writes: list["Identity"] = field(default_factory=list)  # by output

    @property
    def folder(self) -> str:
        return posixpath.dirname(slashed(self.path))


@dataclass(eq=False)
class Identity:
    """A table that is stored, or that code names."""

    iri: str
    name: str
    spelling: Input
    folder: str
    stored: KnownTable | None = None
    owner: Code | None = None  # the first to mention a table that is not stored
    evidence: Evidence = Evidence.READ
    is_private: bool = False  # to its pipeline
    writers: list[tuple[Code, int]] = field(default_factory=list)
    same_as: "Identity | None" = None

    @property
    def final(self) -> "Identity":
        return self.same_as.final if self.same_as else self

    @property
    def is_file(self) -> bool:
        return self.spelling.schema is None

    def sources(self) -> Iterator["Identity"]:
        for code, number in self.writers:
            yield from (code.reads[index].final for index in code.summary.outputs[number].inputs)


def identify(
    codes: Sequence[Code], resolver: Resolver, columns: Callable[[KnownTable], Sequence[str]]
) -> None:
    """Fill in the `reads` and `writes` of each code."""
    mentions = _Mentions(resolver)
    for code in codes:
        code.writes = [mentions.written(code, n) for n in range(len(code.summary.outputs))]
    for code in codes:
        code.reads = [mentions.read(code, index) for index in range(len(code.summary.inputs))]
    _Namesakes(mentions, resolver, columns).merge()
    for code in codes:
        code.reads = [identity.final for identity in code.reads]
        code.writes = [identity.final for identity in code.writes]


def plain_name(spelling: Input) -> str:
    if spelling.member and (spelling.schema is not None or not spelling.member.isdecimal()):
        return spelling.member
    return split_suffix(_file_name(spelling))[0]


def _file_name(spelling: Input) -> str:
    return slashed(spelling.path).partition("?")[0].rstrip("/").rpartition("/")[2]


class _Mentions:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.found: dict[Hashable, Identity] = {}

    def written(self, code: Code, number: int) -> Identity:
        output = code.summary.outputs[number]
        target = output.target
        if target.schema is None:
            stored = self._resolver.at(target.path, target.member, code.path)
        else:
            stored = self._resolver.in_database(target, code.path)
        is_private = output.is_temporary or target.path == _IN_MEMORY
        if stored and not is_private:
            identity = self.stored(stored)
        else:
            key = self._key(code, target, is_private), output.mode == "query"
            identity = self._named(key, code, target)
            identity.evidence = max(identity.evidence, Evidence[output.mode.upper()])
            identity.is_private = is_private
        identity.writers.append((code, number))
        return identity

    def read(self, code: Code, index: int) -> Identity:
        source = code.summary.inputs[index]
        shared = self._key(code, source, is_private=False)
        for key in (self._key(code, source, is_private=True), shared):
            if (own := self.found.get((key, False))) and own.writers:
                if not _begins_from(own, code, index):
                    return own
                shared = shared, "before"
        if source.schema is None:
            stored = code.files.get(index)
        else:
            stored = self._resolver.in_database(source, code.path)
        return self.stored(stored) if stored else self._named((shared, False), code, source)

    def stored(self, table: KnownTable) -> Identity:
        if table.iri not in self.found:
            spelling, folder = table.spelling, posixpath.dirname(slashed(table.path))
            identity = Identity(table.iri, plain_name(spelling), spelling, folder, table)
            identity.evidence, self.found[table.iri] = Evidence.STORED, identity
        return self.found[table.iri]

    def _named(self, key: Hashable, code: Code, spelling: Input) -> Identity:
        if key not in self.found:
            name = plain_name(spelling)
            label = "/".join(filter(None, [spelling.path, spelling.schema, spelling.member]))
            iri = iris.aside(code.node, f"table-{iris.segment(label)}").value
            while iri in self.found:
                iri += "-"
            self.found[key] = self.found[iri] = Identity(
                iri, name, spelling, code.folder, owner=code
            )
        return self.found[key]

    @staticmethod
    def _key(code: Code, spelling: Input, is_private: bool) -> Hashable:
        home = code.node.value if is_private else code.folder
        if spelling.schema is not None:
            name = (spelling.member or "").lower()
            return home, database_name(spelling.path), _schema(spelling), name
        path = slashed(spelling.path)
        if is_private or UNKNOWN in path or not _is_relative(path):
            return home, path, spelling.member
        return posixpath.normpath(posixpath.join(home, path)), spelling.member


def _begins_from(table: Identity, code: Code, index: int) -> bool:
    """In `CREATE TABLE t AS SELECT * FROM t`, the one that is read is another."""
    writer, number = table.writers[0]
    first = writer.summary.outputs[number]
    return writer is code and first.mode == "create" and index in first.inputs


def _schema(spelling: Input) -> str:
    schema = (spelling.schema or "").lower()
    return "" if schema in DEFAULT_SCHEMAS else schema


def _is_relative(path: str) -> bool:
    return not (path.startswith(("/", "~", UNKNOWN)) or ":" in path)


def _folders_around(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


class _Namesakes:
    def __init__(
        self,
        mentions: _Mentions,
        resolver: Resolver,
        columns: Callable[[KnownTable], Sequence[str]],
    ) -> None:
        self._columns = columns
        named = dict.fromkeys(mentions.found.values())
        self._open = [each for each in named if not (each.stored or each.is_private)]
        names = {each.name.lower() for each in self._open}
        stored = (t for t in resolver.tables if plain_name(t.spelling).lower() in names)
        self._below: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        for each in [*map(mentions.stored, stored), *(e for e in self._open if e.evidence)]:
            for folder in _folders_around(each.folder):
                self._below[each.name.lower(), folder].append(each)

    def merge(self) -> None:
        # Bare names come first. They complete the chains that tell a raw table from its namesake.
        for table in sorted(self._open, key=lambda t: (t.evidence, t.is_file, _schema(t.spelling))):
            if other := self._nearest(table, is_strict=True) or self._nearest(
                table, is_strict=False
            ):
                table.same_as = other.final
                other.final.writers += table.writers

    def _nearest(self, table: Identity, *, is_strict: bool) -> Identity | None:
        for distance, folder in enumerate(_folders_around(table.folder)):
            around = self._below.get((table.name.lower(), folder), ())
            if len(around) > _MOST_NAMESAKES:
                return None
            fitting = [o for o in around if self._may_be(table, o, folder, distance, is_strict)]
            if fitting:
                best = max(_fit(table, other) for other in fitting)
                chosen, *others = {o.final for o in fitting if _fit(table, o) == best}
                # A path that fits a stored file in name alone has been turned down already.
                is_refused = (
                    table.is_file and not table.writers and chosen.stored and chosen.is_file
                )
                return None if others or is_refused else chosen
        return None

    def _may_be(
        self, table: Identity, other: Identity, folder: str, distance: int, is_strict: bool
    ) -> bool:
        ours, theirs = table.spelling, other.spelling
        if other.evidence <= table.evidence or other.final is table or UNKNOWN in table.name:
            return False
        if table.is_file:
            if not _may_be_file(table, other, folder, distance):
                return False
        elif not other.is_file:
            databases = {database_name(ours.path), database_name(theirs.path)} - {""}
            schemas = {_schema(ours), _schema(theirs)}
            if len(databases) > 1 or len(schemas - {""}) > 1:
                return False
            if len(schemas) == 1 and table.evidence is not Evidence.QUERY and not other.stored:
                return not _reads_directly(other.final, table)
            if is_strict and _schema(ours) and len(schemas) > 1 and not other.stored:
                return False
        if table.evidence is Evidence.QUERY and not other.stored:
            return False
        if other.stored and not self._has_columns_of(table, other.stored):
            return False
        return not (_depends_on(other.final, table) or _depends_on(table, other.final))

    def _has_columns_of(self, table: Identity, stored: KnownTable) -> bool:
        outputs: list[Output] = [code.summary.outputs[number] for code, number in table.writers]
        written = {c.name.lower() for output in outputs for c in output.columns if c.name}
        held = {name.lower() for name in self._columns(stored)} if written else set()
        return 2 * len(written & held) >= len(written)


def _may_be_file(table: Identity, other: Identity, folder: str, distance: int) -> bool:
    path = slashed(table.spelling.path)
    if other.is_file and _file_name(table.spelling).lower() != _file_name(other.spelling).lower():
        return False
    if not table.writers:
        return not is_remote(path) or path == other.spelling.path
    if not (other.stored and other.is_file):
        return False
    # The code may have been run from a folder above its own, or on another machine.
    if _is_relative(path):
        return posixpath.normpath(posixpath.join(folder, path)) == slashed(other.stored.path)
    return distance < 2


def _fit(table: Identity, other: Identity) -> tuple[bool, bool, bool, Evidence]:
    schema, is_alike = _schema(table.spelling), table.is_file == other.is_file
    homes = {_schema(other.spelling), other.folder.rpartition("/")[2].lower()}
    is_table = other.evidence > Evidence.QUERY
    return is_table, bool(schema) and schema in homes, is_alike, other.evidence


def _reads_directly(table: Identity, source: Identity) -> bool:
    outputs = ((code, code.summary.outputs[number]) for code, number in table.writers)
    return not source.writers and any(
        output.mode != "append" and code.reads[index] is source
        for code, output in outputs
        for index in output.inputs
    )


def _depends_on(table: Identity, source: Identity) -> bool:
    seen, pending = {table}, [table]
    while pending:
        for each in pending.pop().sources():
            if each is source:
                return True
            if each not in seen:
                seen.add(each)
                pending.append(each)
    return False
