"""`lids.explore_table`. See docs/explore.md."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..catalog.resolve import OpenTable, open_table
from ..catalog.settings import Settings
from ..catalog.stored import find_table
from ..errors import LidsError, needs_training_extra
from ..explore.agent.coherency import Rules
from ..explore.agent.environment import Setup
from ..explore.agent.policy import Policy
from ..explore.agent.terms import OPERATORS
from ..explore.agent.views import AGGREGATES
from ..explore.exploration import Exploration
from ..explore.subject import Subject, usable_columns
from ..explore.table import ExploredTable, Parent
from ..explore.tour import Tour
from ..tables.location import PathLike
from ..tables.opening import is_path
from ..tables.options import ReadOptions

if TYPE_CHECKING:
    from .knowledge_graph import KnowledgeGraph

_OTHER_NAMES = {"minimum": "min", "maximum": "max"}


def explore_table(
    table: Any,
    focus: Any = None,
    steps: int = 12,
    seed: int = 0,
    operators: Iterable[str] | None = None,
    aggregates: Iterable[str] | None = None,
    *,
    exclude: Any = None,
    show: Any = None,
    train: bool = False,
    graph: "str | KnowledgeGraph | None" = None,
    rules: PathLike | None = None,
    models: PathLike | None = None,
    **reading: Unpack[ReadOptions],
) -> Tour:
    """Explore a table in a line of filters and groupings, and find what stands out in it.

    Parameters
    ----------
    table : path, pandas or polars DataFrame
        With `graph`, one of its tables, by path or by name.
    focus : column label, or a list of those, optional
        What you care about. By default LiDS picks a likely outcome.
    steps, seed : int
    operators, aggregates : list of str, optional
        Limit the filters and the groupings to these.
    exclude : column label, or a list of those, optional
        Leave these columns out of everything, the saved rows too.
    show : column label, or a list of those, optional
        Show these columns' cells even if they look secret or personal.
    train : bool
        First fine-tune the agent on this table.
    graph : str or KnowledgeGraph, optional
        The table is then explored with the columns of the tables that it refers to, and with
        what the graph's notebooks do with it.
    rules, models : path, optional
        A folder of further coherency rules; the folder that `lids train` wrote.
    **reading
        `types`, `member`, `sep`, `encoding` and `header`, as in `read_table`.

    Returns
    -------
    Tour
        With `findings`, `steps` and `save(folder)`. In Jupyter it shows itself.

    Examples
    --------
    >>> import pandas as pd
    >>> trips = pd.DataFrame({"by": ["bus", "train"] * 50, "minutes": [40, 21, 42, 20] * 25})
    >>> explore_table(trips, focus="minutes", steps=2).findings["column"][0]
    'by'
    """
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise LidsError(f"A seed is a whole number from 0, not {seed!r}.")
    fine_tune = _import_training() if train else None
    settings = Settings(models=None if models is None else str(Path(models).expanduser()))
    policy = Policy.load(models)
    setup = Setup(
        steps,
        OPERATORS if operators is None else tuple(_listed(operators)),
        AGGREGATES
        if aggregates is None
        else tuple(_OTHER_NAMES.get(a, a) for a in _listed(aggregates)),
        Rules.load(None if rules is None else Path(rules).expanduser()),
        policy.labels,
    )
    if graph is None:
        opened, parents = open_table(table, None, settings, **reading), list[Parent]()
    else:
        graph = graph if isinstance(graph, str) else graph.name
        opened, parents = _open_in_graph(table, graph, settings, reading)
    source = ExploredTable.from_table(opened, _listed(show), _listed(exclude), parents)
    labels = (
        [focus] if isinstance(focus, tuple) and focus in source.labels.values() else _listed(focus)
    )
    subject = Subject.choose(source, usable_columns(source), policy.meaning, labels)
    policy, curve = fine_tune(policy, subject, setup, int(seed)) if fine_tune else (policy, ())
    return Tour(Exploration.run(subject, setup, policy, int(seed), curve))


def _open_in_graph(
    table: Any, graph: str, settings: Settings, reading: ReadOptions
) -> tuple[OpenTable, list[Parent]]:
    from ..explore.parents import join_parents
    from ..ingest.migrations import open_graph

    if not is_path(table):
        raise LidsError(
            "A frame is in no graph; give a table's path or name, or leave out `graph`."
        )
    view = open_graph(graph).view()
    stored = find_table(view, table, reading.get("member"))  # one that it lacks is a mistake here
    opened = open_table(table, view, settings, **reading)
    return opened, join_parents(opened, view, stored)


def _listed(given: Any) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _import_training() -> Callable[..., Any]:
    try:
        from ..training.explore import fine_tune
    except ModuleNotFoundError as error:
        raise needs_training_extra(error) from None
    return fine_tune
