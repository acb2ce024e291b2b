"""Join the referenced tables onto a table, and list the rows that match nothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...catalog.rows import read_batches, to_frame
from ...tables.readers.base import unique_names
from ..arrays import Indices
from ..findings import Key
from ..schema import Column, Schema, Table
from .matching import MATCHES, MISSING, Matching, match_rows


def join_referenced(
    schema: Schema, table: Table, keys: Sequence[Key], *, follow_typos: bool
) -> pd.DataFrame:
    columns = schema.columns
    frames = [_read_frame(schema.columns_of[table])]
    parents = Counter(columns[key.referenced[0]].table for key in keys)
    for key in keys:
        parent = columns[key.referenced[0]].table
        matching = _match(schema, key, follow_typos=follow_typos)
        own = "+".join(columns[number].name for number in key.columns)
        # Two keys to one table, as from and to are, go by their own names.
        prefix = parent.name if parents[parent] == 1 and parent != table else own
        joined = _read_frame(schema.columns_of[parent], matching.rows).add_prefix(f"{prefix}.")
        labels = pd.Categorical.from_codes(matching.how, pd.Index(MATCHES))
        frames += [pd.DataFrame({f"{prefix}._match": labels}), joined]
    enriched = pd.concat(frames, axis=1)
    return enriched.set_axis(unique_names(enriched.columns)[0], axis=1)


def list_unmatched(
    schema: Schema, table: Table, keys: Sequence[Key], *, follow_typos: bool
) -> pd.DataFrame:
    """Return a row once for each key that it fills and `join_referenced` cannot follow."""
    found: list[tuple[int, str, str]] = []
    for key in keys:
        how = _match(schema, key, follow_typos=follow_typos).how
        name = _name_key(schema, key)
        found += [(row, name, MATCHES[how[row]]) for row in np.flatnonzero(how > MISSING).tolist()]
    reasons = pd.DataFrame(sorted(found), columns=["_row", "_key", "_match"]).astype({"_row": int})
    rows = _read_frame(schema.columns_of[table], reasons["_row"].to_numpy())
    return pd.concat([reasons, rows], axis=1)


def _name_key(schema: Schema, key: Key) -> str:
    """Spell a foreign key as `orders(customer) -> customers(id)`."""
    sides = ([schema.columns[n] for n in side] for side in (key.columns, key.referenced))
    return " -> ".join(f"{s[0].table.name}({', '.join(c.name for c in s)})" for s in sides)


def _match(schema: Schema, key: Key, *, follow_typos: bool) -> Matching:
    own, other = ([schema.columns[n] for n in side] for side in (key.columns, key.referenced))
    return match_rows(own, other, follow_typos=follow_typos)


def _read_frame(columns: Sequence[Column], rows: Indices | None = None) -> pd.DataFrame:
    """Read all rows, or only `rows`, in that order and with gaps where one is -1."""
    return to_frame(read_batches(columns[0].table, columns), columns, rows, keeps_padding=True)
