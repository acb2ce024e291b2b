"""Features across tables. See docs/features.md."""

from collections.abc import Sequence
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa
from msgspec.structs import replace

from ..errors import LidsError, LidsWarning
from ..features import storage
from ..features.aggregates import label_columns, to_sql
from ..features.engine import Engine, open_engine
from ..features.plan import Plan
from ..features.planning import Computed, Request, apply_plan, make_plan
from ..features.reporting import describe_times, explain_assumptions
from ..features.rows import GivenRows, read_rows, unique_keys
from ..features.script import Script
from ..features.timing import NamedTimes
from ..sind.database import Database, DatabaseLike, is_graph, name_database, warn
from ..tables.cells import to_series
from ..tables.sources import consistent_reads
from .sind import DatabaseOptions, analyse

MAX_FEATURES = 200


class TimingWarning(LidsWarning):
    """It could not be told for certain when some rows came to be known."""


def build_features(
    database: DatabaseLike,
    table: str,
    rows: Any = None,
    at: str | None = None,
    *,
    times: NamedTimes | None = None,
    exclude: str | Sequence[str] = (),
    max_features: int = MAX_FEATURES,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """Follow a database's keys from one table, and aggregate what they lead to.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A graph's name, a folder or a database file, as in `get_sIND`.
    table : str
        The table whose rows the features describe.
    rows : frame or path, optional
        Holds the table's key, as often as wanted. By default, the table's own rows.
    at : str, optional
        A column of cut-off times, in `rows` or in the table. Nothing from that time on is used.
    times : dict, optional
        For a table's name, the column that says when its rows came to be known, or None if it is
        timeless. For "TABLE::COLUMN", the column that says when that one was filled in.
    exclude : list of str
        What to leave out: columns of the table, such as the target; other tables; "TABLE::COLUMN".
    max_features : int
    **options
        `dataset`, `jobs`, `models` and the options of `read_table`, as in `get_sIND`.

    Returns
    -------
    DataFrame
        The key, `at` and the features, with a row for each of the rows, in their order.

    Examples
    --------
    >>> rows = pd.DataFrame({"customer_id": [1, 2], "at": pd.Timestamp("2024-06-01")})
    >>> lids.build_features("shop", "customers", rows, at="at")  # doctest: +SKIP
       customer_id         at  count(orders)  mean(orders.total) in last 30 days  ...
    """
    return fit(database, table, rows, at, times, exclude, max_features, options)[1]


def plan_features(
    database: DatabaseLike,
    table: str,
    rows: Any = None,
    at: str | None = None,
    *,
    times: NamedTimes | None = None,
    exclude: str | Sequence[str] = (),
    max_features: int = MAX_FEATURES,
    **options: Unpack[DatabaseOptions],
) -> "FeaturePlan":
    """Choose the features as `build_features` does, and return their plan.

    Parameters
    ----------
    database, table, rows, at, times, exclude, max_features, **options
        As in `build_features`.

    Examples
    --------
    >>> plan = lids.plan_features("shop", "customers", train, at="at")  # doctest: +SKIP
    >>> x_train, x_test = plan.apply(train), plan.apply(test)  # doctest: +SKIP
    """
    return fit(database, table, rows, at, times, exclude, max_features, options)[0]


def load_feature_plan(
    database: DatabaseLike, name: str, **options: Unpack[DatabaseOptions]
) -> "FeaturePlan":
    """Return a plan that was saved in a database's graph.

    Parameters
    ----------
    database, **options
        As in `build_features`.
    name : str
        As given to `FeaturePlan.save`.

    Examples
    --------
    >>> lids.load_feature_plan("shop", "churn").apply(today)  # doctest: +SKIP
    """
    opened = Database.open(database, needs_rows=False, **options)
    return FeaturePlan(storage.load_plan(opened, name), database, options)


def forget_feature_plan(
    database: DatabaseLike, name: str, **options: Unpack[DatabaseOptions]
) -> None:
    """Delete a saved plan.

    Parameters
    ----------
    database, name, **options
        As in `load_feature_plan`.

    Examples
    --------
    >>> lids.forget_feature_plan("shop", "churn")  # doctest: +SKIP
    """
    storage.delete_plan(Database.open(database, needs_rows=False, **options), name)


class FeaturePlan:
    """The definitions of a table's features. `plan_features` makes one."""

    def __init__(self, plan: Plan, database: DatabaseLike, options: DatabaseOptions) -> None:
        self._plan, self._options = plan, options
        self._database = database if is_graph(database) else name_database(database)

    def __repr__(self) -> str:
        return f"<FeaturePlan: {len(self.names)} features of {self._plan.table}>"

    @property
    def table(self) -> str:
        """The name of the table whose rows it describes."""
        return self._plan.table

    @property
    def names(self) -> list[str]:
        """The features' names, in the order of their columns."""
        return [feature.name for feature in self._plan.features]

    @property
    def times(self) -> pd.DataFrame:
        """When rows and late columns are taken to be known: `table`, `column` and `known`."""
        return pd.DataFrame(describe_times(self._plan), columns=["table", "column", "known"])

    @consistent_reads()
    def apply(self, rows: Any = None) -> pd.DataFrame:
        """Compute the same features for other rows, from the database as it is now.

        Parameters
        ----------
        rows : frame or path, optional
            Holds the key, and the cut-off times if the first rows did. By default, the table.

        Examples
        --------
        >>> plan.apply(pd.DataFrame({"customer_id": [7], "at": ["2025-01-01"]}))  # doctest: +SKIP
        """
        plan, schema = self._plan, Database.open(self._database, **self._options).schema
        self._check_rows(rows is not None)
        with open_engine(schema) as engine:
            given = None
            if rows is not None:
                opened = GivenRows.open(rows)
                opened.find_key(schema.table(plan.table), [plan.key] if plan.key else [])
                if self._needs_rows and plan.at not in opened.reader.columns:
                    self._check_rows(False)
                if plan.at in opened.reader.columns:
                    plan = replace(plan, at_time=None)
                types = self._options.get("types")
                given = read_rows(opened, schema, engine, plan.table, plan.key, plan.at, types)
            computed = apply_plan(plan, engine, has_rows=rows is not None)
            return _to_frame(plan, engine, rows, given, computed)

    def to_sql(self, *, rows: bool | None = None) -> str:
        """Return one DuckDB query that gives what `apply` gives.

        It reads the tables by their names, typed as `read_table` types them.

        Parameters
        ----------
        rows : bool, optional
            Whether it reads the keys and cut-off times from a table called `feature_rows`. By
            default it does if the cut-off times are not in the table itself.

        Examples
        --------
        >>> duckdb.connect("shop.duckdb").sql(plan.to_sql()).df()  # doctest: +SKIP
        """
        has_rows = self._needs_rows if rows is None else rows
        self._check_rows(has_rows)
        return to_sql(self._plan, has_rows=has_rows)

    def save(self, name: str, *, overwrite: bool = False) -> None:
        """Keep the plan in the database's graph, where it outlives changes to the tables.

        Parameters
        ----------
        name : str
        overwrite : bool
            Whether it may replace another plan of that name.

        Examples
        --------
        >>> plan.save("churn")  # doctest: +SKIP
        """
        opened = Database.open(self._database, needs_rows=False, **self._options)
        storage.save_plan(opened, name, self._plan, overwrite=overwrite)

    @property
    def _needs_rows(self) -> bool:
        return bool(self._plan.at and not self._plan.at_time)

    def _check_rows(self, has_rows: bool) -> None:
        if self._needs_rows and not has_rows:
            raise LidsError(f"This plan needs rows, with cut-off times in {self._plan.at!r}.")
        if has_rows and not self._plan.key:
            raise LidsError(f"{self._plan.table} has no key for rows to hold.")


@consistent_reads()
def fit(
    database: DatabaseLike,
    name: str,
    rows: Any,
    at: str | None,
    times: NamedTimes | None,
    exclude: str | Sequence[str],
    max_features: int,
    options: DatabaseOptions,
) -> tuple[FeaturePlan, pd.DataFrame]:
    """Return the plan, and the features that were computed while it was made."""
    if not isinstance(max_features, int) or max_features < 1:
        raise LidsError(f"max_features is a number from 1, not {max_features!r}.")
    if at is not None and not isinstance(at, str):
        raise LidsError(f"at is the name of a column of times, not {at!r:.40}.")
    opened = None if rows is None else GivenRows.open(rows)
    analysis = analyse(database, True, options)
    schema, keys = analysis.schema, analysis.settled_keys()
    table = schema.table(name)
    unique = unique_keys(schema, table, keys)
    key = opened.find_key(table, unique) if opened else next(iter(unique), ())
    excluded = [exclude] if isinstance(exclude, str) else exclude
    has_cutoffs = bool(opened and at in opened.reader.columns)
    request = Request(
        table.name, key, at, bool(opened), has_cutoffs, times or {}, excluded, max_features
    )
    with open_engine(schema) as engine:
        types = options.get("types")
        given = read_rows(opened, schema, engine, table.name, key, at, types) if opened else None
        plan, computed = make_plan(schema, keys, engine, request)
        frame = _to_frame(plan, engine, rows, given, computed)
    ends = [number for key in keys for pair in key.pairs for number in pair]
    if not any(schema.columns[number].table == table for number in ends):
        warn(f"No key leads to or from {table.name}; state one with confirm_key.")
    for message in explain_assumptions(schema, plan, times or {}):
        warn(message, TimingWarning)
    return FeaturePlan(plan, database, options), frame


def _to_frame(
    plan: Plan, engine: Engine, rows: Any, given: pa.Table | None, computed: Computed
) -> pd.DataFrame:
    names = label_columns(plan)
    if given is None:
        labels = {name: to_series(cells) for name, cells in engine.load(plan.table, names).items()}
    else:
        labels = {name: to_series(given[name].combine_chunks()) for name in given.column_names}
        if plan.at and plan.at_time:
            labels[plan.at] = to_series(engine.cutoffs(Script(plan, has_rows=True)))
    features = {f.name: to_series(computed.pop(f.name).combine_chunks()) for f in plan.features}
    frame = pd.DataFrame(labels | features, copy=False)
    if isinstance(rows, pd.DataFrame):
        frame.index = rows.index
        for name in set(names) & set(rows.columns):
            frame[name] = rows[name].array
    return frame
