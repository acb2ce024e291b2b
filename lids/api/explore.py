"""`lids.explore_table`. See docs/explore.md."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..catalog.resolve import graph_of_one
from ..catalog.settings import Settings
from ..catalog.stored import find_table
from ..errors import LidsError, needs_training_extra
from ..explore.agent.coherency import Rules
from ..explore.agent.environment import Setup
from ..explore.agent.policy import Policy
from ..explore.agent.terms import OPERATORS
from ..explore.agent.views import AGGREGATES
from ..explore.exploration import Exploration
from ..explore.source import ExploredTable
from ..explore.subject import Subject, usable_columns
from ..explore.tour import Tour
from ..graph import GraphFolder
from ..tables.location import PathLike, split_suffix

_OTHER_NAMES = {"minimum": "min", "maximum": "max"}


def explore_table(
    table: Any,
    focus: Any = None,
    steps: int = 12,
    seed: int = 0,
    operators: Iterable[str] | None = None,
    aggregates: Iterable[str] | None = None,
    *,
    train: bool = False,
    graph: str | None = None,
    member: str | None = None,
    rules: PathLike | None = None,
    models: PathLike | None = None,
) -> Tour:
    """Explore a table in a line of filters and groupings, and find what stands out in it.

    `focus` is the column, or a list of those, that you care about. `operators` and `aggregates`
    limit the steps; None allows all. `train` first fine-tunes the agent on this table.

    With `graph`, the table is one of that graph, by its path or name, and the agent also knows its
    keys and the columns that notebooks read. `member` picks a sheet or a table of a database,
    `rules` is a folder of further coherency rules, and `models` one that `lids train` wrote.
    """
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise LidsError(f"A seed is a whole number from 0, not {seed!r}.")
    fine_tune = _import_training() if train else None
    settings = Settings(models=None if models is None else str(Path(models).expanduser()))
    policy = Policy.load(Path(settings.models) if settings.models else None)
    setup = Setup(
        steps,
        OPERATORS if operators is None else tuple(_listed(operators)),
        AGGREGATES
        if aggregates is None
        else tuple(_OTHER_NAMES.get(a, a) for a in _listed(aggregates)),
        Rules.load(None if rules is None else Path(rules).expanduser()),
        policy.labels,
    )
    is_path = isinstance(table, str | os.PathLike)
    path = str(Path(table).expanduser().absolute()) if is_path else None
    if graph is None:
        view, node = graph_of_one(table, settings, member, sketches=False)
    elif path is None:
        raise LidsError(
            "A frame is in no graph; give a table's path or name, or leave out `graph`."
        )
    else:
        view = GraphFolder(graph).view()
        stored = find_table(view, table, member)
        node, member, table, path = stored.node, stored.member, stored.path, stored.path
    name = member or (split_suffix(Path(path).name.removesuffix(".zip"))[0] if path else "frame")
    source = ExploredTable.read(name, view, node, table, member)
    labels = (
        [focus] if isinstance(focus, tuple) and focus in source.labels.values() else _listed(focus)
    )
    subject = Subject.choose(source, usable_columns(source), labels)
    policy, curve = fine_tune(policy, subject, setup, int(seed)) if fine_tune else (policy, ())
    return Tour(Exploration.run(subject, setup, policy, int(seed), curve), path, member)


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
