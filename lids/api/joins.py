"""Joins along a database's keys. See docs/joins.md."""

from typing import Unpack

import pandas as pd

from ..catalog.table import Table
from ..sind.findings import Key
from ..sind.joins import enrichment
from ..sind.schema import Schema
from ..tables.location import PathLike
from .sind import DatabaseOptions, analyse


def enrich(
    database: PathLike, table: str, *, follow_typos: bool = True, **options: Unpack[DatabaseOptions]
) -> pd.DataFrame:
    """Return a table's rows, in their order, with the columns of the tables that it refers to.

    Joined columns are named `customers.name`, and `customers._match` says how each row was
    matched: exact, typo, or not at all because its key is missing, ambiguous, duplicated or absent.
    """
    return enrichment.join_referenced(
        *_leaving(database, table, options), follow_typos=follow_typos
    )


def get_unmatched_rows(
    database: PathLike, table: str, *, follow_typos: bool = True, **options: Unpack[DatabaseOptions]
) -> pd.DataFrame:
    """List the rows whose foreign key is filled and leads nowhere.

    `_row` counts from 0, `_key` names the key and `_match` gives the reason, as in `enrich`.
    """
    return enrichment.list_unmatched(*_leaving(database, table, options), follow_typos=follow_typos)


def _leaving(
    database: PathLike, name: str, options: DatabaseOptions
) -> tuple[Schema, Table, list[Key]]:
    """Return a table with its foreign keys, in the order of their columns."""
    analysis = analyse(database, True, options)
    schema = analysis.schema
    table = schema.table(name)
    keys = [k for k in analysis.keys_in_force() if schema.columns[k.columns[0]].table == table]
    return schema, table, sorted((k for k in keys if k.referenced), key=lambda k: k.columns)
