"""A measure, or the number of rows, that moves to another level, for good or for a while."""

from dataclasses import dataclass

from ..expressions import literal
from .course import Course


@dataclass(frozen=True, eq=False)
class Shift(Course):
    kind = "shift"

    def stretches(self) -> tuple[str, str]:
        inside = f"view.index >= {literal(self.start(self.first))}"
        if not self._lasts:
            inside = f"({inside}) & (view.index < {literal(self.start(self.stop))})"
        return f"view[{inside}]", "view.drop(stretch.index)"

    def sentence(self, subject: str, there: str, elsewhere: str, way: int) -> str:
        start = self.start(self.first)
        if self._lasts:
            verb = "steps up" if way > 0 else "steps down"
            return (
                f"{subject} {verb} when {self.along} reaches {start}, from {elsewhere} to {there}."
            )
        end = self.series.calendar.name(self.stop - 1, is_end=True)
        return (
            f"{subject} is {'higher' if way > 0 else 'lower'} while {self.along} is from {start} "
            f"to {end}: {there}, against {elsewhere} before and after."
        )

    @property
    def _lasts(self) -> bool:
        return self.stop == len(self.pattern)
