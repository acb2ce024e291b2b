"""How numbers, names and addresses are written on the pages."""

import math
from datetime import datetime, time
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode

from ...ontology.iris import RESOURCE
from ...ontology.terms import PREFIXES

_LONGEST_FIRST = sorted(PREFIXES.items(), key=lambda prefix: -len(prefix[1]))
_OWN_TERMS = ("kglids:", "data:", "pipeline:", "schema:", "dcat:", "dcterms:", "prov:")


def short_name(iri: str) -> str:
    if iri.startswith(RESOURCE):
        return unquote_plus(iri.removeprefix(RESOURCE))
    for prefix, namespace in _LONGEST_FIRST:
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri


def address(iri: str, kind: str = "item", **more: object) -> str:
    given = urlencode({"id": iri.removeprefix(RESOURCE), **more}, safe="/@", quote_via=quote)
    return f"/{kind}?{given}"


def link_of(iri: str) -> str | None:
    """Only the graph's own things are linked, so that no value can lead a visitor elsewhere."""
    if iri.startswith(RESOURCE):
        return address(iri)
    return f"/ontology#{name}" if (name := short_name(iri)).startswith(_OWN_TERMS) else None


def value(cell: Any) -> str:
    if isinstance(cell, datetime):
        return f"{cell.date()}" if cell.time() == time.min else cell.isoformat(" ", "minutes")
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and math.isfinite(cell):
        if not 1e4 <= abs(cell) < 1e15:
            return f"{cell:.5g}"
        cell = round(cell)
    # A year has no comma.
    return f"{cell:,}" if isinstance(cell, int) and abs(cell) >= 10_000 else str(cell)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
