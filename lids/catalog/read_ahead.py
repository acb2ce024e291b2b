"""Stream a long stored table in order, while threads parse the parts that come next."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pyarrow as pa

from ..profiler.profile import ColumnProfile
from ..tables.opening import open_reader, wrap_read_errors
from ..tables.readers import SplitError, TableReader
from .rows import Cells, select_columns
from .table import Table

MOST_THREADS = 4  # each holds some batches, and one consumer keeps up with no more
_BATCHES_AHEAD = 4  # of one part; only a part that could not be split has more

Names = Callable[[], list[str]]


def read_ahead(
    table: Table, wanted: Callable[[], Sequence[ColumnProfile]]
) -> Iterator[tuple[int, Cells]]:
    """As `read_batches`, with the columns that are still `wanted` when a part is begun."""

    def names() -> list[str]:
        return [column.name for column in wanted()]

    with wrap_read_errors(table.path):
        reader, done = open_reader(table.path, table.member, table.options), 0
        if len(parts := reader.parts()) > 1:
            try:
                for size, cells in _in_parts(reader, parts, names):
                    yield size, cells
                    done += size
            except SplitError:
                pass  # the rows so far are sound, and the rest are read in one piece
            else:
                return
        for size, cells in select_columns(reader, names()):
            if not done or done < size:
                yield size - done, {name: own.slice(done) for name, own in cells.items()}
            done = max(done - size, 0)


def _in_parts(
    reader: TableReader, parts: Sequence[object], names: Names
) -> Iterator[tuple[int, Cells]]:
    threads = min(pa.cpu_count(), MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        streams = (select_columns(reader, names(), part) for part in parts)
        begun = ((rest, pool.submit(list, islice(rest, _BATCHES_AHEAD))) for rest in streams)
        window = deque(islice(begun, threads))
        while window:
            rest, ahead = window.popleft()
            first = ahead.result()
            window.extend(islice(begun, 1))
            yield from first
            yield from rest
