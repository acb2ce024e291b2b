"""Turn the network's forecasts into ranked advice. Only the graph is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..catalog.table import Column, Table
from ..graph import View
from ..tables.roles import Role
from .context import Context, Votes, linked_columns, read_votes, with_votes
from .features import FeatureTable
from .inputs import Floats
from .network import DECIDING, Forecast, Network, load_network, log_softmax
from .operations import (
    CLEANING,
    FROM_OTHERS,
    INTERPOLATE,
    NO_UNARY,
    OPERATIONS,
    PLACES,
    SCALING,
    STEP,
    STEPS,
    UNARY,
)
from .reasons import explain

_RANKS = 3
# A column is easier to read as it is, so a function has to promise this many points.
_WORTH_A_FUNCTION = 0.1


@dataclass(frozen=True)
class Advice:
    kind: str  # cleaning, scaling or unary
    rank: int  # from 1; of the unary kind, each column has one operation at each rank
    operation: str
    columns: tuple[str, ...]
    confidence: float | None  # the chance that it is the best of its kind; None after a trial
    reason: str
    gain: float = 0.0  # the points of macro F1 expected over the default


def advise(view: View, table: Table, votes: Votes | None = None) -> list[Advice]:
    """Recommend the three best operations of each kind that the table has a use for.

    A caller with many tables reads the graph's `votes` once.
    """
    similar = with_votes(linked_columns(view, table), read_votes(view) if votes is None else votes)
    context = Context.from_graph(view, table).without_target().beside(similar)
    return advise_on(FeatureTable.from_graph(view, table).with_context(context), load_network())


def advise_on(
    table: FeatureTable,
    network: Network,
    kinds: Sequence[str] = tuple(OPERATIONS),
    family: str | None = None,
) -> list[Advice]:
    """`family` is that of the model which will follow, if known."""
    forecast = network.forecast(network.see(table))
    return [each for kind in kinds for each in _advise(table, kind, network, forecast, family)]


def expect_gains(table: FeatureTable, network: Network, family: str | None) -> dict[str, float]:
    """Return the points that each step is expected to gain, best first.

    With a target, a step that loses will not be kept, so that counts as no gain.
    """
    if network.habit_weight >= DECIDING:  # it has seen no trials since it left the shipped one
        network = load_network()
    gains = network.forecast(network.see(table)).gains_for(family)[0, PLACES[STEP]]
    return {STEPS[at]: float(gains[at]) for at in np.argsort(-gains, kind="stable")}


def _advise(
    table: FeatureTable, kind: str, network: Network, forecast: Forecast, family: str | None
) -> Iterator[Advice]:
    columns = table.columns_with_missing if kind == CLEANING else table.quantities
    if not columns:
        return
    operations, place = OPERATIONS[kind], PLACES[kind]
    nodes = {column: node for node, column in enumerate(table.features, 1)}
    groups = [[column] for column in columns] if kind == UNARY else [columns]
    subjects = [nodes[column] for column in columns] if kind == UNARY else [0]
    merits = network.merit(forecast, family)[subjects, place]
    merits += [_handicaps(table, kind, group) for group in groups]
    gains, habits = forecast.gains_for(family), forecast.habits
    gains, habits = gains[subjects, place], habits[subjects, place]
    chances = np.exp(log_softmax(merits / network.temperatures[list(OPERATIONS).index(kind)]))
    ranked = np.argsort(-merits, axis=1, kind="stable")[:, :_RANKS]
    for rank, choices in enumerate(ranked.T, 1):
        named = {operations[at]: at for at in np.unique(choices)}
        for operation in sorted(named, key=lambda name: (name == NO_UNARY, name)):
            chosen = np.flatnonzero(choices == (at := named[operation]))
            own = [column for each in chosen for column in groups[each]]
            is_habit = (
                network.habit_weight >= DECIDING and habits[chosen].sum(axis=0).argmax() == at
            )
            yield Advice(
                kind,
                rank,
                operation,
                tuple(column.name for column in own),
                round(float(chances[chosen, at].mean()), 3),
                explain(operation, table, own, is_habit=bool(is_habit)),
                0.0 if operation == NO_UNARY else round(float(gains[chosen, at].mean()), 2),
            )


def _handicaps(table: FeatureTable, kind: str, columns: Sequence[Column]) -> Floats:
    """Put last what would be wrong here, or would only repeat a simpler operation."""
    handicaps = dict.fromkeys(OPERATIONS[kind], 0.0)
    if kind == CLEANING:
        handicaps[INTERPOLATE] = 0 if table.follows_order else -np.inf
        has_others = len(table.quantities) + len(table.numeric_flags) > 1
        if not (has_others and any(column.role == Role.QUANTITY for column in columns)):
            handicaps |= dict.fromkeys(FROM_OTHERS, -100)
    elif kind != SCALING:
        handicaps[NO_UNARY] = _WORTH_A_FUNCTION if columns[0].distinct > 2 else 100
    return np.array(list(handicaps.values()), np.float32)
