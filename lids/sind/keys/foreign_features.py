"""Describe each possible foreign key of one column by its two columns alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...tables.roles import Role
from ..arrays import Features, Indices, best_other, group_sum, number_groups, take
from ..candidates.features import DENSE, Candidates
from ..candidates.kinds import Kind
from ..schema import Column

_RAREST = 1e-3  # the least chance that one value is in a key by luck, as for most text
_UNIQUE = 0.9  # with 10% typos, a run of ids stays above this


@dataclass(frozen=True)
class ForeignOptions:
    """The candidates that lead to a nearly unique column."""

    pairs: Indices  # their places among all candidates
    dependent: Indices
    referenced: Indices
    table_of: Indices  # by column, as is the next
    dataset_of: Indices
    features: Features

    @classmethod
    def from_candidates(cls, candidates: Candidates, columns: Sequence[Column]) -> Self:
        pairs = np.flatnonzero(candidates.features.get("is_key", ()))
        ends = dependent, referenced = candidates.dependent[pairs], candidates.referenced[pairs]
        features: Features = {}
        if len(pairs):
            features = take(candidates.features, pairs) | candidates.names.compare_closely(*ends)
            for name, values in describe_columns(candidates, columns).items():
                features[f"dependent_{name}"] = values[dependent]
                features[f"referenced_{name}"] = values[referenced]
            features |= _by_chance(features) | describe_places(candidates, *ends)
        features = {name: values.astype(np.float32) for name, values in features.items()}
        return cls(pairs, *ends, candidates.table_of, candidates.folders.dataset_of, features)

    def __len__(self) -> int:
        return len(self.pairs)


def describe_columns(candidates: Candidates, columns: Sequence[Column]) -> Features:
    """Return for each column its range, its role, and whether it only counts the rows."""
    own, names, tables = candidates.own, candidates.names, candidates.table_of
    is_integer = own["kind"] == Kind.INTEGER
    spans = [
        noise.span or ((c.minimum, c.maximum) if is_whole and c.minimum is not None else (0, 0))
        for c, noise, is_whole in zip(columns, candidates.noises, is_integer, strict=True)
    ]
    low, high = np.array(spans, float).T
    density = np.where(is_integer, (own["real_distinct"] / (high - low + 1)).clip(0, 1), -1)
    is_unique = (own["uniqueness"] >= _UNIQUE) & (own["kind"] != Kind.FRACTION)
    counts_rows = is_unique & (density >= DENSE * own["uniqueness"]) & (low <= 1)
    datasets = candidates.folders.dataset_of
    dataset_tables = group_sum(1 / own["width"], datasets)
    is_id = is_unique & names.is_keylike & ~own["is_row_number"]
    is_label = is_unique & (own["kind"] == Kind.TEXT)
    roles = np.array([column.role or "" for column in columns])
    return {
        "low": low,
        "high": high,
        # The extremes of a personal column are withheld.
        "has_range": is_integer & np.array([column.minimum is not None for column in columns]),
        "density": density,
        "table_fractions": group_sum(own["kind"] == Kind.FRACTION, tables) / own["width"],
        # A table that names its rows lists things, while one that shares its id adds to them.
        "table_has_label": group_sum(is_label, tables) > is_label,
        "counts_rows": counts_rows,
        "counter_namesakes": group_sum(counts_rows, number_groups(names.namesakes, datasets))
        / dataset_tables,
        "unique_namesakes": group_sum(is_unique, number_groups(names.namesakes, datasets)),
        "other_id": best_other(is_id * (1 + names.like_table), tables),
        "own_id": names.like_table * own["uniqueness"] ** 2,
        "is_amount": roles == Role.QUANTITY,
        "is_identifier": (roles == Role.IDENTIFIER) | (roles == Role.CODE),
        "dataset_tables": dataset_tables.round(),
    }


def describe_places(candidates: Candidates, dependent: Indices, referenced: Indices) -> Features:
    folders = candidates.folders
    up, down = folders.steps(dependent, referenced)
    nearest = folders.to_nearest(dependent, referenced, candidates.names.twins)
    nearest_child = folders.to_nearest(referenced, dependent, candidates.names.twins)
    return {
        "other_dataset": folders.dataset_of[dependent] != folders.dataset_of[referenced],
        "folders_up": up,
        "folders_down": down,
        "distance": up + down,
        # A table of the same name, with the same column, lies nearer.
        "nearer_twin": nearest < up + down,
        # The parent has a child like this one nearer to it, as in another branch's folder.
        "has_own_child": (nearest_child < up + down) & (down > 0),
    }


def _by_chance(each: Features) -> Features:
    """How unlikely the values are if they do not refer, and how unlikely if they do."""
    values, keys = each["dependent_real_distinct"], each["referenced_real_distinct"].clip(1)
    is_integer = (each["dependent_kind"] == Kind.INTEGER) & (each["referenced_density"] >= 0)
    low, width = each["referenced_low"], each["referenced_high"] - each["referenced_low"] + 1
    has_range = (each["dependent_has_range"] > 0) & (each["referenced_has_range"] > 0)
    top = np.where(has_range, (each["dependent_high"] - low + 1) / width, 1)
    # A quantity could have lain anywhere from zero up.
    room = np.maximum(np.maximum(abs(each["referenced_high"]), width), 1)
    # Text is seldom shared by luck, while dates mostly fall within any calendar.
    held = np.where(each["range_density"] >= 0, each["range_density"], each["referenced_density"])
    luck = np.where(is_integer, held, np.where(each["dependent_kind"] == Kind.TEXT, 0, 1))
    expected = -np.expm1(-each["dependent_filled"] / keys)
    return {
        "surprise": np.log1p(-values * each["real_containment"] * np.log(luck.clip(_RAREST, 1))),
        "range_offset": np.log(room / width) * has_range,
        "reaches_top": top,
        "reaches_bottom": np.where(has_range, (each["dependent_low"] - low) / width, 0),
        "stops_short": np.log1p(-values * np.log(top.clip(_RAREST, 1))),
        "coverage_over_expected": each["real_coverage"] / expected,
        "key_values": keys,
    }
