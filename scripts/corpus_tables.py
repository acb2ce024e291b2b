"""Choose the tables of a corpus of repositories that the shipped models may learn from."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet

from lids.training.columns import header_key, header_words

LARGEST_FILE = 20_000_000
# Copies of these scoring tables often have no header, or a made-up one, so their names tell.
SCORING_NAMES = re.compile(
    "abalone|adult|bank_?note|breast|cleveland|ecoli|fertility|german|haberman|hepatitis|horse|"
    "house-?votes|ionosphere|letter|libras|mfeat|digits|pima|shuttle|sonar|titanic|waveform|wine|"
    "crx|cc_approvals|heart|jm1|lahman|northwind|chinook|sakila|nycflights",
    re.IGNORECASE,
)


def choose_tables(corpus: Path, scoring: Path, preferred: set[str]) -> list[Path]:
    """Return one file per header, from a `preferred` repository if possible, sorted by path."""
    banned = [names for names in _scoring_headers(scoring) if len(names) >= 3]
    paths = [path for suffix in ("csv", "tsv") for path in corpus.rglob(f"*.{suffix}")]
    paths.sort(key=lambda path: (path.relative_to(corpus).parts[0] not in preferred, path))
    chosen: dict[str, Path] = {}
    for path in paths:
        if not path.is_file() or not 200 < path.stat().st_size < LARGEST_FILE:
            continue
        names = header_words(first_line(path))
        is_copy = any(
            len(names & other) > 0.6 * min(len(names), len(other)) > 1.5 for other in banned
        )
        if not is_copy and not SCORING_NAMES.search(str(path.relative_to(corpus))):
            chosen.setdefault(header_key(names), path)
    return sorted(chosen.values())


def _scoring_headers(scoring: Path) -> Iterator[frozenset[str]]:
    for path in scoring.rglob("*"):
        if path.suffix == ".parquet":
            yield header_words(pyarrow.parquet.read_schema(path).names)
        elif path.name.endswith((".csv", ".tsv", ".csv.gz")):
            yield header_words(first_line(path))


def first_line(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return re.split("[,;\t]", file.readline(20_000).decode(errors="replace"))
