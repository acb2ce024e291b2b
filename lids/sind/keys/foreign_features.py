"""Weigh each possible foreign key of one column against the rest of the schema."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Indices, Mask, find
from ..candidates.features import FEW_VALUES
from ..contents import LEADING_ROWS
from ..evidence import Evidence
from ..findings import Key
from ..values import MISSING_HASH
from .foreign import LEAST_SCORE, choose_foreign
from .hierarchy import rescore_self_reference
from .uniqueness import NEARLY_UNIQUE

_SURE = 0.8
_LEAST_ROUND_TRIPS = 10


class References:
    """`scores` has the models' word on each candidate, and `exact` its share of matching rows."""

    def __init__(self, evidence: Evidence, scores: Floats, exact: Floats) -> None:
        self._evidence, self._exact = evidence, exact
        candidates = evidence.candidates
        self._each = each = candidates.features
        self._dependent, self._referenced = candidates.dependent, candidates.referenced
        self._scores = scores.copy()
        # Whatever the names say, the values must agree.
        self._holds = (exact >= 0.5) | ((exact > 0) & (each["containment"] >= 0.45))
        tables = [column.table.iri for column in evidence.schema.columns]
        table_of = np.unique(tables, return_inverse=True)[1]
        self._starts, self._ends = table_of[self._dependent], table_of[self._referenced]

    def choose(self, primary: Sequence[Key], *, verified: bool) -> list[Key]:
        ids = [key.columns[0] for key in primary if len(key.columns) == 1]
        is_primary = np.isin(self._referenced, ids)
        if verified:
            self._follow_hierarchies()
        self._doubt(is_primary, np.isin(self._dependent, ids))
        self._trust_plain_names(is_primary)
        is_open = is_primary & self._holds & (self._each["is_parent"] > 0.5)
        if verified:
            self._follow_round_trips(is_open)
        self._join_lone_tables(is_open)
        chosen = self._chosen()
        parents = {int(self._dependent[pair]): int(self._referenced[pair]) for pair in chosen}
        return [
            self._key(self._nearest_kin(pair, parents, is_primary), pair)
            for pair in chosen.tolist()
        ]

    def _key(self, pair: int, scored_as: int) -> Key:
        ends = (int(self._dependent[pair]),), (int(self._referenced[pair]),)
        return Key(*ends, float(self._scores[scored_as]), float(self._exact[pair]))

    def _chosen(self) -> Indices:
        pairs = np.flatnonzero(self._holds & (self._scores >= LEAST_SCORE)).tolist()
        keys = {self._key(pair, pair): pair for pair in pairs}
        return np.array([keys[key] for key in choose_foreign(list(keys))], int)

    def _is_free(self, chosen: Indices) -> Mask:
        """Whether the dependent has no part in any key so far."""
        taken = np.append(self._dependent[chosen], self._referenced[chosen])
        return ~np.isin(self._dependent, taken) & (self._each["own_id"] < 0.5)

    def _follow_hierarchies(self) -> None:
        evidence = self._evidence
        for pair in np.flatnonzero(evidence.candidates.could_refer_to_itself()).tolist():
            ends = evidence.ends(pair)
            self._scores[pair] = rescore_self_reference(
                self._scores[pair], *ends, evidence.contents
            )

    def _doubt(self, is_primary: Mask, is_id: Mask) -> None:
        """Lower the inclusions that have a likelier cause than a reference."""
        each = self._each
        is_unnamed = each["named_after_table"] < 0.95
        is_counted = is_unnamed & (each["range_density"] >= 0.5)
        is_quantity = is_unnamed & (each["dependent_quantity"] > 0) & (each["referenced_kind"] < 2)
        is_own_counter = is_counted & (each["own_id"] > 0.75) & (each["dependent_gaps"] == 0)
        # Columns that were copied from a parent's row lie within it too.
        is_namesake = (each["name_affinity"] > 0.8) | (each["name_distance"] == 0)
        is_code = (each["dependent_keylike"] > 0) | (each["surprise"] > 0.5)
        is_code &= is_id | (each["dependent_uniqueness"] < 0.9)
        is_copy = ~is_primary & ~(is_namesake & is_code)
        # Two or three short codes are in any long list of them, or among its typos.
        is_chance = (
            (each["dependent_real_distinct"] < FEW_VALUES)
            & (each["real_in_real"] < 0.75)
            & (each["name_affinity"] < 0.5)
        )
        self._scores *= np.where(is_quantity | is_own_counter | is_copy | is_chance, 0.3, 1)

    def _trust_plain_names(self, is_primary: Mask) -> None:
        """`order_id` refers to the key of `orders` if most of its rows are there."""
        each = self._each
        is_plain = is_primary & (each["named_after_table"] > 0.95) & (each["same_table"] == 0)
        is_plain &= (each["dependent_keylike"] > 0) & (each["own_id"] < 0.75) & (self._exact >= 0.7)
        self._scores[is_plain] = self._scores[is_plain].clip(0.6)

    def _follow_round_trips(self, is_open: Mask) -> None:
        """A country's capital is a city that refers back to that very country."""
        evidence, each, chosen = self._evidence, self._each, self._chosen()
        is_open = is_open & self._is_free(chosen) & (each["same_table"] == 0)
        is_open &= each["dependent_uniqueness"] > NEARLY_UNIQUE
        is_open &= np.maximum(each["dependent_rows"], each["referenced_rows"]) <= LEADING_ROWS
        trips = []
        for back in chosen.tolist():
            is_opposite = (self._starts == self._ends[back]) & (self._ends == self._starts[back])
            is_opposite &= self._referenced != self._dependent[back]
            for pair in np.flatnonzero(is_open & is_opposite).tolist():
                trips.append((pair, (*evidence.ends(pair), *evidence.ends(back))))
        evidence.contents.load(rows=(column for _, columns in trips for column in columns))
        for pair, columns in trips:
            out, ids, owners, home = (evidence.contents.rows([column]) for column in columns)
            order = np.argsort(ids)
            places = find(ids[order], out)
            arrived = (places >= 0) & (out != MISSING_HASH)
            returned = np.count_nonzero(owners[order[places[arrived]]] == home[arrived])
            if returned >= max(_LEAST_ROUND_TRIPS, arrived.sum() / 2):
                self._scores[pair] = max(self._scores[pair], _SURE)

    def _join_lone_tables(self, is_open: Mask) -> None:
        """Where nearly all tables hang together, one that is left over is likely referred to."""
        each, chosen = self._each, self._chosen()
        across = chosen[each["same_table"][chosen] == 0]
        joined = np.union1d(self._starts[across], self._ends[across])
        if len(joined) < 0.75 * len(self._evidence.schema.tables):
            return
        is_open = is_open & self._is_free(chosen) & (each["behind_best_fit"] < 0.1)
        is_open &= np.isin(self._starts, joined) & ~np.isin(self._ends, joined)
        is_open &= (each["dependent_keylike"] > 0) | (each["name_distance"] < 0.65)
        for table in np.unique(self._ends[is_open]):
            pairs = np.flatnonzero(is_open & (self._ends == table))
            best = pairs[self._scores[pairs].argmax()]
            self._scores[best] = 10 * self._scores[best] / (1 + 9 * self._scores[best])

    def _nearest_kin(self, pair: int, parents: dict[int, int], is_primary: Mask) -> int:
        """Choose among keys that share their ids, as people, employees and managers do.

        The parent is the smallest that holds the dependent beyond chance, and else the root.
        """
        each, root = self._each, _root(int(self._referenced[pair]), parents)
        is_rival = (self._dependent == self._dependent[pair]) & self._holds & is_primary
        rivals = {int(self._referenced[at]): at for at in np.flatnonzero(is_rival).tolist()}
        kin = {key: other for key, other in rivals.items() if _root(key, parents) == root}
        wrap_read_errors = each["named_after_table"]
        if root not in kin or wrap_read_errors[pair] > wrap_read_errors[kin[root]]:
            return pair
        sizes = each["referenced_real_distinct"]

        def is_telling(other: int) -> bool:
            share, own = sizes[other] / sizes[kin[root]], each["dependent_real_distinct"][other]
            rate = each["dependent_typo_rate"][other] + each["referenced_typo_rate"][other]
            is_held = each["real_containment"][other] >= 0.999 - 1.5 * rate
            is_peer = each["dependent_uniqueness"][other] > 0.9 and own > 0.8 * sizes[other]
            is_own = each["same_table"][other] > 0
            return bool(is_held and share < 0.5 and share**own < 1e-6 and not (is_peer or is_own))

        return min(filter(is_telling, kin.values()), key=sizes.__getitem__, default=kin[root])


def _root(column: int, parents: dict[int, int]) -> int:
    while column in parents:
        column = parents[column]
    return column
