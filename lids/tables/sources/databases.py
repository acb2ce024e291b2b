"""A database as a folder: URL/orders is a table, and URL/views/totals.sql a view's definition."""

import errno
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import IO, ClassVar, Self

from xxhash import xxh3_128, xxh3_128_hexdigest

from ...errors import LidsWarning, UnreadableFileError
from ..failures import cause
from ..readers.base import Batch, ForeignKey, TableReader, unique_names
from .base import FOLDER, Remote, Status, not_found
from .connections import Connection, Definition, Relation, add_to_digest, quoted
from .scope import consistent_reads, current_scope
from .transactions import Transaction, logins
from .urls import DatabaseUrl, to_query

_VIEWS, _SQL = "views", ".sql"
_ESCAPES = {ord(sign): f"%{ord(sign):02X}" for sign in "%/\\?&=@#"}


@dataclass(frozen=True, order=True)
class DatabasePlace(Remote):
    query: str = ""  # the options that are no secret
    kind: type[Connection] = Connection  # type: ignore[type-abstract]

    is_database: ClassVar[bool] = True

    @classmethod
    def from_url(cls, url: DatabaseUrl, kind: type[Connection]) -> Self:
        place = cls(url.root(), url.steps, query=to_query(dict(url.options)), kind=kind)
        if url.secrets:
            logins[place._database] = url
        return place

    def __str__(self) -> str:
        return self.root + "/".join(step.translate(_ESCAPES) for step in self.steps) + self.query

    def fetch_status(self) -> Status:
        with self.transaction() as transaction:
            transaction.relations()
            if len(self.steps) == 1:
                return FOLDER
            if self.is_view_definition:
                return Status(len(self._statement()))
            relation = self._relation(transaction)
            transaction.define(relation)  # which fails if it may not be read
            return Status(transaction.ask(("size", relation), lambda c: c.size(relation)))

    def walk(self) -> Iterator[Self]:
        with self.transaction() as transaction:
            relations = sorted(transaction.relations().items())
        for member, relation in relations:
            if relation.is_stored:
                yield self / member
            if relation.kind.endswith("view"):
                yield self / _VIEWS / f"{member}{_SQL}"

    @property
    def is_view_definition(self) -> bool:
        return len(self.steps) == 3 and self.steps[1] == _VIEWS and self.name.endswith(_SQL)

    def stamp(self) -> str:
        if self.is_view_definition:
            return xxh3_128_hexdigest(self._statement())
        with self.transaction() as transaction:
            relation = self._relation(transaction)
            definition = transaction.define(relation)
            rows = transaction.ask(("version", relation), lambda c: c.version(relation, definition))
        return xxh3_128_hexdigest(repr((definition, rows)).encode())

    def content_digest(self) -> str:
        if self.is_view_definition:
            return self.stamp()
        with self.transaction() as transaction:
            if (relation := self._relation(transaction)) not in transaction.digests:
                for _ in self._reader(transaction).batches():
                    pass
            return transaction.digests[relation]

    def open(self, mode: str = "rb") -> IO[bytes]:
        if not self.is_view_definition:
            raise OSError(errno.EINVAL, "it is a table of a database, not a file")
        return io.BufferedReader(io.BytesIO(self._statement()))

    def tables(self) -> list[TableReader]:
        with self.transaction() as transaction:
            if len(self.steps) > 1:
                return [self._reader(transaction)]
            readers: list[TableReader] = []
            for place in self.walk():
                try:
                    readers += [] if place.is_view_definition else [place._reader(transaction)]
                except OSError as error:
                    warnings.warn(f"{place} is left out: {cause(error)}", LidsWarning, stacklevel=2)
        if not readers:
            raise UnreadableFileError("the database has no tables that may be read")
        return readers

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with consistent_reads() as scope:
            if self._database not in scope.held:
                scope.held[self._database] = scope.closing.enter_context(closing(self.begin()))
            yield scope.held[self._database]

    def begin(self) -> Transaction:
        return Transaction(self._database, self.kind)

    @property
    def _database(self) -> str:
        return str(self.at(self.steps[:1]))

    def _relation(self, transaction: Transaction) -> Relation:
        member = self.name.removesuffix(_SQL) if self.is_view_definition else self.name
        relations = transaction.relations()
        if member not in relations or not (len(self.steps) == 2 or self.is_view_definition):
            raise not_found("the database has no such table")
        return relations[member]

    def _statement(self) -> bytes:
        with self.transaction() as transaction:
            view = self._relation(transaction)

            def compose(connection: Connection) -> bytes:
                query = connection.view_query(view).strip()
                if not query.upper().startswith("CREATE"):
                    schema = (
                        [view.schema] if view.member not in (view.name, quoted(view.name)) else []
                    )
                    name = ".".join(quoted(str(each)) for each in (*schema, view.name))
                    query = f"CREATE VIEW {name} AS\n{query}"
                return f"-- dialect: {connection.dialect}\n{query}\n".encode()

            return transaction.ask(("statement", view), compose)

    def _reader(self, transaction: Transaction) -> "DatabaseReader":
        relation = self._relation(transaction)
        definition = transaction.define(relation)
        reader = DatabaseReader(
            columns=[each.name for each in definition.fields],
            member=relation.member,
            description=definition.comment,
            place=self,
            relation=relation,
            definition=definition,
        )
        fields = dict(zip(reader.columns, definition.fields, strict=True))
        names = {field.name: name for name, field in fields.items()}
        reader.descriptions = {name: each.comment for name, each in fields.items() if each.comment}
        reader.primary_key = tuple(map(names.__getitem__, definition.primary_key))
        reader.foreign_keys = tuple(
            ForeignKey(
                tuple(map(names.__getitem__, key.columns)),
                key.referenced_table,
                tuple(unique_names(key.referenced_columns)[0]),
            )
            for key in definition.foreign_keys
        )
        return reader


@dataclass(kw_only=True)
class DatabaseReader(TableReader):
    place: DatabasePlace
    relation: Relation
    definition: Definition

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        fields = dict(zip(self.columns, self.definition.fields, strict=True))
        wanted = {name: field for name, field in fields.items() if name in columns} or fields
        digest = xxh3_128(repr(self.columns).encode())
        # A scope that a generator began would hold for its caller too, between two batches.
        with (
            self.place.transaction() if current_scope() else closing(self.place.begin()) as shared,
            shared.connection() as connection,
        ):
            for batch in connection.batches(self.relation, self.definition, [*wanted.values()]):
                cells = {name: batch.columns[field.name] for name, field in wanted.items()}
                if wanted is fields:
                    add_to_digest(digest, batch)
                yield replace(batch, columns=cells)
        if wanted is fields:
            shared.digests[self.relation] = digest.hexdigest()
