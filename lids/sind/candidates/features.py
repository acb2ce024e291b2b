"""The pairs of columns that may be inclusions, with the features that the graph gives them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import (
    EPSILON,
    SMOOTHING,
    Features,
    Floats,
    Mask,
    concatenate,
    group_max,
    group_sum,
    number_groups,
)
from ..keys.uniqueness import NEARLY_UNIQUE, Uniqueness
from ..schema import Column, Schema
from ..typos.typo_rates import ENOUGH_ROWS, Noise, estimate_noise, sketch_of
from .folders import Folders
from .kinds import Kind, kind_of
from .name_parts import NAMES_A_TABLE
from .names import Names, row_products
from .overlap import MOST_ROWS, SketchIndex
from .shortlist import FEW_VALUES, LEAST_COVERAGE, Shortlist

# Set by hand on the relational databases.
DENSE = 0.9  # a column with this share of the integers in a range is a run
_JUST_UNDER = 0.001  # so that rounding never makes exactly half count as less
_ROUNDING = 1e-4  # of a share that was summed in single precision
_TELLING_VALUES = 2.5  # three shared texts are seldom chance
_LEAST_RATE, _LEAST_SHARE = 0.002, 0.02  # added to a typo rate, and to a share, that divide
_WIDEST_SPREAD = 2  # interquartile ranges; beyond that, how far no longer matters


class Candidates:
    """Pairs of columns, which go by their numbers in the schema.

    `features` has an entry for each pair, and `own` for each column of the schema.
    """

    def __init__(self, schema: Schema) -> None:
        self.names, self.folders = Names(schema.columns), Folders(schema.columns)
        self.table_of = number_groups([column.table.iri for column in schema.columns])
        self.typo_rate, self.noises = estimate_noise(schema.columns)
        index = SketchIndex(schema.columns, self.noises)
        self.own = _column_features(schema.columns, self.noises, index.real_distinct, self.names)
        shortlist = Shortlist(schema, index, self.names, self.folders)
        holders = [shortlist.of(column.number) for column in schema.columns]
        self.dependent = np.repeat(np.arange(len(holders)), list(map(len, holders)))
        self.referenced = np.concatenate(holders)
        self.capped, self.domain_heads = shortlist.capped, shortlist.heads
        parts = [index.compare(number, some) for number, some in enumerate(holders) if len(some)]
        self.features = self._describe(schema.columns, concatenate(parts)) if parts else {}

    def __len__(self) -> int:
        return len(self.dependent)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.dependent.tolist(), self.referenced.tolist(), strict=True))

    def among(self, pairs: frozenset[tuple[int, int]]) -> Mask:
        """Whether each candidate is one of `pairs`."""
        return np.array([pair in pairs for pair in self.pairs()], bool)

    def typo_rates(self) -> Floats:
        """Return for each pair the greater of its two shares of typos."""
        return np.maximum(
            *(self.own["typo_rate"][end] for end in (self.dependent, self.referenced))
        )

    def could_be_chance(self) -> Mask:
        """Whether nearly any column of the dependent's kind would be included as well."""
        each, slack = self.features, self.typo_rates()
        is_in_run = each["range_density"] >= DENSE - slack
        is_in_run &= each["real_coverage"] < LEAST_COVERAGE - _JUST_UNDER - slack
        # Whole numbers turn up among any measurements.
        is_in_measure = each["dependent_kind"] == Kind.INTEGER
        is_in_measure &= each["referenced_kind"] == Kind.FRACTION
        return (each["dependent_real_distinct"] < FEW_VALUES) | is_in_run | is_in_measure

    def _describe(self, columns: Sequence[Column], features: Features) -> Features:
        dependent, referenced = self.dependent, self.referenced
        for side, numbers in (("dependent", dependent), ("referenced", referenced)):
            features |= {f"{side}_{name}": values[numbers] for name, values in self.own.items()}
        features |= self.names.compare(dependent, referenced)
        features["same_table"] = self.table_of[dependent] == self.table_of[referenced]
        features["is_key"] = features["referenced_uniqueness"] >= NEARLY_UNIQUE
        vectors = _embeddings(columns)
        features["content_similarity"] = row_products(vectors, dependent, vectors, referenced)
        features["typo_rate"] = np.full(len(dependent), self.typo_rate)
        features |= self._spread(columns) | _ratios(features)
        features["containment"] = _containment(features)
        features |= self._among_competitors(features)
        return {name: values.astype(np.float32) for name, values in features.items()}

    def _spread(self, columns: Sequence[Column]) -> Features:
        """References are spread over their key as it is itself; quantities crowd at its low end."""
        quartiles = [(c.median, c.iqr) if c.is_number else (None, None) for c in columns]
        median, iqr = np.array(quartiles, float).T
        scale = iqr[self.referenced] + 1
        apart = abs(median[self.dependent] - median[self.referenced]) / scale
        ratio = (iqr[self.dependent] + 1) / scale
        return {
            "median_distance": np.nan_to_num(apart).clip(0, _WIDEST_SPREAD),
            "spread_ratio": np.nan_to_num(ratio, nan=1).clip(0, _WIDEST_SPREAD),
        }

    def _among_competitors(self, each: Features) -> Features:
        """Rank each candidate against the others of the same dependent."""

        def behind_best(values: Floats) -> Floats:
            return group_max(values, self.dependent) - values

        contained = each["row_containment"]
        firsts = np.unique(self.dependent, return_index=True)[1]
        telling = firsts[each["dependent_filled"][firsts] >= ENOUGH_ROWS]
        is_exact = np.isclose(group_max(contained, self.dependent)[telling], 1, atol=_ROUNDING)
        held = each["is_key"] * each["containment"]
        return {
            "behind_best_containment": behind_best(contained),
            "behind_best_doubt": behind_best(-each["doubt_sum"]),
            "behind_best_key": behind_best(held),
            "behind_best_naming": behind_best(held * each["name_affinity"]),
            "behind_best_coverage": behind_best(held * each["real_coverage"].clip(0, 1)),
            "competing_keys": group_sum(held, self.dependent),
            "exact_columns": np.full(len(held), is_exact.mean() if len(telling) else 1),
        }


def _column_features(
    columns: Sequence[Column], noises: Sequence[Noise], real_distinct: Floats, names: Names
) -> Features:
    widths = Counter(column.table.iri for column in columns)
    kinds = np.array([kind_of(column) for column in columns])
    uniqueness = np.array([column.uniqueness for column in columns])
    positions = np.array([column.position for column in columns])
    is_row_number = names.is_counter & (kinds == Kind.INTEGER) & (uniqueness >= NEARLY_UNIQUE)
    is_row_number &= names.like_table < NAMES_A_TABLE

    def singles(column: Column) -> float:
        counts = sketch_of(column).counts
        return float((counts == 1).sum() / max(counts.sum(), 1))

    return {
        "rows": np.array([column.total for column in columns]),
        "filled": np.array([column.filled for column in columns]),
        "distinct": np.array([column.distinct for column in columns]),
        "real_distinct": real_distinct,
        "uniqueness": uniqueness,
        "duplicates": np.array(
            [
                Uniqueness.from_graph(column, noise.rate).unexplained()
                for column, noise in zip(columns, noises, strict=True)
            ]
        ),
        "is_run": np.array([column.is_run for column in columns]),
        "is_row_number": is_row_number,
        "width": np.array([widths[column.table.iri] for column in columns]),
        "is_first": (positions == 0) | ((positions == 1) & np.roll(is_row_number, 1)),
        "missing": np.array([column.missing / max(column.total, 1) for column in columns]),
        "singles": np.array([singles(column) for column in columns]),
        "kind": kinds,
        # A name or a code is referred to wherever it stands; ids come first.
        "position": positions * (kinds != Kind.TEXT),
        "typo_rate": np.array([noise.rate for noise in noises]),
    }


def _embeddings(columns: Sequence[Column]) -> Floats:
    """The CoLR embeddings at unit length, and zeros where a column has none."""
    size = max(len(column.embedding or b"") for column in columns)
    stored = b"".join((column.embedding or b"").ljust(size, b"\0") for column in columns)
    vectors = np.frombuffer(stored, "<f2").reshape(len(columns), size // 2).astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), EPSILON)


def _containment(each: Features) -> Floats:
    """The share of real values that are held. For a name or a text, most of the rows will do."""
    is_text = (each["dependent_kind"] == Kind.TEXT) & (each["referenced_kind"] == Kind.TEXT)
    is_telling = is_text & (each["coverage"] * each["referenced_distinct"] > _TELLING_VALUES)
    is_telling |= each["name_affinity"] > NAMES_A_TABLE
    rows = each["row_containment"]
    return np.maximum(each["real_containment"], rows * (is_telling & (rows >= MOST_ROWS)))


def _ratios(each: Features) -> Features:
    rate, lacked = each["dependent_typo_rate"], 1 - each["row_containment"]
    held_once = each["held_once_share"]
    return {
        "row_ratio": each["dependent_rows"] / np.maximum(each["referenced_rows"], 1),
        "distinct_ratio": each["dependent_distinct"] / np.maximum(each["referenced_distinct"], 1),
        "real_ratio": each["dependent_real_distinct"]
        / (each["referenced_real_distinct"] + SMOOTHING),
        "lacked_over_rate": lacked / (rate + _LEAST_RATE),
        "excess_rows": (lacked - rate) * each["dependent_filled"],
        "excess_share": lacked - rate * (1 + held_once),
        "lacked_over_once": (1 - each["real_containment"]) / (held_once + _LEAST_SHARE),
    }
