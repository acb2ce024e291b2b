"""The task for one part of a large table. A worker that does no other imports little."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from ..tables.failures import SourceUnavailableError, cause, may_pass

if TYPE_CHECKING:
    from ..profiler.profiling import Part
    from ..profiler.summary import Summary
    from ..tables.readers import TableReader


class Failure(NamedTuple):
    status: Literal["failed", "unreachable", "unavailable"]
    detail: str

    @classmethod
    def from_error(cls, error: Exception) -> Self:
        if isinstance(error, SourceUnavailableError):  # every other file would wait and fail too
            return cls("unavailable", str(error))
        return cls("unreachable" if may_pass(error) else "failed", cause(error))


def read_part(
    table: "TableReader", part: "Part", declared: Mapping[str, str]
) -> "Summary | Failure | None":
    from ..profiler.profiling import summarise_part

    try:
        return summarise_part(table, part, declared)
    except Exception as error:  # noqa: BLE001 - whatever goes wrong costs only this file
        return Failure.from_error(error)
