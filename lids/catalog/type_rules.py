"""The types that a user declares for columns."""

from collections.abc import Iterable, Mapping

import msgspec

from ..errors import LidsError
from ..tables.options import AUTO, Types


class TypeRule(msgspec.Struct, frozen=True, order=True):
    """A user's word on the type of a column."""

    under: str  # the path that was ingested with it
    table: str  # blank for any
    column: str
    type: str


def flatten_types(types: Types) -> list[tuple[str, str, str]]:
    """Return each declaration as table, column and type, after checking the type."""
    flat = [
        (str(key), str(column), declared)
        for key, value in types.items()
        if isinstance(value, Mapping)
        for column, declared in value.items()
    ] + [("", str(key), value) for key, value in types.items() if not isinstance(value, Mapping)]
    for *_, declared in flat:
        from ..profiler.cells import DECLARABLE

        if declared != AUTO and declared not in DECLARABLE:
            raise LidsError(f"{declared!r} is no type; choose from {', '.join(DECLARABLE)}.")
    return flat


def declared_types(names: Iterable[str | None], *sets: Iterable[TypeRule]) -> dict[str, str]:
    """Return the types for the table that goes by `names`.

    A later set of rules wins, and within one the most particular rule.
    """
    wanted, declared = {"", *names}, dict[str, str]()
    for rules in sets:
        ordered = sorted(rules, key=lambda rule: (bool(rule.table), len(rule.under)))
        declared |= {rule.column: rule.type for rule in ordered if rule.table in wanted}
    return {column: chosen for column, chosen in declared.items() if chosen != AUTO}
