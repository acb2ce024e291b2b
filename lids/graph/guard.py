"""Run a user's query so that it only reads this store, and fails with a clear message."""

import re
from collections.abc import Sequence
from itertools import product

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from ..errors import QueryError
from ..ontology.terms import PREFIXES
from .syntax import explain, syntax_of

# Oxigraph recurses over a query, and a stack overflow there ends the process.
DEEPEST_NESTING = 64
MOST_OPERATORS = 1500

_BRACKETS = re.compile(r"[{(\[\])}]|<<|>>")
_OPERATORS = re.compile(r"[-+*/|&!^;{\[]|\.|\b(?:filter|bind)\b", re.IGNORECASE)
_FROM = re.compile(r"(?i)\bfrom\b")
_SERVICE = re.compile("service", re.IGNORECASE | re.ASCII)
_CONSONANTS = "bcdfghjklmnpqrtvwxz"

Result = QuerySolutions | QueryBoolean | QueryTriples


def start_query(
    store: Store,
    query: str,
    *,
    default_graphs: Sequence[NamedNode] = (),
    named_graphs: Sequence[NamedNode] = (),
    base: str | None = None,
) -> Result:
    """The default graph is the union, unless the query says FROM or graphs are given."""
    # Most queries are too short to pass a limit, and telling syntax from text takes longer.
    if len(query) > MOST_OPERATORS or sum(map(query.count, "{([<")) > DEEPEST_NESTING:
        _check_size(syntax_of(query))
    prefixes = {prefix: iri for prefix, iri in PREFIXES.items() if prefix in query}
    try:
        if _SERVICE.search(query):
            # Oxigraph cannot be told to make no calls, and reads `SERVICEe:q` as two words. So
            # its own parser decides: only the keyword stops parsing when it is spelled otherwise.
            Store().query(_respell_service(query), prefixes=prefixes, base_iri=base)
        if default_graphs or named_graphs:
            return store.query(
                query,
                prefixes=prefixes,
                base_iri=base,
                default_graph=list(dict.fromkeys(default_graphs)),
                named_graphs=list(dict.fromkeys(named_graphs)),
            )
        is_union = not ("from" in query.lower() and _FROM.search(syntax_of(query)))
        return store.query(
            query, prefixes=prefixes, base_iri=base, use_default_graph_as_union=is_union
        )
    except SyntaxError as error:
        raise QueryError(explain(query, str(error))) from None
    except (OSError, RuntimeError, ValueError) as error:
        raise QueryError(f"The query failed: {error}") from None


def _check_size(syntax: str) -> None:
    depth = 0
    for bracket in _BRACKETS.findall(syntax):
        depth = depth + 1 if bracket in "{([<<" else max(depth - 1, 0)
        if depth > DEEPEST_NESTING:
            raise QueryError(f"The query nests brackets more than {DEEPEST_NESTING} deep.")
    if len(_OPERATORS.findall(syntax)) > MOST_OPERATORS:
        raise QueryError(
            f"The query has over {MOST_OPERATORS:,} patterns and operators; put lists in VALUES."
        )


def _respell_service(query: str) -> str:
    """Use a word that the query lacks, in the same case, so that different names stay different."""
    taken = set(re.findall(f"s[{_CONSONANTS}]{{5}}e", query.lower()))
    words = (f"s{''.join(middle)}e" for middle in product(_CONSONANTS, repeat=5))
    if (word := next((word for word in words if word not in taken), None)) is None:
        raise QueryError("The query is too long.")
    return _SERVICE.sub(
        lambda found: "".join(
            new.upper() if old.isupper() else new for old, new in zip(found[0], word, strict=True)
        ),
        query,
    )
