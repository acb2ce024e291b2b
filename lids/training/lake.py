"""Read tables into the sampled columns that the trainers take."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from lids.errors import LidsError

from ..profiler.profiling import profile_table
from ..tables.format import TEXT_TYPES
from ..tables.opening import open_readers
from .columns import TrainingColumn, header_key

# A thousand daily exports, or a thousand pixel columns, teach no more than a few of them.
_TABLES_PER_HEADER, _COLUMNS_PER_TABLE = 3, 150
_MOST_TEXTS = 256
_log = logging.getLogger(__name__)


def read_columns(paths: Iterable[Path]) -> list[TrainingColumn]:
    """Return the columns in an order that `paths` does not affect. Bad files are skipped."""
    columns = []
    seen: Counter[str] = Counter()
    for path in sorted(set(map(Path, paths))):
        try:
            for table in open_readers(path):
                header = header_key(table.columns)
                if seen[header] == _TABLES_PER_HEADER:
                    continue
                for profile in profile_table(table, sketches=False).columns[:_COLUMNS_PER_TABLE]:
                    texts = (
                        profile.distinct_sample[:_MOST_TEXTS] if profile.type in TEXT_TYPES else ()
                    )
                    columns.append(
                        TrainingColumn(
                            path, header, profile.name, profile.type, profile.sample, texts
                        )
                    )
                seen[header] += 1
        except (LidsError, OSError) as error:
            _log.warning("Skipped %s: %s", path, error)
    return columns
