"""Write a database's keys as SQL or as a Mermaid diagram. Whatever a name holds, it stays text."""

import re
from collections.abc import Sequence

from ..findings import Key
from ..schema import Schema
from ..sql.statements import DIALECTS, to_sql

MERMAID = "mermaid"
FORMATS = (*DIALECTS, MERMAID)
# What Mermaid takes as a column's name; PK, FK and UK are its own words.
_PLAIN_WORD = re.compile(r"(?!(?i:pk|fk|uk)$)[A-Za-z_][A-Za-z0-9_]*", re.ASCII)


def export(schema: Schema, keys: Sequence[Key], format: str, *, verify: bool) -> str:
    keys = sorted(keys, key=lambda key: key.columns)
    if format == MERMAID:
        return to_mermaid(schema, keys)
    return to_sql(schema, keys, format, verify=verify)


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
