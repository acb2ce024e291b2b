"""Ask SPARQL of a store, and get Python values back."""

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
from .guard import Result, start_query

if TYPE_CHECKING:
    import pandas as pd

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

    def bindings(self) -> list[dict[str, Any]]:
        """Return each row by the names of its variables, without those that are unbound."""
        pairs = (zip(self.columns, row, strict=True) for row in self.rows)
        return [{name: value for name, value in row if value is not None} for row in pairs]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        for position, dtype in enumerate(frame.dtypes):
            cells = (row[position] for row in self.rows)
            # Beside a missing value or a fraction, pandas would round an integer to a float.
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

    def file_names(self, folder: str) -> list[str]:
        """Return the names of the derived files in a folder, as `file` takes them."""
        found = self.folder.glob(f"{folder}/*") if self.folder else ()
        return sorted(f"{folder}/{path.name}" for path in found)

    def select(self, query: str, *, union: bool = True) -> Rows:
        """Run one of the package's own queries."""
        return _to_rows(
            self.store.query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
        )

    def query(self, query: str) -> Rows:
        """Run a user's query. It sees all graphs as one, unless it says FROM."""
        try:
            return _to_rows(start_query(self.store, query))
        except (OSError, RuntimeError) as error:
            raise QueryError(f"The query failed: {error}") from None


def tabulate(result: Result) -> tuple[list[str], Iterable[Iterable[Any]]]:
    """Return the column names and the rows of terms, for any form of query."""
    if isinstance(result, QueryBoolean):
        return ["answer"], [[Literal(bool(result))]]
    if isinstance(result, QuerySolutions):
        return [variable.value for variable in result.variables], result
    return ["subject", "predicate", "object"], result


def to_python(term: Any) -> Any:
    if type(term) is Literal and (convert := _CONVERTERS.get(term.datatype)):
        try:
            return convert(term.value)
        except ValueError:
            return term.value
    if term is None:
        return None
    return str(term) if type(term) is Triple else term.value


def _to_rows(result: Result) -> Rows:
    columns, rows = tabulate(result)
    return Rows(columns, [tuple(map(to_python, row)) for row in rows])
