"""What every kind of finding has, and a finding once its code has run on all rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import pandas as pd

from ..expressions import run
from ..sentences import share
from ..variables import Floats, Variable
from .conditions import Condition
from .evidence import Evidence
from .measures import Measure

Numbers = dict[str, Any]  # the variables that a finding's code leaves
# Code for the share of the variance of `values` that the groups of `view` explain.
EXPLAINED = (
    'between = view["rows"] @ (view["mean"].fillna(0) - values.mean()) ** 2',
    "explained = between / len(values) / values.var(ddof=0)",
)
_WORTH_SAYING = 0.05  # of that share


@dataclass(frozen=True, eq=False)
class Finding(ABC):
    kind: ClassVar[str]
    measure: Measure | None
    strength: float  # about a correlation: the root of the share of the variance that it explains

    @property
    @abstractmethod
    def by(self) -> list[Variable]:
        """The columns that it rests on, besides the measure's."""

    @abstractmethod
    def chance(self, evidence: Evidence) -> float:
        """A bound on its arising by luck, times the number of tests of its family."""

    @abstractmethod
    def code(self) -> list[str]:
        """Pandas that reads `df`, and leaves `view`, `rows`, `there` and `elsewhere`."""

    @abstractmethod
    def chart(self) -> str:
        """A call of one of the notebook's chart helpers, which follows the code."""

    @abstractmethod
    def say(self, numbers: Numbers) -> str | None:
        """The sentence, or None if all rows do not bear the finding out."""

    def fitted(self) -> Floats | None:
        """What it predicts of the measure in each row, if it competes to explain that."""
        return None

    @property
    def competes(self) -> bool:
        return self.measure is not None and type(self).fitted is not Finding.fitted

    @property
    def conditions(self) -> list[Condition]:
        """Those that pick the rows of `there`, where some do."""
        return []

    @property
    def variables(self) -> list[Variable]:
        return [*self.by, *([self.measure.column] if self.measure else [])]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.variables for name in each.sources))


@dataclass(frozen=True, eq=False)
class Statement:
    """Every number of the text comes from the code, so the two cannot disagree."""

    finding: Finding
    chance: float
    text: str
    code: str
    numbers: Numbers

    @classmethod
    def of(cls, finding: Finding, chance: float, frame: pd.DataFrame) -> Self | None:
        code = "\n".join(finding.code())
        numbers = run(code, frame)
        text = finding.say(numbers)
        return cls(finding, min(chance, 1), _capitalised(text), code, numbers) if text else None


def how_much(numbers: Numbers) -> str:
    if not numbers["explained"] >= _WORTH_SAYING:
        return ""
    return f" Alone, that explains {share(numbers['explained'])} of the variance."


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]  # a column's name begins with a mark, and stays as it is
