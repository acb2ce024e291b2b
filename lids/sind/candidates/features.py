"""The pairs of columns that may be inclusions, with the features that the graph gives them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Features, Floats, Indices, Mask, concatenate
from ..keys.uniqueness import NEARLY_UNIQUE, Uniqueness
from ..schema import Column, Schema
from ..typos.integer_typos import SMALL, small_integers
from ..typos.typo_rates import Noise, estimate_noise
from .names import Names
from .overlap import MOST_ROWS, SketchIndex
from .relative_features import Rivals

MOST_PAIRS = 150_000
_LEAST_PER_COLUMN = 12
FEW_VALUES = 4.2
_KINDS = {"int": 0, "boolean": 0, "float": 1, "date": 2}  # any text is 3


@dataclass
class Candidates:
    """One entry in each array for each pair. Columns go by their numbers in the schema."""

    dependent: Indices = field(default_factory=lambda: np.zeros(0, int))
    referenced: Indices = field(default_factory=lambda: np.zeros(0, int))
    features: Features = field(default_factory=dict)
    typo_rate: float = 0.0  # of the database's typical column
    noises: dict[int, Noise] = field(default_factory=dict)  # by column
    capped: int = 0  # the columns that had more candidates than were kept

    def __len__(self) -> int:
        return len(self.dependent)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.dependent.tolist(), self.referenced.tolist(), strict=True))

    def could_be_chance(self) -> Mask:
        """Whether nearly any column of the dependent's kind would be included as well."""
        each = self.features
        slack = np.maximum(each["dependent_typo_rate"], each["referenced_typo_rate"])
        is_filled = each["range_density"] >= 0.9 - slack
        is_in_counter = is_filled & (each["real_coverage"] < 0.499 - slack)
        # Whole numbers turn up among any measurements. A key that is saved as 7.0 has no fractions.
        is_in_measure = (each["dependent_kind"] == 0) & (each["referenced_kind"] == 1)
        return (each["dependent_real_distinct"] < FEW_VALUES) | is_in_counter | is_in_measure

    def is_proven(self) -> Mask:
        """Whether the sketches show every value of the dependent, and each in the other column."""
        each = self.features
        return (each["lacked_values"] == 0) & (
            each["compared_values"] >= each["dependent_distinct"]
        )

    def could_be_key(self) -> Mask:
        return self.features["is_key"] > 0

    def could_refer_to_itself(self) -> Mask:
        each = self.features
        is_within = (each["same_table"] > 0) & (each["referenced_is_first"] > 0)
        return is_within & (each["is_parent"] > 0.3) & (each["dependent_kind"] != 1)


def find_candidates(schema: Schema) -> Candidates:
    columns = [column for column in schema.columns if column.is_comparable]
    if not columns:
        return Candidates()
    rate, noises = estimate_noise(columns)
    by_number = {column.number: noise for column, noise in zip(columns, noises, strict=True)}
    found = Candidates(typo_rate=rate, noises=by_number)
    index, names = SketchIndex(columns, noises), Names(columns)
    most = max(MOST_PAIRS // len(columns), _LEAST_PER_COLUMN)
    uniqueness = np.array([column.uniqueness for column in columns])
    varies = np.array([column.distinct > 1 for column in columns])
    is_key, parts = uniqueness >= NEARLY_UNIQUE, []
    for place in range(len(columns)):
        contained, is_found, is_possible = index.containing(place)
        # A single value is found in many columns, so it takes a key that it is named after.
        is_lone = ~(varies & varies[place])
        is_possible = np.where(is_lone, is_found & is_key & names.is_keylike[place], is_possible)
        is_found &= ~is_lone
        if len(asked := np.flatnonzero(is_possible)):
            is_found[asked] = names.affinity(np.full(len(asked), place), asked) > 0.7
        others = np.flatnonzero(is_found)
        if len(others) > most:
            affinity = names.affinity(np.full(len(others), place), others)
            promise = 2 * contained[others] + uniqueness[others] + affinity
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
    features |= _spread(columns, dependent, referenced)
    features["is_key"] = features["referenced_uniqueness"] >= NEARLY_UNIQUE
    features["content_similarity"] = _content_similarity(columns, dependent, referenced)
    features["typo_rate"] = np.full(len(dependent), found.typo_rate)
    features |= _ratios(features)
    features["containment"] = _containment(features)
    features |= Rivals(features, dependent, referenced, tables).features()
    numbers = np.array([column.number for column in columns])
    found.dependent, found.referenced = numbers[dependent], numbers[referenced]
    found.features = {name: values.astype(np.float32) for name, values in features.items()}
    return found


def kind_of(column: Column) -> int:
    """0 for whole numbers however they are saved, 1 for fractions, 2 for dates and 3 for text."""
    if column.type == "float" and column.is_comparable and column.minimum is not None:
        is_small = small_integers(column.sketch) < SMALL
        if column.maximum < SMALL and column.minimum >= 0:
            return int(not is_small.all())
        return int(any(value % 1 for value in (column.minimum, column.maximum, 2 * column.median)))
    return _KINDS.get(column.type, 3)


def _column_features(
    columns: Sequence[Column], noises: Sequence[Noise], real_distinct: Floats
) -> Features:
    widths = Counter(column.table for column in columns)

    def singles(column: Column) -> float:
        counts = column.sketch.counts
        return float((counts == 1).sum() / max(counts.sum(), 1))

    return {
        "rows": np.array([column.total for column in columns]),
        "filled": np.array([column.filled for column in columns]),
        "distinct": np.array([column.distinct for column in columns]),
        "real_distinct": real_distinct,
        "uniqueness": np.array([column.uniqueness for column in columns]),
        "duplicates": np.array(
            [
                Uniqueness.from_graph(column, noise.rate).unexplained()
                for column, noise in zip(columns, noises, strict=True)
            ]
        ),
        "is_run": np.array([column.is_run for column in columns]),
        "width": np.array([widths[column.table] for column in columns]),
        "is_first": np.array([column.position == 0 for column in columns]),
        "gaps": np.array([column.missing / max(column.total, 1) for column in columns]),
        "singles": np.array([singles(column) for column in columns]),
        "kind": np.array([kind_of(column) for column in columns]),
        # A name or a code is referred to wherever it stands; ids come first.
        "position": np.array([0 if column.is_text else column.position for column in columns]),
        "typo_rate": np.array([noise.rate for noise in noises]),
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


def _spread(columns: Sequence[Column], dependent: Indices, referenced: Indices) -> Features:
    """References are spread over their key as it is itself; quantities crowd at its low end."""
    quartiles = [
        (c.median, c.iqr) if c.is_number and None not in (c.median, c.iqr) else (np.nan, np.nan)
        for c in columns
    ]
    median, iqr = np.array(quartiles, float).T
    scale = iqr[referenced] + 1
    return {
        "median_gap": np.nan_to_num(abs(median[dependent] - median[referenced]) / scale).clip(0, 2),
        "spread_ratio": np.nan_to_num((iqr[dependent] + 1) / scale, nan=1).clip(0, 2),
    }


def _containment(each: Features) -> Floats:
    """The share of real values that are held. For a name or a text, most of the rows will do."""
    is_text = (each["dependent_kind"] == 3) & (each["referenced_kind"] == 3)
    is_telling = (is_text & (each["coverage"] * each["referenced_distinct"] > 2.5)) | (
        each["name_affinity"] > 0.8
    )
    rows = each["row_containment"]
    return np.maximum(each["real_containment"], rows * (is_telling & (rows >= MOST_ROWS)))


def _ratios(each: Features) -> Features:
    rate, lacked = each["dependent_typo_rate"], 1 - each["row_containment"]
    return {
        "row_ratio": each["dependent_rows"] / np.maximum(each["referenced_rows"], 1),
        "distinct_ratio": each["dependent_distinct"] / np.maximum(each["referenced_distinct"], 1),
        "real_ratio": each["dependent_real_distinct"] / (each["referenced_real_distinct"] + 0.1),
        "lacked_over_rate": lacked / (rate + 0.002),
        "excess_rows": (lacked - rate) * each["dependent_filled"],
        "excess_share": lacked - rate * (1 + each["held_once_share"]),
        "lacked_over_once": (1 - each["real_containment"]) / (each["held_once_share"] + 0.02),
    }
