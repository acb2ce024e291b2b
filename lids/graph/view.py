"""Ask SPARQL of a store, and get Python values back."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, RdfFormat, Store, Triple

from ..errors import QueryError
from ..ontology.terms import PREFIXES, XSD
from ..ontology.triples import Triples

if TYPE_CHECKING:
    import pandas as pd

# Oxigraph recurses over a query, and a stack overflow there ends the process.
DEEPEST_NESTING = 64
MOST_OPERATORS = 1500

_OPAQUE = re.compile(
    r'"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\''
    r"|<[^<>\s\"{}|^`]*>|#[^\n]*|[?$]\w+|[\w-]*:[\w-]*|\d\.\d",
    re.DOTALL,
)
_OPERATORS = re.compile(r"[-+*/|&!^;{\[]|\.|\b(?:filter|bind)\b", re.IGNORECASE)
_UPDATE = re.compile(r"(?i)\b(insert|delete|drop|clear|load|create)\b")
_CONVERTERS: dict[NamedNode, Callable[[str], Any]] = {
    XSD.integer: int,
    XSD.double: float,
    XSD.float: float,
    XSD.decimal: float,
    XSD.boolean: lambda text: text in ("true", "1"),
    XSD.dateTime: datetime.fromisoformat,
    XSD.base64Binary: b64decode,
}


@dataclass(frozen=True)
class Rows:
    """A result. IRIs are text, binary literals are bytes, and an unbound variable is None."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        for position, dtype in enumerate(frame.dtypes):
            cells = (row[position] for row in self.rows)
            # Beside a gap or a fraction, pandas would round an integer to a float.
            if dtype.kind == "f" and any(type(cell) is int and abs(cell) > 2**53 for cell in cells):
                exact = pd.Series([row[position] for row in self.rows], dtype=object)
                frame.isetitem(position, exact)  # type: ignore[arg-type]
        return frame


class View:
    """A store to read, and the folder of files that were derived from it."""

    def __init__(self, store: Store, folder: Path | None = None) -> None:
        self.store = store
        self.folder = folder

    @classmethod
    def in_memory(cls, graphs: Iterable[Triples | bytes]) -> "View":
        store = Store()
        store.load(b"".join(map(bytes, graphs)), RdfFormat.N_QUADS, lenient=True)
        return cls(store)

    def file(self, name: str) -> Path | None:
        """Return the derived file of that name, if there is one. It must not be written to."""
        path = self.folder / name if self.folder else None
        return path if path and path.exists() else None

    def select(self, query: str, *, union: bool = True) -> Rows:
        """Run one of the package's own queries."""
        result = self.store.query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
        if isinstance(result, QueryBoolean):
            return Rows(["answer"], [(bool(result),)])
        columns = ["subject", "predicate", "object"]
        if isinstance(result, QuerySolutions):
            columns = [variable.value for variable in result.variables]
        return Rows(columns, [tuple(map(to_python, row)) for row in result])

    def query(self, query: str) -> Rows:
        """Run a user's query. It sees all graphs as one, unless it says FROM."""
        syntax = _OPAQUE.sub(" ", query)
        _check_size(syntax)
        try:
            return self.select(query, union=not re.search(r"(?i)\bfrom\b", syntax))
        except SyntaxError as error:
            if _UPDATE.search(syntax):
                raise QueryError("Queries only read; a graph changes by ingesting.") from None
            raise QueryError(f"The query is malformed: {str(error)[:300]}") from None
        except (OSError, RuntimeError, ValueError) as error:
            raise QueryError(f"The query failed: {error}") from None


def to_python(term: Any) -> Any:
    if type(term) is Literal and (convert := _CONVERTERS.get(term.datatype)):
        try:
            return convert(term.value)
        except ValueError:
            return term.value
    if term is None:
        return None
    return str(term) if type(term) is Triple else term.value


def _check_size(syntax: str) -> None:
    depth = 0
    for bracket in re.findall(r"[{(\[\])}]|<<|>>", syntax):
        depth = depth + 1 if bracket in "{([<<" else max(depth - 1, 0)
        if depth > DEEPEST_NESTING:
            raise QueryError(f"The query nests brackets more than {DEEPEST_NESTING} deep.")
    if len(_OPERATORS.findall(syntax)) > MOST_OPERATORS:
        raise QueryError(
            f"The query has over {MOST_OPERATORS:,} patterns and operators; put lists in VALUES."
        )
