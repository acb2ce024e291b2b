"""Set each candidate beside the others that share one of its columns or tables."""

import numpy as np

from ..arrays import Features, Floats, Indices, group_max


class Rivals:
    """`tables` has the table of each column; the other arrays have an entry for each candidate."""

    def __init__(
        self, each: Features, dependent: Indices, referenced: Indices, tables: Indices
    ) -> None:
        self._each, self._tables = each, tables
        self._dependent, self._referenced = dependent, referenced

    def features(self) -> Features:
        contained = self._each["row_containment"]
        best = group_max(contained, self._dependent)
        firsts = np.unique(self._dependent, return_index=True)[1]
        telling = firsts[self._each["dependent_filled"][firsts] >= 20]
        exact_columns = (best[telling] > 0.9999).mean() if len(telling) else 1
        features = {
            "behind_best_containment": best - contained,
            "behind_best_doubt": self._behind_best(-self._each["doubt_sum"]),
            "exact_columns": np.full(len(best), exact_columns),
        }
        features |= self._as_parent()
        return features | self._as_reference(features["is_parent"])

    def _as_parent(self) -> Features:
        """Whether the referenced column is a key that holds the dependent, and the best such."""
        each, contained = self._each, self._each["containment"]
        holds = each["is_key"] * np.clip((contained - 0.45) / 0.35, 0, 1)
        holds *= np.exp(-30 * each["referenced_duplicates"] - 3 * each["referenced_gaps"])
        # Where one key holds every value, another that lacks more than typos explain is no parent.
        rate = each["referenced_typo_rate"]
        slack = 1.5 * rate + 2 * np.sqrt(rate / (each["dependent_real_distinct"] + 1))
        shortfall = np.maximum(self._behind_best(each["is_key"] * contained) - slack, 0)
        holds *= 0.4 + 0.6 * np.exp(-20 * shortfall)
        # Nor is it if the dependent is named after another table, which has them all.
        elsewhere = self._behind_best(each["named_after_table"] * contained)
        holds *= 1 - 0.6 * elsewhere * (self._behind_best(contained) > 0.05 + slack)
        # A key that is named after another table only extends that table.
        named = holds * each["named_after_table"] * (each["same_table"] == 0)
        borrowed = self._greatest(named, self._dependent)[self._referenced]
        borrowed = np.maximum(borrowed - each["referenced_like_table"], 0)
        return {
            "is_parent": holds * (1 - 0.5 * borrowed),
            "shortfall": shortfall,
            "named_after_another": elsewhere,
            "named_for_another": borrowed,
        }

    def _as_reference(self, is_parent: Floats) -> Features:
        each, dependent, referenced = self._each, self._dependent, self._referenced
        wrap_read_errors = np.maximum(each["name_affinity"], 0.8 * each["topic_within"]) ** 2
        # Shared text is evidence in itself; shared numbers need a name, or gaps in the same places.
        is_text = (each["dependent_kind"] == 3) & (each["referenced_kind"] == 3)
        is_gappy = (each["range_density"] >= 0) & (each["range_density"] < 0.5)
        is_gappy &= each["referenced_is_run"] == 0
        is_sparse = is_text | ((each["dependent_kind"] == 0) & is_gappy)
        surprise = is_sparse * (1 - 0.7 ** each["dependent_real_distinct"])
        covered = each["real_coverage"].clip(0, 1)
        # Of two keys with the same values, the parent is named for them, or says more of them.
        ownership = (
            np.maximum(each["referenced_like_table"], each["named_after_table"]) ** 2
            + 0.3 * each["referenced_is_first"]
            + 0.1 * np.log(each["referenced_width"])
        )
        ownership_gain = ownership - self._greatest(ownership, referenced)[dependent]
        fit = is_parent * (wrap_read_errors + 0.6 * surprise + 0.5 * ownership + 0.3 * covered)
        behind = self._behind_best(fit)
        strength = is_parent * np.maximum(wrap_read_errors, 0.7 * surprise)
        leads_up = strength * ((covered < 0.85) | (ownership_gain > 0))
        support = np.bincount(referenced, leads_up * (behind <= 0.1))[referenced]
        parents = self._tables[referenced]
        is_code = (each["dependent_keylike"] > 0) | (covered > 0.7)
        is_code &= (each["range_density"] < 0.2) & (surprise > 0.85)
        is_plain = (is_text | is_code) & (behind == 0) & (each["dependent_uniqueness"] < 0.9)
        is_namesake = (each["name_distance"] == 0) & (each["referenced_keylike"] > 0)
        is_plain &= ((each["referenced_is_first"] > 0) | is_namesake) & (each["same_table"] == 0)
        return {
            "surprise": surprise,
            "fit": fit,
            "is_best": behind == 0,
            "reference": leads_up * (behind <= 0.3),
            "plain_reference": is_parent * surprise * is_plain,
            "own_id": each["dependent_like_table"] * each["dependent_uniqueness"] ** 2,
            "ownership_gain": ownership_gain,
            "behind_best_fit": behind,
            "behind_best_coverage": self._behind_best(is_parent * covered),
            "behind_best_naming": self._behind_best(is_parent * wrap_read_errors),
            "behind_best_meaning": self._behind_best(is_parent * each["name_meaning"]),
            "behind_best_ownership": self._behind_best(strength * ownership),
            "behind_best_dependent": group_max(fit, referenced) - fit,
            "behind_sibling": group_max(fit, self._groups(self._tables[dependent], parents)) - fit,
            "behind_other_key": group_max(fit, self._groups(dependent, parents)) - fit,
            "support": support,
            "share_of_support": (support + 0.1) / (group_max(support, parents) + 0.1),
            "rival_keys": np.bincount(dependent, is_parent)[dependent],
            "other_dependents": np.bincount(referenced, leads_up)[referenced] - leads_up,
            "dependent_is_referenced": self._greatest(leads_up, referenced)[dependent],
            "referenced_refers": self._greatest(leads_up, dependent)[referenced],
        }

    def _behind_best(self, values: Floats) -> Floats:
        """How far each value lies below the greatest among the candidates of the same dependent."""
        return group_max(values, self._dependent) - values

    def _greatest(self, values: Floats, columns: Indices) -> Floats:
        """Return for every column the greatest of its values, or 0."""
        greatest = np.zeros(len(self._tables))
        np.maximum.at(greatest, columns, values)
        return greatest

    def _groups(self, these: Indices, those: Indices) -> Indices:
        return np.unique(these * len(self._tables) + those, return_inverse=True)[1]
