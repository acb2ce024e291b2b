"""Turn the networks' forecasts into ranked advice. Only the graph is read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..catalog.table import Column, Table
from ..graph import View
from ..tables.roles import Role
from .features import FeatureTable
from .inputs import Floats
from .network import Network, load_networks, log_softmax
from .operations import CLEANING, FROM_OTHERS, INTERPOLATE, NO_UNARY, OPERATIONS, SCALING, UNARY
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
    confidence: float  # the chance that it is the best of its kind
    reason: str
    gain: float = 0.0  # the points of macro F1 expected over the default


def advise(view: View, table: Table) -> list[Advice]:
    """Recommend the three best operations of each kind that the table has a use for."""
    return advise_on(FeatureTable.from_graph(view, table), load_networks())


def advise_on(
    table: FeatureTable,
    networks: Mapping[str, Network],
    kinds: Sequence[str] = tuple(OPERATIONS),
    family: str | None = None,
) -> list[Advice]:
    """`family` is that of the model which will follow, if known."""
    return [each for kind in kinds for each in _advise(table, kind, networks[kind], family)]


def _advise(
    table: FeatureTable, kind: str, network: Network, family: str | None
) -> Iterator[Advice]:
    columns = table.columns_with_missing if kind == CLEANING else table.quantities
    if not columns:
        return
    forecast, operations = network.forecast(network.see(table)), OPERATIONS[kind]
    merits = network.merit(forecast, family)
    gains = merits - network.habit_weight * forecast.habits
    nodes = {column: node for node, column in enumerate(table.features, 1)}
    subjects = [(nodes[c], [c]) for c in columns] if kind == UNARY else [(0, columns)]
    found: dict[tuple[int, str], list[tuple[list[Column], float, float]]] = defaultdict(list)
    for node, own in subjects:
        merit = merits[node] + _handicaps(table, kind, own)
        chances = np.exp(log_softmax(merit / network.temperature))
        for rank, at in enumerate(np.argsort(-merit, kind="stable")[:_RANKS], 1):
            found[rank, operations[at]].append((own, chances[at], gains[node, at]))
    for rank, operation in sorted(found, key=lambda key: (key[0], key[1] == NO_UNARY, key[1])):
        groups, confidences, expected = zip(*found[rank, operation], strict=True)
        own = [column for group in groups for column in group]
        gain = 0.0 if operation == NO_UNARY else round(float(np.mean(expected)), 2)
        habits = forecast.habits[[nodes[column] for column in own] if kind == UNARY else [0]]
        is_habit = (
            network.habit_weight >= 1 and operations[habits.sum(axis=0).argmax()] == operation
        )
        yield Advice(
            kind,
            rank,
            operation,
            tuple(column.name for column in own),
            round(float(np.mean(confidences)), 3),
            explain(operation, table, own, is_habit=is_habit),
            gain,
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
