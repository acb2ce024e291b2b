"""Sources that report on the same things, and disagree too often for a dependency to show.

The table has a column for the thing and one for the source, which together name a row. A source's
vote weighs by how often it is right where the others clearly agree.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from ..arrays import Floats, Integers
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable
from ..writing import write_groups
from .voting import Vote, find_agreeing

_LEAST_AGREEMENT = 0.25
_FEWEST_REPORTS, _MOST_SOURCES, _MOST_ROWS = 5, 200, 200_000
_FEWEST_VALUES = 20  # with fewer, sources agree by chance
_MAJORITY, _PROOF = 2 / 3, 0.85  # of the weighted votes


def check(table: CheckedTable) -> Iterator[Issue]:
    if table.size > _MOST_ROWS:
        return
    source_of = cache(partial(_source_of, table))
    reported = defaultdict[CheckedColumn, list[Vote]](list)
    varied = [column for column in table.columns if column.profile.distinct >= _FEWEST_VALUES]
    for thing, column in find_agreeing(varied, _LEAST_AGREEMENT):
        is_name = not (thing.is_amount or thing.is_date)
        is_repeated = thing.profile.distinct * _FEWEST_REPORTS <= table.size
        if is_name and is_repeated and source_of(thing) not in (None, column):
            vote = Vote(thing, column)
            is_own_value = len(np.unique(vote.winners)) > vote.groups / 2
            if is_own_value and 0.05 < len(vote.dissenting) / vote.sizes.sum() < 0.55:
                reported[thing].append(vote)
    votes = max(reported.values(), key=len, default=[])
    if len(votes) >= 2 and (source := source_of(votes[0].key)):
        yield from _settle(source, votes)


def _source_of(table: CheckedTable, thing: CheckedColumn) -> CheckedColumn | None:
    """A column of a few names, each of which occurs once for a thing."""
    for column in table.columns:
        is_named = column.is_text and not column.mostly(r"^\W*\d") and column is not thing
        if is_named and _FEWEST_REPORTS <= column.profile.distinct <= _MOST_SOURCES:
            pairs = thing.codes * np.int64(len(column.counts)) + column.codes
            if len(np.unique(pairs)) >= 0.98 * table.size:
                return column
    return None


def _settle(source: CheckedColumn, votes: list[Vote]) -> Iterator[Issue]:
    keys = votes[0].key.keys()
    filled = [np.flatnonzero((keys >= 0) & (vote.dependent.keys() >= 0)) for vote in votes]
    wins, losses = np.ones(len(source.counts)), np.ones(len(source.counts))
    for vote, rows in zip(votes, filled, strict=True):
        own, best, _ = _support(vote, rows, np.ones(len(rows)))
        wins += np.bincount(source.codes[rows], (best > _MAJORITY) & (own == best), len(wins))
        losses += np.bincount(source.codes[rows], (best > _MAJORITY) & (own < best), len(wins))
    trust = np.maximum(np.log(wins / losses), 0.1)
    for vote, rows in zip(votes, filled, strict=True):
        own, best, winners = _support(vote, rows, trust[source.codes[rows]])
        is_wrong = (own < best) | (best <= _MAJORITY)  # without a majority, all are in doubt
        texts = write_groups(vote.dependent, np.where(best >= _PROOF, winners, -1)[is_wrong])
        rule = Rule("agreement", (vote.key.name, vote.dependent.name))
        what = (
            f"Is disputed: other rows for this {vote.key.name}, from another {source.name}, differ"
        )
        advice = "Decide which source to trust."
        yield Issue(
            Kind.DEPENDENCY, WARNING, rule, vote.dependent, what, advice, rows[is_wrong], texts
        )


def _support(vote: Vote, rows: Integers, weights: Floats) -> tuple[Floats, Floats, Integers]:
    """For each row, the share of its group behind its value and behind the winner, and that."""
    keys, values = vote.key_of(rows), vote.value_of(rows)
    claims = np.unique(keys * np.int64(values.max() + 1) + values, return_inverse=True)[1]
    own = np.bincount(claims, weights)[claims] / np.bincount(keys, weights)[keys]
    order, best = np.argsort(own, kind="stable"), np.zeros(keys.max() + 1, int)
    best[keys[order]] = order
    return own, own[best[keys]], values[best[keys]]
