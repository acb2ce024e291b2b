"""Join the referenced tables onto a table, and list the rows that match nothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..ingest.readers.table import unique_names
from .catalogue import Catalogue, Table
from .findings import Key
from .frames import read_frame
from .matching import MATCHES, MISSING, Matching, match_rows


def join_referenced(
    catalogue: Catalogue, table: Table, keys: Sequence[Key], *, follow_typos: bool
) -> pd.DataFrame:
    columns = catalogue.columns
    frames = [read_frame(catalogue.columns_of[table])]
    parents = Counter(columns[key.referenced[0]].table for key in keys)
    for key in keys:
        parent = columns[key.referenced[0]].table
        matching = _match(catalogue, key, follow_typos=follow_typos)
        own = "+".join(columns[number].name for number in key.columns)
        # Two keys to one table, as from and to are, go by their own names.
        prefix = parent.name if parents[parent] == 1 and parent != table else own
        joined = read_frame(catalogue.columns_of[parent], matching.rows).add_prefix(f"{prefix}.")
        labels = pd.Categorical.from_codes(matching.how, pd.Index(MATCHES))
        frames += [pd.DataFrame({f"{prefix}._match": labels}), joined]
    enriched = pd.concat(frames, axis=1)
    return enriched.set_axis(unique_names(enriched.columns)[0], axis=1)


def list_unmatched(
    catalogue: Catalogue, table: Table, keys: Sequence[Key], *, follow_typos: bool
) -> pd.DataFrame:
    """Return a row once for each key that it fills and `join_referenced` cannot follow."""
    found: list[tuple[int, str, str]] = []
    for key in keys:
        how = _match(catalogue, key, follow_typos=follow_typos).how
        name = name_key(catalogue, key)
        found += [(row, name, MATCHES[how[row]]) for row in np.flatnonzero(how > MISSING).tolist()]
    reasons = pd.DataFrame(sorted(found), columns=["_row", "_key", "_match"]).astype({"_row": int})
    rows = read_frame(catalogue.columns_of[table], reasons["_row"].to_numpy())
    return pd.concat([reasons, rows], axis=1)


def name_key(catalogue: Catalogue, key: Key) -> str:
    """Spell a foreign key as `orders(customer) -> customers(id)`."""
    sides = ([catalogue.columns[n] for n in side] for side in (key.columns, key.referenced))
    return " -> ".join(f"{s[0].table.name}({', '.join(c.name for c in s)})" for s in sides)


def _match(catalogue: Catalogue, key: Key, *, follow_typos: bool) -> Matching:
    own, other = ([catalogue.columns[n] for n in side] for side in (key.columns, key.referenced))
    return match_rows(own, other, follow_typos=follow_typos)
