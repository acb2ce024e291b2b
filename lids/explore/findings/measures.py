"""What a finding measures: a column's number, or whether a row has one of its values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..expressions import cells, passes
from ..sentences import level, name, numbers
from ..variables import RARE, Floats, Mask, Variable

_MOST_CLASSES = 12
_LEAST_DEVIATION = 0.2  # of a rate; in a rare class a few points would look like a great deal


@dataclass(frozen=True, eq=False)
class Measure:
    column: Variable
    level: int | None = None

    @property
    def label(self) -> str:
        """What an axis or a table's heading calls its average."""
        if self.level is None:
            return f"mean {self.column.name}"
        return f"share with {self.column.name} = {self.column.value(self.level)}"

    @property
    def noun(self) -> str:
        if self.level is None:
            return name(self.column.name)
        return f"the share of rows where {self.claim}"

    @property
    def claim(self) -> str:
        assert self.level is not None
        return f"{name(self.column.name)} is {level(self.column, self.column.value(self.level))}"

    @property
    def verb(self) -> str:
        return "averages" if self.level is None else "is"

    @property
    def formatter(self) -> str:
        return "number" if self.level is None else "percent"

    @property
    def code(self) -> str:
        """Pandas for its values, with NaN where the cell is missing."""
        own = cells("df", self.column)
        if self.level is None:
            return own
        is_it = f"({passes('df', self.column, '==', self.column.value(self.level))}).astype(float)"
        return f"{is_it}.where({own}.notna())" if self.column.profile.missing else is_it

    def written(self, *means: float) -> list[str]:
        return numbers(*means, percent=self.level is not None)

    @cached_property
    def known(self) -> Mask:
        return self.column.codes >= 0

    @cached_property
    def size(self) -> int:
        return int(self.known.sum())

    @cached_property
    def standard(self) -> Floats:
        """The values in standard deviations, the wildest reined in; 0 where one is missing."""
        if self.level is not None:
            return self._standardised(self.column.codes[self.known] == self.level)
        return self._standardised(self._reined_in()[0])

    @cached_property
    def deviation(self) -> float:
        """What one of `standard` is in the measure's own unit."""
        if self.level is not None:
            return float((self.column.codes[self.known] == self.level).std())
        values, unit = self._reined_in()
        return float(values.std()) * unit

    @cached_property
    def ranks(self) -> Floats:
        """Standardised ranks, which no outlier can sway. The tests use these."""
        if self.level is not None:
            return self.standard
        values = self.column.values[self.known]
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        return self._standardised((np.cumsum(counts) - counts / 2)[places])

    @cached_property
    def scale(self) -> float:
        """What a difference of one in `standard` is worth."""
        if self.level is None:
            return 1
        rate = (self.column.codes == self.level).sum() / self.size
        return min((rate * (1 - rate)) ** 0.5 / _LEAST_DEVIATION, 1)

    def _reined_in(self) -> tuple[Floats, float]:
        values = self.column.values[self.known]
        least, low, high, most = np.quantile(values, [0.002, 0.05, 0.95, 0.998]).tolist()
        if low < high:
            least, most = low - (high - low), high + (high - low)
        values = values.clip(least, most) if least < most else values
        unit = float(np.abs(values).max()) or 1  # squares must not overflow
        return values / unit, unit

    def _standardised(self, values: Floats | Mask) -> Floats:
        scores = np.zeros(len(self.known))
        scores[self.known] = (values - values.mean()) / (values.std() or 1)
        return scores


def measures_of(column: Variable) -> list[Measure]:
    if (column.codes >= 0).sum() < 2 * RARE:
        return []
    if column.is_quantity:
        return [Measure(column)]
    if column.is_binned:
        return []
    levels = [column.notable_level] if len(column.levels) == 2 else range(len(column.levels))
    return [Measure(column, at) for at in levels[:_MOST_CLASSES] if column.sizes[at] >= RARE]
