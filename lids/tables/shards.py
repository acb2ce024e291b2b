"""Which files are pieces of one table, judged by their paths."""

import re
from collections.abc import Sequence

from .location import split_suffix
from .sources import Place, Remote
from .suffixes import ARROW, DELIMITED, JSON_LINES, PARQUET

Parts = tuple[str, ...]

DELTA_LOG = "_delta_log"
_COLUMNAR = PARQUET | ARROW | {".orc"}
_TEXT = DELIMITED | JSON_LINES | {".json"}
_PARTITION_FOLDER = re.compile(r"[^=]+=.*")
_SPLIT_SHARD = re.compile(r"(.+)-\d{5}-of-\d{5}(-[0-9a-f]+)?")  # Hugging Face
_SPARK_SHARD = re.compile(r"part-(\d{5}|[mr]-\d{5})(-.*)?")
# Dask and Arrow; DuckDB; polars and Hugging Face's conversions.
_COLUMNAR_SHARD = re.compile(
    r"part[-.]\d+.*|[0-9a-f]{32}(-\d+)?(\..*)?|data_\d+|0\d{3,}|0[0-9a-f]{7}", re.IGNORECASE
)
_NUMBERED = re.compile(r"(?:data_)?(\d+)")
_ICEBERG_METADATA = re.compile(r"(v\d+|\d{5}-[-0-9a-f]{36})\.metadata\.json")


def sharded_folder(parts: Parts) -> Parts | None:
    """Given the path of a file, return that of the folder whose table it is a piece of."""
    *folders, name = parts
    stem, suffix = split_suffix(name)
    if suffix not in _COLUMNAR and suffix not in _TEXT:
        return None
    depth = len(folders)
    while depth and _PARTITION_FOLDER.fullmatch(folders[depth - 1]):
        depth -= 1
    is_partition = depth < len(folders)
    is_piece = bool(_SPLIT_SHARD.fullmatch(stem) or _SPARK_SHARD.fullmatch(stem))
    if suffix in _TEXT:  # people name text files freely, so it takes more
        is_piece |= is_partition and bool(_COLUMNAR_SHARD.fullmatch(stem))
    else:
        is_named = depth > 0 and split_suffix(folders[depth - 1])[1] in PARQUET
        is_piece |= is_partition or is_named or bool(_COLUMNAR_SHARD.fullmatch(stem))
    return parts[:depth] if is_piece else None


def are_shards(files: Sequence[Parts], folder: Parts) -> bool:
    """People number files too, but programs start at 0: data_2019 and data_2020 are two tables."""
    found = [_NUMBERED.fullmatch(split_suffix(parts[-1])[0]) for parts in files]
    is_flat = all(len(parts) == len(folder) + 1 for parts in files)
    is_named = split_suffix(folder[-1])[1] in PARQUET
    return is_named or not is_flat or not all(each and each[1].strip("0") for each in found)


def split_of(name: str) -> str | None:
    """Return `train` for train-00000-of-00003.parquet: each split is a table of its own."""
    found = _SPLIT_SHARD.fullmatch(split_suffix(name)[0])
    return found[1] if found else None


def logged_folder(parts: Parts) -> Parts | None:
    """Given the path of a file in a Delta or Iceberg table's log, return that of the table."""
    if DELTA_LOG in parts[:-1]:
        return parts[: parts.index(DELTA_LOG)]
    is_iceberg = parts[-2:-1] == ("metadata",) and _ICEBERG_METADATA.fullmatch(parts[-1])
    return parts[:-2] if is_iceberg else None


def table_files(folder: Place) -> Sequence[Place]:
    """Return the files of the one table that `folder` is, if it is one: its log, or its shards."""
    if isinstance(folder, Remote):
        return _remote_table_files(folder)
    whole = folder.absolute()
    logs = [*whole.glob(f"{DELTA_LOG}/*"), *whole.glob("metadata/*.metadata.json")]
    if logs := [path for path in logs if logged_folder(path.parts)]:
        return sorted(logs)
    files = sorted(path for path in whole.rglob("[!._]*") if path.is_file())
    files = [path for path in files if _is_shard_of(path.parts, whole.parts)]
    return files if are_shards([path.parts for path in files], whole.parts) else []


def _remote_table_files(folder: Remote) -> list[Remote]:
    listed = sorted(folder.walk())
    if logs := [each for each in listed if logged_folder(each.parts) == folder.parts]:
        return logs
    shown = (each for each in listed if not each.name.startswith((".", "_")))
    files = [each for each in shown if _is_shard_of(each.parts, folder.parts)]
    return files if are_shards([each.parts for each in files], folder.parts) else []


def _is_shard_of(parts: Parts, folder: Parts) -> bool:
    """A partition's own folder is a table too, for whoever asks for just that."""
    found = sharded_folder(parts)
    return found is not None and len(found) <= len(folder)
