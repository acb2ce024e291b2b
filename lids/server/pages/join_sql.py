"""The SQL of a chain of joins, as PostgreSQL, DuckDB and SQLite all read it."""

import re
from collections.abc import Sequence

from ...sind.sql.identifiers import comment, make_legal, quote
from .joins import Join
from .naming import NamedTable

# These name a table outside the default schema as `schema.table`.
_HAS_SCHEMAS = re.compile(r"(?i)^(?:postgres|mysql|mariadb|mssql|oracle)[\w+]*://|\.(?:duck|d)db$")
_NOTHING_RESERVED = re.compile(r"(?!)")


def to_sql(path: Sequence[Join]) -> str:
    """Left joins, so that no row of the first table is lost. A file goes by its stem."""
    tables = [path[0].here.table, *(join.there.table for join in path)]
    distinct = list(dict.fromkeys(tables))
    names = dict(zip(distinct, _names(distinct), strict=True))
    aliases = _apart([names[table][-1] for table in tables])
    is_one_database = len({table.path for table in tables}) == 1 and tables[0].member

    def source(at: int) -> str:
        name = names[tables[at]]
        alias = f" AS {quote(aliases[at])}" * (name != [aliases[at]])
        return ".".join(map(quote, name)) + alias

    places = (f"{'.'.join(names[table])}: {table.path}" for table in distinct)
    lines = [comment(tables[0].path if is_one_database else "\n".join(places)) + "SELECT *"]
    lines.append(f"FROM {source(0)}")
    for at, join in enumerate(path, 1):
        equalities = (
            f"{quote(aliases[at])}.{quote(there)} = {quote(aliases[at - 1])}.{quote(here)}"
            for here, there in zip(join.here.columns, join.there.columns, strict=True)
        )
        lines.append(f"LEFT JOIN {source(at)}\n  ON " + "\n  AND ".join(equalities))
    return "\n".join(lines)


def _names(tables: Sequence[NamedTable]) -> list[list[str]]:
    """Tables of one name, from several datasets, are numbered."""
    return [
        name.split(".", 1) if table.member and _HAS_SCHEMAS.search(table.path) else [name]
        for table, name in zip(tables, _apart([table.stem for table in tables]), strict=True)
    ]


def _apart(names: Sequence[str]) -> list[str]:
    return make_legal(names, _NOTHING_RESERVED)
