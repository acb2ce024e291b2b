"""The page of the chain of joins between two tables."""

from http import HTTPStatus

from ...errors import UnknownTableError
from ..limits import RefusedError
from .join_sql import to_sql
from .joins import MOST_HOPS, find_path
from .naming import find_table
from .reading import Given, Page, Reader

_LONGEST_NAME = 4096


def page(reader: Reader, given: Given) -> Page:
    try:
        start, end = (find_table(reader, given.get(n, "")[:_LONGEST_NAME]) for n in ("id", "to"))
    except UnknownTableError as error:
        raise RefusedError(HTTPStatus.NOT_FOUND, str(error)) from None
    hops = find_path(reader, start.iri, end.iri)
    sql = to_sql([best for best, *_ in hops]) if hops else None
    return "join", {"start": start, "end": end, "hops": hops, "sql": sql, "most": MOST_HOPS}
