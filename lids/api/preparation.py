"""Recommend and apply data preparation, under KGDataPrep's names."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import pandas as pd
from pandas.api.types import is_list_like

from ..catalog.table import Column
from ..errors import LidsError, LidsWarning, nearest
from ..gnn.advice import Advice, advise_on
from ..gnn.context import Context
from ..gnn.evidence import Similar, find_evidence, similar_columns
from ..gnn.features import FeatureTable
from ..gnn.network import load_network
from ..gnn.operations import (
    CLEANING,
    FAMILIES,
    KIND_OF,
    MEDIAN,
    NO_UNARY,
    OPERATIONS,
    SCALING,
    UNARY,
)
from ..gnn.reasons import listed
from ..prepare.dependence import with_dependences
from ..prepare.described import Described, find_labels
from ..prepare.sample import Sample
from ..tables.location import PathLike
from ..tables.options import ReadOptions

if TYPE_CHECKING:
    from .knowledge_graph import KnowledgeGraph

_CLEANING, _TRANSFORMATION = "Cleaning Operation", "Recommended_transformation"
_KINDS = {_CLEANING: (CLEANING,), _TRANSFORMATION: (SCALING, UNARY)}
_SIMILAR_TABLES, _LEAST_SIMILARITY = 30, 0.3


class Consultation(NamedTuple):
    advice: list[Advice]  # by rank
    evidence: list[list[str]] | None  # for each piece, if a graph was asked
    table: FeatureTable  # with the similar columns of that graph


def recommend_cleaning_operations(
    table: Any,
    target: Any = None,
    *,
    model: str | None = None,
    graph: "str | KnowledgeGraph | None" = None,
    save: bool = False,
    models: PathLike | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Return the three best ways to fill a table's missing values; with none, no rows.

    Parameters
    ----------
    table : path, pandas or polars DataFrame
    target : column label, or a list of those, optional
        What you will predict. It is neither changed nor used.
    model : {"linear", "neighbours", "trees"}, optional
        The family of the model that will follow.
    graph : str or KnowledgeGraph, optional
        Its declared types hold, and notebooks that did the same to similar tables are cited.
    save : bool
        Also write the recommendations into `graph`.
    models : path, optional
        The folder that `lids train` wrote.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`.

    Examples
    --------
    >>> people = pd.DataFrame({"id": [1, 2, 3], "age": [30, None, 50], "job": ["a", "a", None]})
    >>> recommend_cleaning_operations(people).loc[0, "Feature"]
    ['age', 'job']
    """
    described = describe(table, target, graph, **reading)
    advice, evidence, _ = consult(described, [CLEANING], model, graph, save, models)
    warn_of_empty_columns(described)
    if disguised := described.with_placeholders().placeholders:
        warnings.warn(
            f"Numbers stand for missing values in {listed(list(disguised))}, and are not filled "
            "here. `lids check` lists them; `lids prepare` and `Preparer` treat them as missing.",
            LidsWarning,
            stacklevel=2,
        )
    elif not advice:
        warnings.warn(
            "There is nothing to clean: no missing value can be filled.", LidsWarning, stacklevel=2
        )
    columns = {_CLEANING: [each.operation for each in advice]}
    return _to_frame(columns, described, advice, evidence)


def recommend_transformation_operations(
    table: Any,
    target: Any = None,
    *,
    model: str | None = None,
    graph: "str | KnowledgeGraph | None" = None,
    save: bool = False,
    models: PathLike | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Rank the scalers, and the functions for each numeric column, as rec1, rec2 and rec3.

    The parameters are those of `recommend_cleaning_operations`.

    Examples
    --------
    >>> homes = pd.DataFrame({"price": [90.5, 120.0, 950.0], "town": ["a", "b", "a"]})
    >>> recommend_transformation_operations(homes).loc[0, ["Recommendation", "Feature"]].tolist()
    ['rec1', ['price']]
    """
    described = describe(table, target, graph, **reading)
    kinds = _KINDS[_TRANSFORMATION]
    advice, evidence, _ = consult(described, kinds, model, graph, save, models)
    if not advice:
        message = "There is nothing to transform: no column holds quantities."
        warnings.warn(message, LidsWarning, stacklevel=2)
    columns = {
        _TRANSFORMATION: [each.operation for each in advice],
        "Recommendation": [f"rec{each.rank}" for each in advice],
    }
    return _to_frame(columns, described, advice, evidence)


def apply_cleaning_operations(
    operations: Any, table: Any, target: Any = None, **reading: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Return a new frame with the table's missing values filled.

    Parameters
    ----------
    operations : DataFrame, Series, dict or list
        Rows of `recommend_cleaning_operations`. The first that names a column decides.
    table : path, pandas or polars DataFrame
    target : column label, or a list of those, optional
        Left alone, as is the target that a row carries.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`.

    Examples
    --------
    >>> people = pd.DataFrame({"age": [30, None, 50]})
    >>> apply_cleaning_operations({"Cleaning Operation": "Fillna"}, people)["age"].tolist()
    [30.0, 40.0, 50.0]
    """
    from ..prepare.applying import clean

    described, chosen = _choose(operations, _CLEANING, table, target, reading)
    return clean(described, {c: name for c, name in chosen[CLEANING].items() if c.missing})


def apply_transformation_operations(
    operations: Any, table: Any, target: Any = None, **reading: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Return a new frame with the table's quantities transformed.

    Parameters
    ----------
    operations : DataFrame, Series, dict or list
        Rows of `recommend_transformation_operations`. A column takes the first function
        and then the first scaler that name it.
    table : path, pandas or polars DataFrame
    target : column label, or a list of those, optional
        Left alone, as is the target that a row carries.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`.

    Examples
    --------
    >>> row = {"Recommended_transformation": "MinMaxScaler"}
    >>> apply_transformation_operations(row, pd.DataFrame({"kg": [2, 4, 10]}))["kg"].tolist()
    [0.0, 0.25, 1.0]
    """
    from ..prepare.applying import transform

    described, chosen = _choose(operations, _TRANSFORMATION, table, target, reading)
    functions = {column: name for column, name in chosen[UNARY].items() if name != NO_UNARY}
    return transform(described, [functions, chosen[SCALING]])


def describe(
    table: Any, target: Any, graph: "str | KnowledgeGraph | None", **reading: Unpack[ReadOptions]
) -> Described:
    return Described.open(table, target, None if graph is None else _open(graph).view(), **reading)


def _open(graph: "str | KnowledgeGraph") -> "KnowledgeGraph":
    from .knowledge_graph import KnowledgeGraph

    return graph if isinstance(graph, KnowledgeGraph) else KnowledgeGraph(graph)


def consult(
    described: Described,
    kinds: Sequence[str],
    model: str | None,
    graph: "str | KnowledgeGraph | None",
    save: bool,
    models: PathLike | None,
) -> Consultation:
    if model not in (None, *FAMILIES):
        raise LidsError(f"model must be one of {', '.join(FAMILIES)}; not {model!r}.")
    if save and (graph is None or not described.table.source.path):
        raise LidsError("Saving needs a graph, and the path of a table that is in it.")
    network, table = load_network(models), described.table
    if graph is not None:
        graph = _open(graph)
        # As a frame, a table that is in the graph finds itself too, and so its own notebooks.
        found = graph.recommend_k_unionable_tables(described.frame, _SIMILAR_TABLES)
        rows = found[["table", "path", "score", "matches"]].itertuples(index=False)
        similar = [Similar(*row) for row in rows if row[2] >= _LEAST_SIMILARITY]
        table = table.with_context(Context(similar=similar_columns(graph.view(), table, similar)))
    advice = advise_on(with_dependences(table, Sample.draw(described)), network, kinds, model)
    advice.sort(key=lambda each: each.rank)
    if graph is None:
        return Consultation(advice, None, table)
    if save:
        from ..catalog.stored import find_table
        from ..gnn.saving import save_advice

        stored = find_table(graph.view(), table.source.path, table.source.member)
        save_advice(graph.folder, stored, kinds, advice)
    return Consultation(advice, find_evidence(graph.view(), similar, advice), table)


def warn_of_empty_columns(described: Described) -> None:
    if empty := [c.name for c in described.table.columns if not c.filled and c.total]:
        message = f"Left as it is, with no value to fill from: {listed(empty)}."
        warnings.warn(message, LidsWarning, stacklevel=3)


def _to_frame(
    first: Mapping[str, list[str]],
    described: Described,
    advice: Sequence[Advice],
    evidence: list[list[str]] | None,
) -> pd.DataFrame:
    labels = {column.name: described.label(column) for column in described.table.columns}
    targets = [label for name, label in labels.items() if name in described.table.left_out]
    columns = {
        **first,
        "Feature": [[labels[name] for name in each.columns] for each in advice],
        "Confidence": [each.confidence for each in advice],
        "Expected gain": [each.gain for each in advice],
        "Reason": [each.reason for each in advice],
        **({} if evidence is None else {"Evidence": evidence}),
        # A row carries its target, so that applying it cannot fill other columns from that.
        "Target": [targets for _ in advice],
    }
    return pd.DataFrame(columns)


def _choose(
    operations: Any, field: str, source: Any, target: Any, reading: ReadOptions
) -> tuple[Described, dict[str, dict[Column, str]]]:
    """Return, for each kind, the operation of each column that may be touched."""
    rows, kinds = list(_rows(operations, field)), _KINDS[field]
    known = [name for kind in kinds for name in OPERATIONS[kind]]
    known += [MEDIAN] * (CLEANING in kinds)
    described = Described.open(source, target, **reading)
    frame, table = described.frame, described.table
    # New rows may come without the target that a recommendation carries.
    carried = [t for row in rows if is_list_like(row.get("Target")) for t in row["Target"]]
    targets = [column.name for column in table.columns if described.label(column) in carried]
    table = table.without([*table.left_out, *targets])
    usable = table.features if field == _CLEANING else table.quantities
    # A quantity that a row names may have only 0 and 1 among these rows.
    named = {described.label(column): column for column in (*usable, *table.numeric_flags)}
    chosen: dict[str, dict[Column, str]] = {kind: {} for kind in kinds}
    for row in rows:
        if (operation := str(row[field])) not in known:
            raise LidsError(f"There is no operation {operation!r}.{nearest(operation, known)}")
        listed_columns = (named.get(label) for label in find_labels(frame, row.get("Feature")))
        for column in filter(None, listed_columns) if "Feature" in row else usable:
            chosen[KIND_OF.get(operation, CLEANING)].setdefault(column, operation)
    return replace(described, table=table), chosen


def _rows(operations: Any, field: str) -> Iterator[Mapping[Any, Any]]:
    if isinstance(operations, pd.DataFrame) and field in operations:
        yield from operations.to_dict("records")
    elif isinstance(operations, pd.Series | Mapping) and field in operations:
        yield dict(operations)
    elif isinstance(operations, list | tuple):
        yield from (row for each in operations for row in _rows(each, field))
    else:
        raise LidsError(f"Give recommendations first: a row with the field {field!r}, or several.")
