"""How pages read the graph, and what a visitor asked for."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any, TypeVar

from pyoxigraph import NamedNode

from ... import queries
from ...graph import Rows, View
from ...graph.view import tabulate
from ...ontology.iris import RESOURCE
from ...ontology.terms import RDF
from ...queries.by_graph import RowsByGraph
from ..limits import RefusedError
from .wording import short_name

Given = Mapping[str, str]
Page = tuple[str, dict[str, Any]]  # a template, and what it shows
Row = SimpleNamespace
Facts = defaultdict[str, list[Any]]  # values by the prefixed name of their property
Kept = TypeVar("Kept")
Shelf = dict[object, tuple[Any, dict[str, None]]]  # what was read, and by which queries

_MOST_SHOWN = 30


class Reader(View):
    """A view that notes its queries, so that the page can show them."""

    def __init__(
        self, view: View, kept: Shelf | None = None, lasting: dict[object, Any] | None = None
    ) -> None:
        super().__init__(view.store, view.folder)
        self._kept = {} if kept is None else kept
        self._lasting = {} if lasting is None else lasting
        self.asked: dict[str, None] = {}

    def select(self, query: str, *, union: bool = True) -> Rows:
        if len(self.asked) < _MOST_SHOWN:
            self.asked[query] = None
        return super().select(query, union=union)

    def ask(self, name: str, /, **bindings: queries.Binding) -> list[Row]:
        found = queries.run(self, name, **bindings)
        return [Row(**dict(zip(found.columns, row, strict=True))) for row in found]

    def terms(self, name: str, /, **bindings: queries.Binding) -> list[tuple[Any, ...]]:
        """Like `ask`, but an IRI can still be told from a text."""
        self.asked[query := queries.text(name, **bindings)] = None
        _, rows = tabulate(self.store.query(query, use_default_graph_as_union=True))
        return [tuple(row) for row in rows]

    def keep(self, read: Callable[["Reader"], Kept]) -> Kept:
        """Call `read` once for all readers that share a shelf."""
        if read not in self._kept:
            own = Reader(self, self._kept, self._lasting)
            self._kept[read] = read(own), own.asked
        value, asked = self._kept[read]
        self.asked |= asked
        return value

    def keep_across_snapshots(self, make: Callable[..., Kept], *arguments: str) -> Kept:
        """Call `make` once for all shelves. What it makes must keep itself up to date."""
        if (make, arguments) not in self._lasting:
            self._lasting[make, arguments] = make(*arguments)
        return self._lasting[make, arguments]

    def by_graph(self, name: str) -> list[tuple[Any, ...]]:
        """Return the rows of a query that is asked again only of the named graphs that change."""
        return self.keep_across_snapshots(RowsByGraph, name).read(self)

    def facts(self, item: NamedNode, kind: NamedNode) -> Facts:
        facts: Facts = defaultdict(list)
        for row in self.ask("pages/facts", item=item):
            facts[short_name(row.property)].append(row.value)
        if kind.value not in facts[short_name(RDF.type.value)]:
            raise not_found()
        return facts


def item_of(given: Given) -> NamedNode:
    """An `id` is an IRI, less the beginning that all of the graph's own have."""
    name = given.get("id", "")
    try:
        return NamedNode(name if ":" in name else RESOURCE + name)
    except ValueError:
        raise not_found() from None


class Pager:
    """The page of a list that was asked for. Its user sets the list's `total`."""

    def __init__(self, given: Given, size: int) -> None:
        number = given.get("page", "1")
        if not (number.isascii() and number.isdigit() and len(number) < 7 and int(number)):
            raise RefusedError(HTTPStatus.BAD_REQUEST, "Pages are numbered from 1.")
        self.number, self.size, self.total = int(number), size, 0
        self.window = slice((self.number - 1) * size, self.number * size)

    @property
    def pages(self) -> int:
        return max(math.ceil(self.total / self.size), 1)


def not_found() -> RefusedError:
    return RefusedError(
        HTTPStatus.NOT_FOUND, "The graph holds no such thing. Its file may have gone or moved."
    )
