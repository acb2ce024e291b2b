"""Describe each possible primary key of a table, beside the table's other ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

import numpy as np

from ..arrays import SMOOTHING
from ..candidates.kinds import Kind
from ..candidates.name_parts import sounds_like_ordinal, sounds_like_time
from ..schema import Column
from .column_usage import ColumnUsage
from .uniqueness import NEARLY_UNIQUE, KeyRows, Parts, Uniqueness

Options = dict[Parts, Uniqueness]

# These narrow the options. Set by hand, to keep the relational databases' keys among them.
_JUNCTION_EXTRAS = 2  # the columns that a junction table may have beside its links
_MOST_REPEATS, _MOST_REPEATED_IDS = 0.03, 0.12  # shares of the rows, beyond typos
_WIDE_MARGIN = 2.5  # times the duplicates that typos are expected to make
_FEW_MISSING = 0.002
_TIGHT = 1.0  # ten duplicates expected, and none seen
_COARSE = 0.5  # the uniqueness of a measurement that may be part of a key, such as a dose
_FOLLOWS = 0.8  # how far other columns must settle one that only describes them
_SPARE_MARGIN, _SPARE_PER_TYPO = 1.05, 5
_LEAST_RATE = 0.005  # added to a typo rate that divides
_CONSTANT = 1.5  # real values, which are an estimate
_MANY = 3  # beyond this a count no longer matters
_ALONE = -2.0  # the tightness of one column, under that of any set
_OF_COLUMNS = ("counts_rows", "counter_namesakes", "other_id", "is_amount", "is_identifier")


class TableOptions:
    """`usable` has the columns of one table that could be in a key, in order."""

    def __init__(
        self, usable: Sequence[Column], options: Options, usage: ColumnUsage, rows: KeyRows | None
    ) -> None:
        self._usable, self._options, self._usage, self._rows = usable, options, usage, rows
        excess = {
            p: each.unexplained() for p, each in options.items() if each.share >= NEARLY_UNIQUE
        }
        least = min(excess.values(), default=0)
        self._sound = {parts for parts, more in excess.items() if more <= least}
        self._links = tuple(takewhile(lambda column: usage.is_link[column.number], usable))
        echoed = defaultdict[int, list[Column]](list)
        for column in usable:
            for table in usage.echoed_in[column.number]:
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
        usage, numbers = self._usage, [part.number for part in parts]
        repeats, is_sound = self._options[parts].unexplained(_WIDE_MARGIN), parts in self._sound
        if len(parts) == 1 and usage.is_keylike[numbers[0]]:
            # A table's own id may have typos or repeats that its other columns give no sign of.
            if usage.is_owned[numbers[0]]:
                return is_sound or repeats <= _MOST_REPEATED_IDS
            if parts[0].position == 0 and not usage.is_link[numbers[0]]:
                return repeats <= _MOST_REPEATS
        is_named = (usage.is_keylike | usage.is_link | usage.is_owned)[numbers].all()
        has_missing = len(parts) > 1 and any(
            part.missing > _FEW_MISSING * part.total for part in parts
        )
        ids = (self._options[(part,)] for part in parts if usage.is_id[part.number])
        return not (
            repeats > _MOST_REPEATS * (is_sound and is_named)
            or (has_missing and self._share(parts) < 1)
            or any(alone.unexplained(_WIDE_MARGIN) < _MOST_REPEATS for alone in ids)
            or self._is_by_measurement(parts)
            or any(self._is_attribute(part, parts) for part in parts)
        )

    def _is_by_measurement(self, parts: Parts) -> bool:
        """Measurements are soon unique by chance, and a table seldom begins with them."""
        measures = [part for part in parts if self._usage.is_measure[part.number]]
        if not measures or any((part,) in self._sound for part in measures):
            return bool(measures)
        is_leading = parts[-1].position == len(parts) - 1 and parts[0] not in measures
        is_coarse = all(part.uniqueness < _COARSE for part in measures)
        return not (is_leading or (is_coarse and _tightness(parts, self._usage) >= _TIGHT))

    def _is_spare(self, part: Column, parts: Parts) -> bool:
        rest = tuple(other for other in parts if other is not part)
        rate = self._usage.rate[[other.number for other in parts]].max()
        # Its own typos let even a needless column tell a few duplicates apart.
        most = (_SPARE_MARGIN + _SPARE_PER_TYPO * rate) * (1 - self._share(parts))
        return rest in self._sound or 1 - self._share(rest) < most

    def _is_attribute(self, part: Column, parts: Parts) -> bool:
        """Whether a needless part only describes another, as its league does a team."""
        if not self._rows or self._usage.is_link[part.number] or not self._is_spare(part, parts):
            return False
        rest = [other for other in parts if other is not part]
        causes = (some for size in (1, 2) for some in combinations(rest, size) if size < len(rest))
        return any(self._rows.follows(part, some) > _FOLLOWS for some in causes)

    def _share(self, parts: Parts) -> float:
        return self._options[parts].share if parts in self._options else 0

    def describe(self) -> Iterator[dict[str, float]]:
        """Yield the features of each possible key."""
        usable, usage, links = self._usable, self._usage, set(self._links)
        rank = {column: at for at, column in enumerate(usable)}
        sound = self._sound.intersection(self.possible) or self.possible
        first_end = min((rank[parts[-1]] for parts in sound), default=0)
        fewest = min(map(len, sound), default=0)
        tightest = max((_tightness(parts, usage) for parts in sound), default=0)
        own = [column.number for column in usable]
        referenced, dependents = (
            each[own].max(initial=0) for each in (usage.referenced, usage.dependents)
        )
        link_count = usage.is_link[own].sum()
        for parts in self.possible:
            numbers, size, share = [part.number for part in parts], len(parts), self._share(parts)
            is_whole = parts in self._wholes
            spare = [part for part in parts if not is_whole and self._is_spare(part, parts)]
            best_subset = 0 if is_whole else max(map(self._share, combinations(parts, size - 1)))
            kinds, keylike = usage.kind[numbers].tolist(), usage.is_keylike[numbers]
            is_link = usage.is_link[numbers]
            echoes = set.intersection(*(usage.echoed_in[number] for number in numbers))
            yield {
                "duplicates": self._options[parts].unexplained(),
                "duplicates_over_rate": (1 - share) / (usage.rate[numbers].max() + _LEAST_RATE),
                "tightness": _tightness(parts, usage),
                "behind_tightest": tightest - _tightness(parts, usage) if size > 1 else 0,
                "is_sound": parts in self._sound,
                "size": size,
                "beyond_fewest": size - fewest,
                "beyond_first_end": rank[parts[-1]] - first_end,
                "first_rank": rank[parts[0]],
                "skipped": rank[parts[-1]] + 1 - size,
                "spare": len(spare),
                "spare_plain": sum(not usage.is_link[part.number] for part in spare),
                "ordinal": size == fewest > 1 and sounds_like_ordinal(parts[-1].name),
                "is_split_time": size > fewest and sum(sounds_like_time(c.name) for c in parts) > 1,
                "gain": (share - best_subset) / (1 - best_subset + 1 / parts[0].total),
                "links_left_out": len(links - set(parts)),
                "is_whole": is_whole,
                "within_whole": any(set(parts) < set(whole) for whole in self._wholes),
                "needless": sum(self._is_spare(part, parts) for part in parts),
                "is_the_links": links == set(parts) and size > 1,
                "plain_parts": (~is_link & ~keylike).sum(),
                "keylike": keylike.mean(),
                "like_table": usage.like_table[numbers].max() if size == 1 else 0,
                "referenced": usage.referenced[numbers].max() if size == 1 else 0,
                "behind_most_referenced": referenced - usage.referenced[numbers].max() / size,
                "behind_most_dependents": np.log1p(dependents)
                - np.log1p(usage.dependents[numbers[0]] * (size == 1)),
                "bare": size == 1 and usage.is_bare[numbers[0]],
                "measures": usage.is_measure[numbers].sum(),
                "links": is_link.mean(),
                "other_links": link_count - is_link.sum(),
                "rows": parts[0].total,
                "options": len(self.possible),
                "sound_options": len(sound),
                "lone_link": size == 1 and is_link[0],
                "echoes": len(echoes) * (size > 1 and not spare),
                "whole_echoes": min(self._echoes[parts], _MANY) * (size > 1),
                "constants": (usage.distinct[numbers] < _CONSTANT).sum(),
                "missing": max(part.missing for part in parts) / parts[0].total,
                "floats": kinds.count(Kind.FRACTION),
                "dates": kinds.count(Kind.DATE),
                "last_kind": kinds[-1],
                "left_over": min(len(usable) - size, _MANY),
            } | {name: usage.described[name][numbers].mean() for name in _OF_COLUMNS}


def _tightness(parts: Parts, usage: ColumnUsage) -> float:
    """The logarithm of the duplicates that independent columns would have.

    Where chance alone would give many, having none is the mark of a constraint.
    """
    rows, room = parts[0].total, usage.distinct[[part.number for part in parts]].prod()
    return float(np.log10(SMOOTHING + rows * min(rows / room, 1) / 2)) if len(parts) > 1 else _ALONE
