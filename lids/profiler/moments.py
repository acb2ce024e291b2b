"""Range, mean and skew of numbers, kept in a form that merges."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Moments:
    """Describes at least one finite number. The sums are of deviations from the mean."""

    count: int
    minimum: int | float
    maximum: int | float
    mean: float
    squares: float
    cubes: float

    @classmethod
    def from_counts(cls, ascending: NDArray[Any], counts: NDArray[np.int64]) -> Self:
        count = int(counts.sum())
        minimum, maximum = ascending[[0, -1]].tolist()
        with np.errstate(all="ignore"):
            numbers = ascending.astype(np.float64, copy=False)
            terms = counts.astype(np.float64)
            mean = float((numbers * terms).sum() / count) if minimum < maximum else minimum
            deviations = numbers - float(mean)
            terms *= deviations
            terms *= deviations
            squares = float(terms.sum())
            terms *= deviations
            return cls(count, minimum, maximum, float(mean), squares, float(terms.sum()))

    def merge(self, other: Self) -> Self:
        """Combine two sets of moments by the pairwise formulas of Chan and Pébay."""
        count = self.count + other.count
        delta = other.mean - self.mean
        cross = delta * delta * self.count * other.count / count
        cubes = (
            self.cubes
            + other.cubes
            + cross * delta * (self.count - other.count) / count
            + 3 * delta * (self.count * other.squares - other.count * self.squares) / count
        )
        return type(self)(
            count,
            min(self.minimum, other.minimum),
            max(self.maximum, other.maximum),
            self.mean + delta * other.count / count,
            self.squares + other.squares + cross,
            cubes,
        )

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation."""
        return finite(math.sqrt(self.squares / (self.count - 1))) if self.count > 1 else None

    @property
    def skew(self) -> float | None:
        """The adjusted Fisher-Pearson coefficient, as pandas gives it."""
        spread = self.squares * math.sqrt(self.squares)
        if self.count < 3 or not spread:
            return None
        size = self.count
        return finite(size * math.sqrt(size - 1) / (size - 2) * self.cubes / spread)


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
