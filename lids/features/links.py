"""The foreign keys that features follow, and the routes along them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ..sind.findings import Key
from ..sind.schema import Column, Schema
from .plan import Comparison, Hop, Link, Route

MOST_STEPS = 2  # to parents, to children, and in looking a child's parents up
_OPTIONAL_SHARE = 0.1  # of rows without a parent; fewer are taken for faults


@dataclass(frozen=True)
class Links:
    every: Sequence[Link]

    @classmethod
    def from_keys(
        cls, schema: Schema, keys: Sequence[Key], read: Callable[[Column], pa.Array]
    ) -> "Links":
        links = []
        for key in sorted(keys, key=lambda key: (key.columns, key.referenced)):
            if key.referenced:
                own, other = ([schema.columns[n] for n in s] for s in (key.columns, key.referenced))
                links.append(
                    Link(
                        own[0].table.name,
                        tuple(column.name for column in own),
                        other[0].table.name,
                        tuple(column.name for column in other),
                        tuple(comparison(a, b, read) for a, b in zip(own, other, strict=True)),
                        any(c.missing > _OPTIONAL_SHARE * c.total for c in own),
                    )
                )
        return cls(links)

    def up(self, table: str) -> list[Link]:
        return [link for link in self.every if link.child == table]

    def down(self, table: str) -> list[Link]:
        return [link for link in self.every if link.parent == table]

    def descendants(self, table: str) -> set[str]:
        found, waiting = set[str](), [table]
        while waiting:
            new = {link.child for link in self.down(waiting.pop())} - found - {table}
            found |= new
            waiting += new
        return found

    def lookups(self, table: str, avoid: Link | None = None) -> Iterator[tuple[Link, ...]]:
        """Yield the paths to parents and to their parents, after the empty one."""
        paths: list[tuple[Link, ...]] = [()]
        for path in paths:
            yield path
            if len(path) < MOST_STEPS:
                onward = self.up(path[-1].parent if path else table)
                paths += [(*path, link) for link in onward if link != avoid and link not in path]

    def routes(self, table: str) -> Iterator[Route]:
        for path in self.lookups(table):
            hops = tuple(Hop(link) for link in path)
            yield Route(hops)
            for link in self.down(path[-1].parent if path else table):
                if len(path) < MOST_STEPS:
                    yield Route(hops, (link,))
                if not path:
                    yield from self._routes_beyond(link)

    def _routes_beyond(self, down: Link) -> Iterator[Route]:
        """To the children's children, and to those of the latest child's other parents."""
        for link in self.down(down.child):
            if link != down:
                yield Route((), (down, link))
        for up in self.up(down.child):
            if up != down and len(up.columns) == 1:
                yield Route(hops := (Hop(up, latest=down),))
                yield from (Route(hops, (link,)) for link in self.down(up.parent))


def comparison(own: Column, other: Column, read: Callable[[Column], pa.Array]) -> Comparison:
    """Keys are followed whatever their case, unless case tells rows apart."""
    if own.is_number != other.is_number:
        return "number"
    if not (own.format.is_text or other.format.is_text):
        return "exact"
    if not (own.format.is_text and other.format.is_text and other.filled):
        return "caseless"
    distinct = read(other).unique()
    is_cased = len(pc.utf8_lower(distinct.cast(pa.large_string())).unique()) < len(distinct)
    return "exact" if is_cased else "caseless"
