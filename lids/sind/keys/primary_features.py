"""Describe each possible primary key of a table, beside the table's other ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

import numpy as np

from ..candidates.names import sounds_like_ordinal, sounds_like_time
from ..schema import Column, Table
from .column_usage import Roles
from .uniqueness import NEARLY_UNIQUE, KeyRows, Parts, Uniqueness

Options = dict[Parts, Uniqueness]

_JUNCTION_EXTRAS = 2  # the columns that a junction table may have beside its links
_MOST_REPEATS, _MOST_REPEATED_IDS = 0.03, 0.12
_FEW_GAPS, _TIGHT = 0.002, 1.0


class TableOptions:
    """`usable` has the columns of one table that could be in a key, in order."""

    def __init__(
        self, usable: Sequence[Column], options: Options, roles: Roles, rows: KeyRows | None
    ) -> None:
        self._usable, self._options, self._roles, self._rows = usable, options, roles, rows
        excess = {
            p: each.unexplained() for p, each in options.items() if each.share >= NEARLY_UNIQUE
        }
        least = min(excess.values(), default=0)
        self._sound = {parts for parts, more in excess.items() if more <= least}
        self._links = tuple(takewhile(lambda column: roles.is_link[column.number], usable))
        echoed = defaultdict[Table, list[Column]](list)
        for column in usable:
            for table in roles.echoed_in[column.number]:
                echoed[table].append(column)
        self._echoes = Counter(map(tuple, echoed.values()))
        self._wholes = self._find_wholes()
        self.possible = [parts for parts in excess if self._is_possible(parts)]

    def _find_wholes(self) -> list[Parts]:
        """The sets that are meant as a key even if a part of them is unique so far.

        These are the links of a junction table, with the next column if they need it, and leading
        columns that other tables repeat.
        """
        usable, links = self._usable, self._links
        wholes = []
        if len(links) > 1 and len(usable) - len(links) <= _JUNCTION_EXTRAS:
            wholes.append(links if links in self._sound else tuple(usable[: len(links) + 1]))
        for parts, tables in self._echoes.items():
            is_leading = parts == tuple(usable[: len(parts)])
            # Beside a column that is unique alone, the others are only copied along with it.
            is_needed = all(part.uniqueness < 1 for part in parts)
            if tables > 1 and is_leading and is_needed and parts in self._sound:
                wholes.append(tuple(part for part in parts if not self._is_attribute(part, parts)))
        return [parts for parts in wholes if len(parts) > 1 and parts in self._sound]

    def _is_possible(self, parts: Parts) -> bool:
        roles, numbers = self._roles, [part.number for part in parts]
        repeats, is_sound = self._options[parts].unexplained(2.5), parts in self._sound
        if len(parts) == 1 and roles.is_keylike[numbers[0]]:
            # A table's own id may have typos or repeats that its other columns give no sign of.
            if roles.is_owned[numbers[0]]:
                return is_sound or repeats <= _MOST_REPEATED_IDS
            if parts[0].position == 0 and not roles.is_link[numbers[0]]:
                return repeats <= _MOST_REPEATS
        is_named = (roles.is_keylike | roles.is_link | roles.is_owned)[numbers].all()
        has_gaps = len(parts) > 1 and any(part.missing > _FEW_GAPS * part.total for part in parts)
        ids = (self._options[(part,)] for part in parts if roles.is_id[part.number])
        return not (
            repeats > _MOST_REPEATS * (is_sound and is_named)
            or (has_gaps and self._share(parts) < 1)
            or any(alone.unexplained(2.5) < _MOST_REPEATS for alone in ids)
            or self._is_by_measurement(parts)
            or any(set(parts) < set(whole) for whole in self._wholes)
            or any(self._is_attribute(part, parts) for part in parts)
        )

    def _is_by_measurement(self, parts: Parts) -> bool:
        """Measurements are soon unique by chance, and a table seldom begins with them."""
        measures = [part for part in parts if self._roles.is_measure[part.number]]
        if not measures or any((part,) in self._sound for part in measures):
            return bool(measures)
        is_leading = parts[-1].position == len(parts) - 1 and parts[0] not in measures
        is_coarse = all(part.uniqueness < 0.5 for part in measures)
        return not (is_leading or (is_coarse and _tightness(parts, self._roles) >= _TIGHT))

    def _is_spare(self, part: Column, parts: Parts) -> bool:
        rest = tuple(other for other in parts if other is not part)
        rate = self._roles.rate[[other.number for other in parts]].max()
        # Its own typos let even a needless column tell a few duplicates apart.
        most = (1.05 + 5 * rate) * (1 - self._share(parts))
        return rest in self._sound or 1 - self._share(rest) < most

    def _is_attribute(self, part: Column, parts: Parts) -> bool:
        """Whether a needless part only describes another, as its league does a team."""
        if not self._rows or self._roles.is_link[part.number] or not self._is_spare(part, parts):
            return False
        rest = [other for other in parts if other is not part]
        causes = (some for size in (1, 2) for some in combinations(rest, size) if size < len(rest))
        return any(self._rows.follows(part, some) > 0.8 for some in causes)

    def _share(self, parts: Parts) -> float:
        return self._options[parts].share if parts in self._options else 0

    def describe(self) -> Iterator[dict[str, float]]:
        """Yield the features of each possible key."""
        usable, roles, links = self._usable, self._roles, set(self._links)
        rank = {column: at for at, column in enumerate(usable)}
        sound = self._sound.intersection(self.possible) or self.possible
        first_end = min((rank[parts[-1]] for parts in sound), default=0)
        fewest = min(map(len, sound), default=0)
        tightest = max((_tightness(parts, roles) for parts in sound), default=0)
        named = [column.number for column in usable if roles.is_keylike[column.number]]
        for parts in self.possible:
            numbers, size, share = [part.number for part in parts], len(parts), self._share(parts)
            is_whole = parts in self._wholes
            spare = [part for part in parts if not is_whole and self._is_spare(part, parts)]
            best_subset = 0 if is_whole else max(map(self._share, combinations(parts, size - 1)))
            kinds, keylike = roles.kind[numbers].tolist(), roles.is_keylike[numbers]
            is_link = roles.is_link[numbers]
            echoes = set.intersection(*(roles.echoed_in[number] for number in numbers))
            yield {
                "duplicates": self._options[parts].unexplained(),
                "duplicates_over_rate": (1 - share) / (roles.rate[numbers].max() + 0.005),
                "tightness": _tightness(parts, roles),
                "behind_tightest": tightest - _tightness(parts, roles) if size > 1 else 0,
                "is_sound": parts in self._sound,
                "size": size,
                "beyond_fewest": size - fewest,
                "beyond_first_end": rank[parts[-1]] - first_end,
                "first_rank": rank[parts[0]],
                "skipped": rank[parts[-1]] + 1 - size,
                "spare": len(spare),
                "spare_plain": sum(not roles.is_link[part.number] for part in spare),
                "ordinal": size == fewest > 1 and sounds_like_ordinal(parts[-1].name),
                "is_spelled_out": size > fewest
                and sum(sounds_like_time(c.name) for c in parts) > 1,
                "gain": (share - best_subset) / (1 - best_subset + 1 / parts[0].total),
                "links_left_out": len(links - set(parts)),
                "is_whole": is_whole,
                "is_the_links": links == set(parts) and size > 1,
                "plain_parts": (~is_link & ~keylike).sum(),
                "keylike": keylike.mean(),
                "like_table": roles.like_table[numbers].max() if size == 1 else 0,
                "referenced": roles.referenced[numbers].max() if size == 1 else 0,
                "behind_most_referenced": roles.referenced[named].max(initial=0)
                - (roles.referenced[numbers] * keylike).max() / size,
                "behind_most_dependents": np.log1p(roles.dependents[named].max(initial=0))
                - np.log1p(roles.dependents[numbers[0]] * (size == 1)),
                "lone_link": size == 1 and is_link[0],
                "echoes": len(echoes) * (size > 1 and not spare),
                "whole_echoes": min(self._echoes[parts], 3) * (size > 1),
                "constants": (roles.distinct[numbers] < 1.5).sum(),
                "gaps": max(part.missing for part in parts) / parts[0].total,
                "floats": kinds.count(1),
                "dates": kinds.count(2),
                "last_kind": kinds[-1],
                "left_over": min(len(usable) - size, 3),
            }


def _tightness(parts: Parts, roles: Roles) -> float:
    """The logarithm of the duplicates that independent columns would have.

    Where chance alone would give many, having none is the mark of a constraint.
    """
    rows, room = parts[0].total, roles.distinct[[part.number for part in parts]].prod()
    return float(np.log10(0.1 + rows * min(rows / room, 1) / 2)) if len(parts) > 1 else -2.0
