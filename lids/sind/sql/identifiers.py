"""Give tables and columns names that PostgreSQL, DuckDB and SQLite all accept and tell apart."""

import re
from collections.abc import Sequence
from itertools import count

_LONGEST_BYTES = 63  # PostgreSQL ignores the rest of a name
_ROOM_FOR_NUMBER = 8  # bytes
# PostgreSQL's system columns. The first two also name the sides of a bounding box.
RESERVED_COLUMNS = re.compile(r"(xmin|xmax|cmin|cmax|ctid|tableoid)\Z")
# The engines' own tables, and the index that PostgreSQL makes for a primary key.
RESERVED_TABLES = re.compile(r"(?i:sqlite_)|pg_|.*_pkey\Z", re.DOTALL)


def make_legal(names: Sequence[str], reserved: re.Pattern[str]) -> list[str]:
    """Keep each name if the engines allow it. DuckDB and SQLite ignore letter case.

    >>> make_legal(["Name", "name", "name_2", "xmin", ""], RESERVED_COLUMNS)
    ['Name', 'name_3', 'name_2', '_xmin_', '_']
    """
    wanted = [name.replace("\0", " ") or "_" for name in names]
    wanted = [f"_{name}_" if reserved.match(name) else name for name in wanted]
    claimed, taken = set(map(_as_seen, wanted)), set[str]()
    legal = []
    for name in wanted:
        if _as_seen(name) in taken:
            stem = _cut(name, _LONGEST_BYTES - _ROOM_FOR_NUMBER)
            numbered = (f"{stem}_{number}" for number in count(2))
            name = next(each for each in numbered if _as_seen(each) not in claimed)
            claimed.add(_as_seen(name))
        taken.add(_as_seen(name))
        legal.append(name)
    return legal


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def comment(text: str) -> str:
    """Whatever line breaks a name in it holds, all of `text` stays a comment."""
    return "".join(f"-- {line}\n" for line in text.replace("\0", " ").splitlines())


def _cut(name: str, size: int) -> str:
    return name.encode(errors="replace")[:size].decode(errors="ignore")


def _as_seen(name: str) -> str:
    return _cut(name, _LONGEST_BYTES).lower()
