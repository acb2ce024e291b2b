"""Joins along a database's keys, and between names. See docs/joins.md."""

from collections.abc import Hashable, Mapping
from typing import Any, Unpack, cast

import pandas as pd

from ..catalog.table import Table
from ..errors import LidsError, nearest
from ..profiler.encoders import load_encoders
from ..sind.database import DatabaseLike
from ..sind.joins.enrichment import Joiner
from ..sind.joins.fuzzy import MIN_SCORE, load_matcher
from ..sind.joins.fuzzy_tables import NamedRows, join_on_names
from ..tables.location import PathLike
from ..tables.opening import is_path, open_reader
from ..tables.options import DETECT, ReadOptions
from ..tables.sources import consistent_reads
from .sind import DatabaseOptions, analyse


@consistent_reads()
def enrich(
    database: DatabaseLike,
    table: str,
    *,
    hops: int = 1,
    follow_typos: bool = True,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """Return a table's rows, in their order, with the columns of the tables that it refers to.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A folder, a file that holds tables, or a graph's name.
    table : str
        The table whose foreign keys are followed.
    hops : int, default 1
        How many keys to follow in a row. With 2, orders also get `customers.regions.name`.
    follow_typos : bool, default True
        Join a value that the parent lacks, if it is far likelier a typo than another thing.
    **options
        `dataset`, `jobs`, `models` and the reading options, as in `get_sIND`.

    Returns
    -------
    DataFrame
        Joined columns are named `customers.name`, and `customers._match` says how each row went:
        exact, typo, or unjoined because its key is missing, ambiguous, duplicated or absent.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (shop / "lands.csv").write_text("name,code\\nAustralia,AU\\nPortugal,PT\\n")
    >>> _ = (shop / "trips.csv").write_text("to,days\\nPortugal,3\\nPortugla,4\\nAustria,5\\n")
    >>> lids.confirm_key(shop, "trips", "to", "lands", "name", jobs=0)
    >>> lids.enrich(shop, "trips")[["to", "lands._match", "lands.code"]]
             to lands._match lands.code
    0  Portugal        exact         PT
    1  Portugla         typo         PT
    2   Austria    ambiguous        NaN
    """
    if type(hops) is not int or hops < 1:
        raise LidsError(f"hops is a whole number from 1, not {hops!r}.")
    joiner, start = _open_joiner(database, table, follow_typos, options)
    return joiner.enrich(start, hops)


@consistent_reads()
def get_unmatched_rows(
    database: DatabaseLike,
    table: str,
    *,
    follow_typos: bool = True,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """List the rows whose foreign key is filled and leads nowhere.

    Parameters
    ----------
    database, table, follow_typos, **options
        As in `enrich`.

    Returns
    -------
    DataFrame
        A row once for each such key, after `_row` (from 0), `_key`, `_match` (the reason, as in
        `enrich`) and `_value` (the key as it is written).

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (shop / "lands.csv").write_text("name,code\\nAustralia,AU\\nPortugal,PT\\n")
    >>> _ = (shop / "trips.csv").write_text("to,days\\nPortugal,3\\nChile,4\\n")
    >>> lids.confirm_key(shop, "trips", "to", "lands", "name", jobs=0)
    >>> lids.get_unmatched_rows(shop, "trips")
       _row                      _key  _match _value     to  days
    0     1  trips(to) -> lands(name)  absent  Chile  Chile     4
    """
    joiner, start = _open_joiner(database, table, follow_typos, options)
    return joiner.list_unmatched(start)


def fuzzy_join(
    left: Any,
    right: Any,
    on: Hashable | tuple[Hashable, Hashable] | list[Hashable],
    *,
    min_score: float = MIN_SCORE,
    models: PathLike | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Join two tables on names that they write differently.

    Parameters
    ----------
    left, right : path, pandas or polars DataFrame
        `right` is the reference, with one row for each thing. Neither is modified.
    on : str or (str, str)
        The column of names, or `left`'s and `right`'s.
    min_score : float, default 0.5
        A row is joined if its score is higher. Raise it for fewer and surer matches.
    models : path, optional
        The folder that `lids train` wrote.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`, for the tables that
        are files. A pair, as in `member=("Orders", "Firms")`, gives each table its own.

    Returns
    -------
    DataFrame
        `left`'s rows in their order, `right`'s columns prefixed `right.`, and `_score`, the
        probability of the match. These are missing where no match is convincing.

    Examples
    --------
    >>> bills = pd.DataFrame({"firm": ["Microsoft Corp.", "Coca Cola", "General Electric"]})
    >>> names = ["The Coca-Cola Company", "General Motors", "Microsoft Corporation"]
    >>> firms = pd.DataFrame({"name": names, "ticker": ["KO", "GM", "MSFT"]})
    >>> fuzzy_join(bills, firms, on=("firm", "name"))[["firm", "right.ticker"]]
                   firm right.ticker
    0   Microsoft Corp.         MSFT
    1         Coca Cola           KO
    2  General Electric          NaN
    """
    if not isinstance(min_score, int | float) or not 0 <= min_score < 1:
        raise LidsError(f"min_score is at least 0 and below 1, not {min_score!r}.")
    columns, options = _for_each_side("on", on), _split_options((left, right), reading)
    model = load_matcher(models)
    sides = map(NamedRows.read, (left, right), columns, ("left", "right"), options)
    return join_on_names(next(sides), next(sides), model, load_encoders().words, min_score)


def _open_joiner(
    database: DatabaseLike, name: str, follow_typos: bool, options: DatabaseOptions
) -> tuple[Joiner, Table]:
    analysis = analyse(database, True, options)
    schema, view = analysis.schema, analysis.database.view
    table = schema.table(name)
    return Joiner(schema, view, analysis.keys_in_force(), follow_typos=follow_typos), table


def _for_each_side(name: str, value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise LidsError(f"{name} is one value for both tables, or a pair; not {value!r}.")
    return tuple(value)


def _split_options(tables: tuple[Any, Any], reading: Mapping[str, Any]) -> list[ReadOptions]:
    """Give each table its options. Of `types` for both, each gets the columns that it has."""
    pairs = {name: _for_each_side(name, value) for name, value in reading.items()}
    sides = [cast(ReadOptions, {name: pair[at] for name, pair in pairs.items()}) for at in (0, 1)]
    texts = [DETECT.updated(options) for options in sides]
    if not isinstance(types := reading.get("types"), Mapping) or not any(map(is_path, tables)):
        return sides
    known = set[str]()
    for table, options, text in zip(tables, sides, texts, strict=True):
        reader = open_reader(table, options.get("member"), text)
        options["types"] = {name: kind for name, kind in types.items() if name in reader.columns}
        known.update(reader.columns)
    for name in types.keys() - known:
        raise LidsError(f"Neither table has a column {name!r}.{nearest(name, known)}")
    return sides
