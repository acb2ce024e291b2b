"""One view of a database, for as long as a scope lasts: its connection, and what it has told."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ...errors import LidsError
from ..failures import SourceUnavailableError
from .connections import Connection, Definition, Relation, table_error
from .urls import DatabaseUrl

_Answer = TypeVar("_Answer")
# By database: the URL that this process was last given with a secret. Nothing else holds one.
logins: dict[str, DatabaseUrl] = {}


class Transaction:
    def __init__(self, name: str, kind: type[Connection]) -> None:
        self.digests: dict[Relation, str] = {}  # of the tables that have been read whole
        self._name, self._kind = name, kind
        self._url = logins.get(name) or DatabaseUrl.parse(name)
        self._idle: list[Connection] = []
        self._answers: dict[Hashable, Any] = {}
        self._failure: SourceUnavailableError | None = None
        self._is_closed = False

    def relations(self) -> dict[str, Relation]:
        return self.ask("relations", lambda c: {each.member: each for each in c.relations()})

    def define(self, relation: Relation) -> Definition:
        return self.ask(relation, lambda connection: connection.define(relation))

    def ask(self, key: Hashable, question: Callable[[Connection], _Answer]) -> _Answer:
        """Ask once. A refusal is remembered too, as it may have taken a long wait."""
        if key not in self._answers:
            try:
                with self.connection() as connection:
                    self._answers[key] = question(connection)
            except OSError as error:
                self._answers[key] = error
        if isinstance(answer := self._answers[key], OSError):
            raise answer
        return answer

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Lend the connection. Only while that is streaming rows is there a second one."""
        if self._failure:
            raise self._failure
        connection = self._idle.pop() if self._idle else self._connect()
        is_sound = False
        try:
            yield connection
            is_sound = True
        except (PermissionError, FileNotFoundError):
            is_sound = True
            raise
        except connection.errors as error:
            reason = self._masked(connection.explain(error))
            try:
                connection.recover()
            except connection.errors:
                raise self._failed(f"The connection to {self._name} was lost", reason) from None
            is_sound = True
            raise table_error(reason) from None
        finally:
            if is_sound and not self._is_closed:
                self._idle.append(connection)
            else:  # rows may still be on their way
                _close(connection)

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            _close(self._idle.pop())

    def _connect(self) -> Connection:
        try:
            return self._kind(self._url)
        except LidsError:
            raise
        except Exception as error:  # noqa: BLE001 - drivers meet a bad option with any error
            reason = self._masked(self._kind.explain(error))
        if "password" in reason:  # or it would go on overruling the one in the environment
            logins.pop(self._name, None)
        # Out here, the driver's error and what it may quote are no part of the traceback.
        raise self._failed(f"Cannot connect to {self._name}", reason)

    def _failed(self, what: str, reason: str) -> SourceUnavailableError:
        self._failure = SourceUnavailableError(f"{what}: {reason.rstrip('.')}.")
        return self._failure

    def _masked(self, text: str) -> str:
        for secret in self._url.secrets:
            text = text.replace(secret, "***")
        return text


def _close(connection: Connection) -> None:
    with suppress(*connection.errors):
        connection.close()
