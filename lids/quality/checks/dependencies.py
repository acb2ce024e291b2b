"""Rows that break a functional dependency: one column decides another in nearly all rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ..arrays import Integers, Mask, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind
from ..severity import NOTE, WARNING
from ..table import CheckedTable
from .context import form_a_group
from .voting import MOST_MISTYPED, QUORUM, Vote, find_agreeing
from .witnesses import weigh_sides

_LEAST_AGREEMENT = 0.8  # between two rows with one key, beyond what chance gives
_MOST_KEYS = 8  # for one dependent column; further keys say the same
_SCATTERED = 5  # groups with an exception
_SMALL_GROUP, _MANY_GROUPS = 12, 100
_DECISIVE, _DECISIVE_TOGETHER = 7, 5  # log odds, for one row and for all rows of a dispute


def check(table: CheckedTable) -> Iterator[Issue]:
    votes = _find_votes(table)
    for vote in votes:
        rows = np.flatnonzero(vote.dependent.is_suspect)
        table.suggest(vote.dependent, rows, vote.proven(rows))
    blamed, disputed = _blame(votes)
    unproven = set[tuple[CheckedColumn, int]]()
    for (vote, reverse), listed in disputed.items():
        rows = np.array(listed)
        odds = weigh_sides(table, vote.key, vote.dependent, rows)
        # Errors tend to come from one column, so rows that lean alike support each other.
        if (
            abs(odds.sum()) >= _DECISIVE_TOGETHER
            and (odds * np.sign(odds.sum())).min() > -_DECISIVE
        ):
            odds = np.full(len(rows), np.sign(odds.sum()) * _DECISIVE)
        blamed[vote] += rows[odds > -_DECISIVE].tolist()
        blamed[reverse] += rows[odds < _DECISIVE].tolist()
        unsure = rows[np.abs(odds) < _DECISIVE].tolist()
        unproven.update((column, row) for column in (vote.key, vote.dependent) for row in unsure)
    by_column = defaultdict[CheckedColumn, dict[Vote, list[int]]](dict)
    for vote, listed in blamed.items():
        if listed:
            by_column[vote.dependent][vote] = listed
    for column, found in by_column.items():
        cells: dict[int, str | None] = {}
        for vote, listed in found.items():
            cells |= zip(listed, vote.proven(np.array(listed)), strict=True)
        vote = max(found, key=lambda each: len(found[each]))
        rows = np.array(sorted(cells))
        if not vote.is_held:
            rows = rows[~form_a_group(table, rows, apart_from=(column, vote.key))]
        may_be_right = _may_be_right(votes, vote, rows)
        texts = [
            None if is_open or (column, row) in unproven else cells[row]
            for row, is_open in zip(rows.tolist(), may_be_right, strict=True)
        ]
        what = f"Differs from the other rows with the same {vote.key.name}, which decides it"
        advice = "Check which of the two cells is wrong."
        severity = WARNING
        if len(rows) and (
            may_be_right.all() or all(_may_be_chance(each, np.array(found[each])) for each in found)
        ):
            severity, advice = NOTE, "They may be real exceptions."
        yield Issue(Kind.DEPENDENCY, severity, vote.rule, column, what, advice, rows, texts)


def _may_be_right(votes: list[Vote], broken: Vote, rows: Integers) -> Mask:
    """Tell which outvoted cells something else speaks for."""
    column = broken.dependent
    is_backed = np.zeros(len(rows), bool)
    if broken.is_held or not len(rows):
        return is_backed
    if broken.key.is_amount and broken.key.format.type == "float" and column.profile.distinct == 2:
        return ~broken.is_novel(rows)  # a measurement may tell a class well, but never decides it
    if column.is_text:  # a value of its own that keeps coming back is a rare category
        is_backed = broken.is_novel(rows) & (column.counts[column.codes[rows]] >= QUORUM)
        is_backed[is_backed] = broken.distances(rows[is_backed]) > MOST_MISTYPED
    for vote in votes:  # another key that decides the column without exception
        if vote.dependent is column and not len(vote.dissenting):
            is_backed |= (vote.sizes[vote.key_of(rows)] >= QUORUM) & (vote.key.keys(rows) >= 0)
    return is_backed


def _may_be_chance(vote: Vote, rows: Integers) -> bool:
    """Whether the key may merely go with the dependent, as two things can have the same size."""
    column, keys = vote.dependent, vote.key_of(rows)
    if vote.is_held:
        return False
    if not vote.key.is_amount:
        # Of hundreds of authors with a few books each, one or two write in a second genre.
        are_small = vote.sizes.sum() < _SMALL_GROUP * vote.groups
        are_many = vote.groups >= max(_MANY_GROUPS, _SCATTERED * column.profile.distinct)
        return bool(are_small and are_many and len(rows) <= 2 and not vote.is_novel(rows).any())
    if len(np.unique(keys)) < min(_SCATTERED, len(column.codes) / 200):
        return True
    if not column.is_amount:
        return False
    is_next = np.abs(vote.value_of(rows) - vote.winners[keys]) == 1
    if column.profile.distinct >= _SCATTERED and is_next.mean() > 0.9:
        return True
    of_group = np.zeros(len(column.counts))
    of_group[column.groups] = column.values
    usual = of_group[vote.winners[keys]]
    is_below = column.row_values(rows) < usual
    if len(rows) >= 2 * _SCATTERED and is_below.all():  # as where less arrives than was ordered
        return True
    anything = column.row_values(sample(np.arange(len(column.codes)), 200))
    by_chance = np.nanmedian(np.abs(anything - sample(usual, 200)[:, None]))
    return bool(np.median(np.abs(column.row_values(rows) - usual)) < by_chance / 2)


def _find_votes(table: CheckedTable) -> list[Vote]:
    """Return the dependencies that the table obeys, and those that it is held to."""
    votes, keys_of = {}, Counter[CheckedColumn]()
    for key, dependent in find_agreeing(table.columns, _LEAST_AGREEMENT):
        if keys_of[dependent] < _MOST_KEYS:
            vote = Vote(key, dependent)
            keys_of[dependent] += 1
            # That no two rows have the same amount and differ is luck, and binds no next delivery.
            is_lasting = not (key.is_amount and key.format.type == "float")
            if vote.is_rule() and (table.learn if is_lasting else table.is_in_force)(vote.rule):
                votes[vote.rule.id] = vote
    for rule, (key, dependent) in table.held_rules("dependency"):
        if rule.id not in votes:
            votes[rule.id] = Vote(key, dependent, is_held=True)
    return list(votes.values())


def _blame(
    votes: list[Vote],
) -> tuple[dict[Vote, list[int]], dict[tuple[Vote, Vote], list[int]]]:
    """Explain each row by the fewest wrong cells. Two columns that decide each other can tie."""
    broken = defaultdict[int, list[Vote]](list)
    for vote in votes:
        for row in vote.outvoted.tolist():
            broken[row].append(vote)
    alike = defaultdict[tuple[Vote, ...], list[int]](list)
    for row, some in broken.items():
        alike[tuple(some)].append(row)
    by_pair = {(vote.key, vote.dependent): vote for vote in votes}
    decided = Counter(vote.key for vote in votes)
    blamed, disputed = (
        defaultdict[Vote, list[int]](list),
        defaultdict[tuple[Vote, Vote], list[int]](list),
    )
    for signature, rows in alike.items():
        left = list(signature)
        while left:
            as_key, as_dependent = Counter(v.key for v in left), Counter(v.dependent for v in left)
            # A row that breaks much of what a key decides is a namesake, and no error.
            namesakes = {k: n for k, n in as_key.items() if n >= max(2, decided[k] / 3)}
            scores = Counter(namesakes) | Counter(
                {c: n + as_key[c] for c, n in as_dependent.items()}
            )
            culprit = max(scores, key=lambda column: (scores[column], as_dependent[column]))
            if own := [vote for vote in left if vote.dependent is culprit]:
                vote = max(own, key=lambda each: each.groups)
                reverse = by_pair.get((culprit, vote.key))
                if reverse and scores[culprit] <= 2 and len(own) == 1:
                    is_novel = vote.is_novel(np.array(rows))
                    blamed[vote] += _chosen(rows, is_novel)
                    pair = (vote, reverse) if vote.key.name < culprit.name else (reverse, vote)
                    disputed[pair] += _chosen(rows, ~is_novel)
                else:
                    blamed[vote] += rows
            left = [vote for vote in left if culprit not in (vote.key, vote.dependent)]
    return blamed, {pair: rows for pair, rows in disputed.items() if rows}


def _chosen(rows: list[int], is_chosen: Mask) -> list[int]:
    return np.array(rows)[is_chosen].tolist()
