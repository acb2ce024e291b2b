"""Let all the reads of one call share a transaction for each database, and a store's listing."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Scope:
    held: dict[Hashable, Any] = field(default_factory=dict)
    closing: ExitStack = field(default_factory=ExitStack)


_scope = ContextVar[Scope | None]("scope", default=None)


def current_scope() -> Scope | None:
    return _scope.get()


def end_scope() -> None:
    """Close what the scope holds. A later read in it begins a new transaction."""
    if scope := _scope.get():
        scope.closing.close()
        scope.held.clear()


@contextmanager
def consistent_reads() -> Iterator[Scope]:
    """Within this block or decorated function, each database is seen as it was at one moment.

    Nothing stays open after the outermost block, so that no idle transaction holds a lock.
    """
    if outer := _scope.get():
        yield outer
        return
    token = _scope.set(scope := Scope())
    try:
        with scope.closing:
            yield scope
    finally:
        _scope.reset(token)
