"""Which files are worth opening, judged by their names, and how their formats begin."""

import re
from collections.abc import Iterable
from pathlib import Path

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON_LINES = {".jsonl", ".ndjson", ".json"}
PARQUET = {".parquet", ".pq", ".parq"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
DATABASES = {".sqlite", ".sqlite3", ".db", ".db3"}
# Often something else, so one that holds no table is skipped and does not fail.
DOUBTFUL = {".txt", ".data", ".dat", ".json", ".db"}
TABLES = DELIMITED | JSON_LINES | PARQUET | WORKBOOKS | DATABASES | DOUBTFUL

PARQUET_MARK, SQLITE_MARK = b"PAR1", b"SQLite format 3\0"
WORKBOOK_MARKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")

NOTEBOOKS = {".ipynb", ".py"}
OTHER_LANGUAGES = {
    ".r": "r",
    ".rmd": "r",
    ".irnb": "r",
    ".jl": "julia",
    ".ijlnb": "julia",
    ".sql": "sql",
}

_PARTITION_FOLDER = re.compile(r"[^=]+=.*")
_PART_FILE = re.compile(r"part[-.]\d+.*|[0-9a-f]{32}(-\d+)?\..*", re.IGNORECASE)


def is_parquet(name: str) -> bool:
    return name[name.rfind(".") :].lower() in PARQUET


def partitioned_folder(parts: tuple[str, ...]) -> tuple[str, ...] | None:
    """Given the path of a Parquet file, return that of the folder whose table it is a piece of."""
    *folders, name = parts
    depth = len(folders)
    while depth and _PARTITION_FOLDER.fullmatch(folders[depth - 1]):
        depth -= 1
    is_piece = depth < len(folders) or _PART_FILE.fullmatch(name)
    return parts[:depth] if is_piece or (depth and is_parquet(folders[depth - 1])) else None


def partition_files(folder: Path) -> Iterable[Path]:
    """Return the pieces of the one Parquet table that `folder` is, if it is one."""
    files = sorted(path for path in folder.absolute().rglob("[!._]*") if is_parquet(path.name))
    whole = folder.absolute().parts
    return [path for path in files if partitioned_folder(path.parts) == whole]
