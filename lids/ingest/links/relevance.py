"""Tell quickly that no code can mean the tables that came, changed or went.

A path or a name in code leads only to a table of that name, or through a dataset that it names.
A wrong "maybe" costs only the time of linking, so texts are searched without being parsed.
"""

import re
from collections.abc import Collection, Iterable
from unicodedata import normalize
from urllib.parse import unquote

from .resolver import KnownDataset, Resolver, slashed

_WORD = re.compile(r"[^\W_]+")


def may_concern_code(
    before: Resolver, now: Resolver, reread: Collection[str], texts: Iterable[str]
) -> bool:
    """`reread` are named graphs of tables. `texts` hold all paths, names and sources in code."""
    tables = set(before.tables) ^ set(now.tables) | {t for t in now.tables if t.graph in reread}
    if any(table.member or ".zip/" in slashed(table.path).lower() for table in tables):
        return True  # these also go by the names of their databases and archives
    distinct = {_folded(form) for text in set(texts) for form in (text, unquote(text))}
    text = "\n".join(distinct)
    # A pattern such as `sales_*.csv` finds the files that begin and end as it does.
    patterns = {each.rstrip("/.").rpartition("/")[2] for each in distinct if "*" in each}
    for name in {_folded(table.path).rpartition("/")[2] for table in tables}:
        if max(_WORD.findall(name.partition(".")[0]), key=len, default="") in text:
            return True
        if any(_may_match(name, pattern) for pattern in patterns):
            return True
    return any(
        f"/{name}/" in text or f"/{name}\n" in f"{text}\n" or name in distinct
        for dataset, _ in _datasets(before) ^ _datasets(now)
        for name in {_folded(each).rpartition("/")[2] for each in (dataset.slug, *dataset.names)}
    )


def _folded(text: str) -> str:
    return normalize("NFC", slashed(text).casefold())


def _may_match(name: str, pattern: str) -> bool:
    """The resolver follows no pattern that says nothing of the stem, such as `*.csv`."""
    parts = [part for part in pattern.partition(".")[0].split("*") if part]
    return bool(parts) and all(part in name for part in parts)


def _datasets(resolver: Resolver) -> set[tuple[KnownDataset, bool]]:
    filled = {table.dataset for table in resolver.tables}
    return {(dataset, dataset in filled) for dataset in resolver.known_datasets}
