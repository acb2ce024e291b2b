"""The pairs of columns that may be inclusions, with the features that the graph gives them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .arrays import Features, Floats, Indices, Mask, concatenate, group_max
from .catalogue import Catalogue, Column
from .names import Names
from .noise import Noise, estimate_noise
from .overlap import SketchIndex

MOST_PAIRS = 150_000
NEARLY_UNIQUE = 0.7  # typos in a run of ids make duplicates of some
_LEAST_PER_COLUMN = 12
_FEW_VALUES = 4.5
_KINDS = {"int": 0, "boolean": 0, "float": 1, "date": 2}  # any text is 3


@dataclass
class Candidates:
    """One entry in each array for each pair. Columns go by their numbers in the catalogue."""

    dependent: Indices = field(default_factory=lambda: np.zeros(0, int))
    referenced: Indices = field(default_factory=lambda: np.zeros(0, int))
    features: Features = field(default_factory=dict)
    typo_rate: float = 0.0  # of the database's typical column
    capped: int = 0  # the columns that had more candidates than were kept

    def __len__(self) -> int:
        return len(self.dependent)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.dependent.tolist(), self.referenced.tolist(), strict=True))

    def could_be_chance(self) -> Mask:
        """Whether nearly any column of the dependent's kind would be included as well."""
        each = self.features
        is_filled = each["range_density"] >= 0.9 - each["typo_rate"]
        is_in_counter = is_filled & (each["real_coverage"] < 0.5 - each["typo_rate"])
        return (each["dependent_real_distinct"] < _FEW_VALUES) | is_in_counter

    def could_be_key(self) -> Mask:
        return self.features["referenced_uniqueness"] >= NEARLY_UNIQUE


def find_candidates(catalogue: Catalogue) -> Candidates:
    columns = [column for column in catalogue.columns if column.is_comparable]
    if not columns:
        return Candidates()
    noises = [estimate_noise(column) for column in columns]
    rates = [noise.rate for noise in noises if noise.rate is not None]
    found = Candidates(typo_rate=float(np.median(rates)) if rates else 0.0)
    index, names = SketchIndex(columns, noises), Names(columns)
    most = max(MOST_PAIRS // len(columns), _LEAST_PER_COLUMN)
    uniqueness = np.array([column.uniqueness for column in columns])
    varies = np.array([column.distinct > 1 for column in columns])
    parts = []
    for place in np.flatnonzero(varies).tolist():
        others, contained, unseen = index.containing(place)
        if len(unseen):  # only a name can put these forward, and only the values can bear it out
            unseen = unseen[names.affinity(np.full(len(unseen), place), unseen) > 0.7]
            others, contained = np.append(others, unseen), np.append(contained, unseen * 0 + 1)
        others, contained = others[varies[others]], contained[varies[others]]
        if len(others) > most:
            promise = (
                2 * contained + uniqueness[others] + names.affinity(others * 0 + place, others)
            )
            others = others[np.argsort(-promise, kind="stable")[:most]]
            found.capped += 1
        if len(others):
            ends: Features = {"dependent": np.full(len(others), place), "referenced": others}
            parts.append(ends | index.compare(place, others))
    if not parts:
        return found
    features = concatenate(parts)
    dependent, referenced = features.pop("dependent"), features.pop("referenced")
    own = _column_features(columns, noises, index.real_distinct)
    for side, places in (("dependent", dependent), ("referenced", referenced)):
        features |= {f"{side}_{name}": values[places] for name, values in own.items()}
    tables = np.unique([column.table.iri for column in columns], return_inverse=True)[1]
    features |= names.compare(dependent, referenced)
    features["same_table"] = tables[dependent] == tables[referenced]
    features["content_similarity"] = _content_similarity(columns, dependent, referenced)
    features["typo_rate"] = np.full(len(dependent), found.typo_rate)
    features |= _ratios(features)
    features |= _among_rivals(features, dependent, referenced)
    numbers = np.array([column.number for column in columns])
    found.dependent, found.referenced = numbers[dependent], numbers[referenced]
    found.features = {name: values.astype(np.float32) for name, values in features.items()}
    return found


def kind_of(column: Column) -> int:
    return _KINDS.get(column.type, 3)


def _column_features(
    columns: Sequence[Column], noises: Sequence[Noise], real_distinct: Floats
) -> Features:
    def singles(column: Column) -> float:
        counts = column.sketch.counts
        return float((counts == 1).sum() / max(counts.sum(), 1))

    return {
        "rows": np.array([column.total for column in columns]),
        "filled": np.array([column.filled for column in columns]),
        "distinct": np.array([column.distinct for column in columns]),
        "real_distinct": real_distinct,
        "uniqueness": np.array([column.uniqueness for column in columns]),
        "gaps": np.array([column.missing / max(column.total, 1) for column in columns]),
        "singles": np.array([singles(column) for column in columns]),
        "kind": np.array([kind_of(column) for column in columns]),
        # A name or a code is referred to wherever it stands; ids come first.
        "position": np.array([0 if column.is_text else column.position for column in columns]),
        "typo_rate": np.array([-1 if noise.rate is None else noise.rate for noise in noises]),
    }


def _content_similarity(
    columns: Sequence[Column], dependent: Indices, referenced: Indices
) -> Floats:
    """The cosine of the CoLR embeddings, and 0 where a column has none."""
    size = max(len(column.embedding or b"") for column in columns)
    stored = b"".join((column.embedding or b"").ljust(size, b"\0") for column in columns)
    vectors = np.frombuffer(stored, "<f2").reshape(len(columns), size // 2).astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    chunks = np.array_split(np.arange(len(dependent)), 1 + len(dependent) // 4096)
    cosines = (np.einsum("ij,ij->i", vectors[dependent[c]], vectors[referenced[c]]) for c in chunks)
    return np.concatenate(list(cosines))


def _ratios(each: Features) -> Features:
    rate, lacked = each["typo_rate"], 1 - each["row_containment"]
    # Typos cost a match on either side, though in the referenced column only for a lone value.
    lost = rate * each["referenced_singles"] / np.maximum(each["referenced_uniqueness"], 1e-9)
    return {
        "row_ratio": each["dependent_rows"] / np.maximum(each["referenced_rows"], 1),
        "distinct_ratio": each["dependent_distinct"] / np.maximum(each["referenced_distinct"], 1),
        "real_ratio": each["dependent_real_distinct"] / (each["referenced_real_distinct"] + 0.1),
        "lacked_over_rate": lacked / (rate + 0.002),
        "excess_rows": (lacked - rate) * each["dependent_filled"],
        "excess_share": lacked - rate * (1 + each["held_once_share"]),
        "excess_values": each["lacked_real"] - lost * each["dependent_real_distinct"],
        "lacked_over_once": (1 - each["real_containment"]) / (each["held_once_share"] + 0.02),
    }


def _among_rivals(each: Features, dependent: Indices, referenced: Indices) -> Features:
    """Set each pair beside the others that share one of its columns, and beside all."""
    contained, affinity = each["row_containment"], each["name_affinity"]
    best = group_max(contained, dependent)
    is_key = each["referenced_uniqueness"] >= NEARLY_UNIQUE
    fit = is_key * (
        affinity + 0.5 * each["named_after_table"] + 0.3 * each["real_coverage"].clip(0, 1)
    )
    is_named = is_key & (affinity > 0.8)
    firsts = np.unique(dependent, return_index=True)[1]
    telling = firsts[each["dependent_filled"][firsts] >= 20]
    return {
        "behind_best_containment": best - contained,
        "behind_best_doubt": each["doubt_sum"] + group_max(-each["doubt_sum"], dependent),
        "behind_best_fit": group_max(fit, dependent) - fit,
        "behind_best_dependent": group_max(fit, referenced) - fit,
        "best_affinity": group_max(is_key * affinity, dependent),
        "rival_keys": np.bincount(dependent, is_key)[dependent],
        "named_dependents": np.bincount(referenced, is_named)[referenced],
        "dependent_is_referenced": np.bincount(referenced, is_named, dependent.max() + 1)[
            dependent
        ],
        "exact_columns": np.full(len(best), (best[telling] > 0.9999).mean() if len(telling) else 1),
    }
