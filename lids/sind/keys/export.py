"""Write a database's keys as SQL or as a Mermaid diagram. Whatever a name holds, it stays text."""

import re
from collections.abc import Iterable, Sequence

from ..findings import Key
from ..schema import Column, Schema

_SQL_TYPES = {"int": "BIGINT", "float": "DOUBLE PRECISION", "date": "TIMESTAMP"}
_PLAIN_WORD = re.compile(r"(?!(?i:pk|fk|uk)$)[A-Za-z_][A-Za-z0-9_]*", re.ASCII)


def to_sql(schema: Schema, keys: Sequence[Key]) -> str:
    """Return a CREATE TABLE for each table, each after those that it refers to where possible."""
    from graphlib import CycleError, TopologicalSorter

    columns = schema.columns
    lines = {
        table: [f"{_quote(column.name)} {_sql_type(column)}" for column in own]
        for table, own in schema.columns_of.items()
    }
    parents = {table: [] for table in schema.tables}  # type: ignore[var-annotated]

    def listed(numbers: Iterable[int]) -> str:
        return f"({', '.join(_quote(columns[number].name) for number in numbers)})"

    primary = [key.columns for key in keys if not key.referenced]
    for numbers in primary:
        lines[columns[numbers[0]].table].append(f"PRIMARY KEY {listed(numbers)}")
    unique = {frozenset(numbers) for numbers in primary}
    for key in (key for key in keys if key.referenced):
        table, parent = columns[key.columns[0]].table, columns[key.referenced[0]].table
        if frozenset(key.referenced) not in unique:  # SQL lets a key refer to nothing less
            unique.add(frozenset(key.referenced))
            lines[parent].append(f"UNIQUE {listed(key.referenced)}")
        target = f"{_quote(parent.name)} {listed(key.referenced)}"
        lines[table].append(f"FOREIGN KEY {listed(key.columns)} REFERENCES {target}")
        parents[table] += [parent] * (parent != table)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError:
        order = schema.tables
    return "\n".join(
        f"CREATE TABLE {_quote(table.name)} (\n  " + ",\n  ".join(lines[table]) + "\n);\n"
        for table in order
        if lines[table]
    )


def _quote(name: str) -> str:
    return '"' + name.replace("\0", " ").replace('"', '""') + '"'


def _sql_type(column: Column) -> str:
    if column.type == "boolean":
        return "BOOLEAN" if column.format.truth_words else "BIGINT"
    return _SQL_TYPES.get(column.type, "TEXT")


def to_mermaid(schema: Schema, keys: Sequence[Key]) -> str:
    """Return an entity-relationship diagram of the key columns. Inferred keys are dashed."""
    columns = schema.columns
    entities = {table: f"t{number}" for number, table in enumerate(schema.tables)}
    primary = {frozenset(key.columns) for key in keys if not key.referenced}
    roles = {
        "PK": {number for numbers in primary for number in numbers},
        "FK": {number for key in keys if key.referenced for number in key.columns},
    }
    shown = {number for key in keys for number in (*key.columns, *key.referenced)}
    lines = ["erDiagram"]
    for table, entity in entities.items():
        lines.append(f'  {entity}["{_escape(table.name)}"] {{')
        for column in (c for c in schema.columns_of[table] if c.number in shown):
            marks = ", ".join(role for role, numbers in roles.items() if column.number in numbers)
            is_plain = _PLAIN_WORD.fullmatch(column.name)
            name = column.name if is_plain else f"column_{column.position + 1}"
            comment = "" if is_plain else f'"{_escape(column.name)}"'
            kind = "text" if column.is_text else column.type
            lines.append("    " + " ".join(filter(None, (kind, name, marks, comment))))
        lines.append("  }")
    for key in (key for key in keys if key.referenced):
        own = [columns[number] for number in key.columns]
        parent_end = "|o" if any(column.missing for column in own) else "||"
        line = ".." if key.origin == "inferred" else "--"
        own_end = "o|" if frozenset(key.columns) in primary else "o{"
        label = _escape(", ".join(column.name for column in own))
        parent = entities[columns[key.referenced[0]].table]
        lines.append(f'  {parent} {parent_end}{line}{own_end} {entities[own[0].table]} : "{label}"')
    return "\n".join(lines) + "\n"


def _escape(name: str) -> str:
    """Write as an entity code whatever Mermaid, Markdown or HTML might act on."""
    return re.sub(r"[^\w ,./-]|(?<![^\W_])_|(?<=direction) ", lambda m: f"#{ord(m[0])};", name)
