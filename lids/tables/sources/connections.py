"""What a kind of database has to provide: one read-only transaction, and what is seen in it."""

import errno
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
from xxhash import xxh3_128

from ..readers.base import Batch, ForeignKey
from .urls import DatabaseUrl

CONNECT_SECONDS = 10
LOCK_SECONDS = 30  # a table that another session keeps locked for longer fails alone


@dataclass(frozen=True)
class Relation:
    """The rows of a view, or of a table on yet another server, are read only when it is named."""

    schema: str | None
    name: str
    member: str  # what LiDS calls it
    kind: Literal["table", "view", "materialized view", "foreign table"]

    @property
    def is_stored(self) -> bool:
        return self.kind in ("table", "materialized view")


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    comment: str | None = None


@dataclass(frozen=True)
class Definition:
    fields: tuple[Field, ...]
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    comment: str | None = None


def member_name(schema: str | None, name: str, default_schema: str | None) -> str:
    """Return `orders` or `sales.orders`. A name that holds a dot itself is quoted."""
    names = [name] if schema in (None, default_schema) else [str(schema), name]
    return ".".join(quoted(each) if "." in each else each for each in names)


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


class Connection(ABC):
    """Making one begins its transaction. Its methods raise the driver's own `errors`."""

    errors: tuple[type[Exception], ...] = ()
    dialect: str  # of its SQL

    @abstractmethod
    def __init__(self, url: DatabaseUrl) -> None: ...

    @abstractmethod
    def relations(self) -> list[Relation]: ...

    @abstractmethod
    def define(self, relation: Relation) -> Definition: ...

    @abstractmethod
    def view_query(self, view: Relation) -> str:
        """Return the view's SELECT, or its whole CREATE statement."""

    @abstractmethod
    def batches(
        self, relation: Relation, definition: Definition, fields: Sequence[Field]
    ) -> Iterator[Batch]:
        """Stream at least these columns. The rows' order must not depend on which they are."""

    @abstractmethod
    def recover(self) -> None:
        """Go on with the transaction after a statement has failed, or fail if it is lost."""

    @abstractmethod
    def close(self) -> None: ...

    def size(self, relation: Relation) -> int:
        return 0

    def version(self, relation: Relation, definition: Definition) -> str:
        """Return a text that changes whenever a row does. This way works anywhere, and is slow."""
        digest = xxh3_128()
        for batch in self.batches(relation, definition, definition.fields):
            add_to_digest(digest, batch)
        return digest.hexdigest()

    @staticmethod
    def explain(error: Exception) -> str:
        """Return the server's reason, in one line."""
        return str(error).strip().partition("\n")[0]


def add_to_digest(digest: xxh3_128, batch: Batch) -> None:
    for rows in pa.table(dict(batch.columns)).to_batches():
        digest.update(rows.serialize())


def table_error(reason: str) -> OSError:
    """The reason is stored, and what the server quotes in it may be a cell."""
    return OSError(errno.EIO, re.sub(r"['\"`].*['\"`]", "…", reason).strip(" .")[:160])
