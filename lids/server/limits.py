"""What a request may cost, and the error that refuses one."""

from dataclasses import dataclass
from http import HTTPStatus

from ..errors import LidsError

MEGABYTE = 1_000_000
LARGEST_REQUEST = 2 * MEGABYTE


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: float = 1000  # of the worker, with the store's caches
    result_mb: float = 100


class RefusedError(LidsError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(status, message)  # so that it survives the way from a worker
        self.status, self.message = status, message

    def __str__(self) -> str:
        return self.message
