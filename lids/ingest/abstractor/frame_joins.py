"""The lineage of merged and appended frames, and the columns that they are joined on."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from .model import Derivation, Join
from .relations import Origins, Relation, stacked_by_name, stacked_by_position, united
from .trace import Invocation
from .values import FrameValue, Marker, Value, as_names, leaves

FUNCTIONS = frozenset({"merge", "merge_ordered"})
_APPENDS = frozenset({"append", "_append", "unionByName", "vstack", "extend"})
METHODS = frozenset({"merge", "join", "union", "unionAll", "hstack", "crossJoin"}) | _APPENDS

Columns = tuple[Derivation, ...]


def method(table: FrameValue, left: Relation, call: Invocation) -> Relation:
    right = call.trace.relation_of(call.get(0, "right", "other"))
    if call.name in _APPENDS:
        return stacked_by_name([left, right])
    if call.name in ("union", "unionAll"):
        return stacked_by_position(left, right)
    is_merge = call.name in FUNCTIONS
    on = call.get(2 if call.name == "merge" else 1, "on")
    how = call.get(1 if call.name == "merge" else 2, "how")
    ours = _keys(left, on, call, "left")
    theirs = _keys(right, on, call, "right")
    if table.type.startswith("pandas.") and call.name == "join":  # to the other's index
        ours, theirs, on = ours or left.index, right.index, None
    joins = call.trace.step.joins
    is_natural = is_merge and on is None and not any("left" in each for each in call.keywords)
    if len(ours) == len(theirs) > 0:
        joins[Join(ours, theirs)] = None
    elif is_natural and how != "cross":
        joins[Join(left.columns, right.columns, is_natural=True)] = None
    elif any(each is Marker.ROWS for each in leaves(on)):
        joins.update(dict.fromkeys(call.trace.equalities))
    if isinstance(how, str) and how.endswith(("semi", "anti")):
        return left.using(right)
    shared = [
        Derivation(a.name, _key_origins(a, b, how))
        for a, b in zip(ours, theirs, strict=False)
        if a.name and a.name == b.name and (is_merge or on is not None)
    ]
    names = [key.name or "" for key in shared]
    if table.type.startswith("polars."):  # it keeps only the left one of each pair of keys
        names += [key.name or "" for key in theirs]
    # The keys of a natural join are the names on both sides, and so none of them gets a suffix.
    suffixes = (None, None) if is_natural else _suffixes(table, call)
    sides = (
        _suffixed(left.drop(names[: len(shared)]), suffixes[0]),
        _suffixed(right.drop(names), suffixes[1]),
    )
    merged = left.using(right).having([*shared, *sides[0], *sides[1]])
    return replace(merged, index=()) if is_merge and "left_index" not in call.keywords else merged


def _keys(rows: Relation, on: Value, call: Invocation, side: str) -> Columns:
    if call.keywords.get(f"{side}_index") is True:
        return rows.index
    names = as_names(call.keywords.get(f"{side}_on", on)) or ()
    return (
        rows.having([*rows.index, *rows.columns] if rows.index else rows.columns)
        .pick(names)
        .columns
    )


def _key_origins(left: Derivation, right: Derivation, how: Value) -> Origins:
    if how == "right":
        return right.origins
    return united([left.origins, right.origins]) if how in ("outer", "full") else left.origins


def _suffixes(table: FrameValue, call: Invocation) -> Sequence[str | None]:
    if table.type.startswith("polars."):
        return "", str(call.keywords.get("suffix", "_right"))
    if call.name not in FUNCTIONS:
        given = [call.keywords.get("lsuffix"), call.keywords.get("rsuffix")]
    else:
        given = list(leaves(call.keywords.get("suffixes", ["_x", "_y"])))
    return (
        [str(each) if as_names([each]) else "" for each in given] if len(given) == 2 else ("", "")
    )


def _suffixed(rows: Relation, suffix: str | None) -> list[Derivation]:
    """A column keeps the suffix of an earlier merge, which may have applied to it."""
    return [structs.replace(c, suffix=suffix) if c.suffix is None else c for c in rows.columns]
