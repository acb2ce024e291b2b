"""Describe each possible primary key of a table, beside the table's other ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

import numpy as np

from .candidates import NEARLY_UNIQUE, Candidates, excess_duplicates, kind_of
from .catalogue import Catalogue, Column, Table
from .names import Names

Parts = tuple[Column, ...]
Shares = dict[Parts, float]  # of the rows that differ in these columns


class Roles:
    """How each column stands to the other tables. Arrays go by the numbers of columns."""

    def __init__(self, catalogue: Catalogue, candidates: Candidates) -> None:
        columns = catalogue.columns
        self.referenced, self.referring, self.rate = np.zeros((3, len(columns)))
        self.rate[list(candidates.noises)] = [noise.rate for noise in candidates.noises.values()]
        self.distinct = np.ones(len(columns))  # without the typos
        for number, noise in candidates.noises.items():
            share = (noise.real > 0.5).sum() / max(len(noise.real), 1)
            self.distinct[number] = max(share * columns[number].distinct, 1)
        self.kind = np.array([kind_of(column) for column in columns])
        names = Names(columns)
        self.is_keylike, self.like_table = names.is_keylike, names.like_table
        self.is_owned = self.like_table > 0.7
        self.echoed_in = defaultdict[int, set[Table]](set)  # tables with its name and its values
        if not len(candidates):
            return
        each, dependent, referenced = (
            candidates.features,
            candidates.dependent,
            candidates.referenced,
        )
        strength = each["reference"] * (each["same_table"] == 0)
        np.maximum.at(self.referenced, referenced, strength)
        np.maximum.at(self.referring, dependent, strength)
        self.is_owned |= self.referenced > 0.7
        is_echo = (each["name_affinity"] > 0.85) & (each["same_table"] == 0)
        is_echo &= each["real_containment"] > 0.75
        for own, other in zip(
            dependent[is_echo].tolist(), referenced[is_echo].tolist(), strict=True
        ):
            self.echoed_in[other].add(columns[own].table)


def describe_options(
    usable: Sequence[Column], shares: Shares, roles: Roles
) -> Iterator[tuple[Parts, dict[str, float]]]:
    """`usable` has the columns of one table that could be in a key, in order."""
    excess = {
        parts: excess_duplicates(parts, share, [roles.rate[part.number] for part in parts])
        for parts, share in shares.items()
        if share >= NEARLY_UNIQUE
    }
    if not excess:
        return
    rank = {column: at for at, column in enumerate(usable)}
    # The options that are as unique as any, and how far right the first of them ends.
    least = min(excess.values()) + roles.rate[[column.number for column in usable]].max() / 100
    sound = {parts for parts, more in excess.items() if more <= least}
    first_end = min(rank[parts[-1]] for parts in sound)
    fewest = min(map(len, sound))
    is_link = {c: roles.referring[c.number] > 0.5 for c in usable}
    links = set(takewhile(is_link.__getitem__, usable))
    most_referenced = max(roles.referenced[c.number] * roles.is_keylike[c.number] for c in usable)
    echoed = defaultdict[Table, set[Column]](set)
    for column in usable:
        for table in roles.echoed_in[column.number]:
            echoed[table].add(column)
    tightest = max(_tightness(parts, roles) for parts in sound)
    for parts, duplicates in excess.items():
        numbers, size = [column.number for column in parts], len(parts)
        rate = roles.rate[numbers].max()
        # A table's own id may have typos or repeats that its other columns give no sign of.
        is_own_id = size == 1 and roles.is_keylike[numbers[0]] and roles.is_owned[numbers[0]]
        at_worst = excess_duplicates(parts, shares[parts], (2 * roles.rate[numbers]).tolist())
        if parts not in sound and at_worst > (0.12 if is_own_id else 0):
            continue
        subsets = list(combinations(parts, size - 1))[::-1]
        # Its own typos let even a needless column tell a few duplicates apart.
        spare = [
            part
            for part, rest in zip(parts, subsets, strict=True)
            if rest in sound or 1 - shares.get(rest, 0) < (1.05 + 5 * rate) * (1 - shares[parts])
        ]
        best_subset = max(shares.get(rest, 0) for rest in subsets)
        kinds, keylike = roles.kind[numbers].tolist(), roles.is_keylike[numbers]
        echoes = set.intersection(*(roles.echoed_in[number] for number in numbers))
        yield (
            parts,
            {
                "duplicates": duplicates,
                "duplicates_over_rate": (1 - shares[parts]) / (rate + 0.005),
                "tightness": _tightness(parts, roles),
                "behind_tightest": tightest - _tightness(parts, roles) if size > 1 else 0,
                "is_sound": parts in sound,
                "size": size,
                "beyond_fewest": size - fewest,
                "beyond_first_end": rank[parts[-1]] - first_end,
                "first_rank": rank[parts[0]],
                "skipped": rank[parts[-1]] + 1 - size,
                "spare": len(spare),
                "spare_plain": sum(not is_link[part] for part in spare),
                "gain": (shares[parts] - best_subset) / (1 - best_subset + 1 / parts[0].total),
                "links_left_out": len(links - set(parts)),
                "is_the_links": links == set(parts) and size > 1,
                "plain_parts": sum(
                    not is_link[part] and not roles.is_keylike[part.number] for part in parts
                ),
                "keylike": keylike.mean(),
                "like_table": roles.like_table[numbers].max() if size == 1 else 0,
                "referenced": roles.referenced[numbers].max() if size == 1 else 0,
                "behind_most_referenced": most_referenced
                - (roles.referenced[numbers] * keylike).max() / size,
                "lone_link": size == 1 and is_link[parts[0]],
                "echoes": min(len(echoes), 3) if size > 1 else 0,
                "whole_echoes": min(list(echoed.values()).count(set(parts)), 3) * (size > 1),
                "constants": (roles.distinct[numbers] < 1.5).sum(),
                "gaps": max(part.missing for part in parts) / parts[0].total,
                "floats": kinds.count(1),
                "dates": kinds.count(2),
                "last_kind": kinds[-1],
                "left_over": min(len(usable) - size, 3),
            },
        )


def _tightness(parts: Parts, roles: Roles) -> float:
    """The logarithm of the duplicates that independent columns would have.

    Where chance alone would give many, having none is the mark of a constraint.
    """
    rows, room = parts[0].total, roles.distinct[[part.number for part in parts]].prod()
    return float(np.log10(0.1 + rows * min(rows / room, 1) / 2)) if len(parts) > 1 else -2.0
