"""The result of `lids.check`."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..errors import LidsError, UnknownTableError, nearest
from ..graph import View
from ..ontology import iris
from ..outputs import make_folder, writing
from ..tables.location import PathLike
from ..wording import counted, listed
from . import repairs
from .notebooks import NotebookCleaning
from .schema_export import to_pandera
from .sentences import Entry, word_issues
from .severity import ERROR, NOTE, Severity
from .table import CheckedTable

_CELL_FIELDS = ["table", "row", "column", "value", "kind", "suggestion", "severity"]


class CheckReport:
    """What is wrong with a table or a database. In Jupyter it shows as a page."""

    def __init__(self, tables: Sequence[CheckedTable], name: str, view: View | None) -> None:
        """`view` is the stored graph, if there is one, whose notebooks may clean the tables."""
        self._tables, self.name = list(tables), name
        entries = [
            entry
            for table in tables
            for entry in word_issues(table, NotebookCleaning(view or table.view, table.table))
        ]
        order = list(Severity)
        self.entries = sorted(entries, key=lambda e: (order.index(e.issue.severity), -e.issue.size))

    @cached_property
    def issues(self) -> pd.DataFrame:
        """One row for each cause, errors first: table, column, kind, severity, rows, text, rule."""
        rows = [
            (e.table, i.column_name, i.kind.value, i.severity.value, i.size, e.text, i.rule.id)
            for e in self.entries
            for i in [e.issue]
        ]
        fields = ["table", "column", "kind", "severity", "rows", "text", "rule"]
        return pd.DataFrame(rows, columns=fields).astype({"rows": int})

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each cell behind an error or a warning, as it was written. A whole row has no column."""
        cells: list[tuple[object, ...]] = []
        for entry in self.entries:
            issue, column = entry.issue, entry.issue.column
            if issue.severity == NOTE:
                continue
            rows, kind, severity = issue.rows.tolist(), issue.kind.value, issue.severity.value
            values = column.written(issue.rows).to_pylist() if column else [None] * len(rows)
            name, known = (column.name, column.suggestions) if column else (None, {})
            cells += (
                (entry.table, row, name, value, kind, known.get(row), severity)
                for row, value in zip(rows, values, strict=True)
            )
        frame = pd.DataFrame(cells, columns=_CELL_FIELDS).astype({"row": int})
        return frame.drop_duplicates(["table", "row", "column", "kind"], ignore_index=True)

    @property
    def rules(self) -> pd.DataFrame:
        """What the next delivery is held to: table, rule, kind, columns, text."""
        rows = [
            (table.name, rule.id, rule.name, list(rule.columns), rule.text)
            for table in self._tables
            for rule in table.rules_in_force
        ]
        return pd.DataFrame(rows, columns=["table", "rule", "kind", "columns", "text"])

    @property
    def tables(self) -> list[str]:
        """The names of the tables that were checked."""
        return [table.name for table in self._tables]

    @property
    def has_errors(self) -> bool:
        return any(entry.issue.severity == ERROR for entry in self.entries)

    @property
    def summary(self) -> str:
        counts = Counter(entry.issue.severity for entry in self.entries)
        found = listed(counted(counts[each], each.value) for each in Severity if counts[each])
        rows = counted(sum(table.size for table in self._tables))
        size = rows if len(self._tables) == 1 else f"{rows} of {len(self._tables):,} tables"
        repairable = sum(len(c.suggestions) for table in self._tables for c in table.columns)
        repair = (
            f" The data proves the value of {counted(repairable, 'cell')}." if repairable else ""
        )
        return f"{found or 'Nothing wrong was found'} in {size}.{repair}"

    def repaired(
        self, table: str | None = None, *, blank_placeholders: bool = False
    ) -> pd.DataFrame:
        """Return the table as `read_table` does, with the suggestions applied. No row is dropped.

        Parameters
        ----------
        table : str, optional
            Which table, where a database was checked.
        blank_placeholders : bool
            Also turn missing values in disguise, such as -999, into missing values.

        Examples
        --------
        >>> import lids
        >>> towns = pd.DataFrame({"town": ["Paris", "Lyon"] * 20 + ["PARIS"]})
        >>> lids.check(towns).repaired()["town"].nunique()
        2
        """
        checked = self._table(table)
        return repairs.repair(
            checked, repairs.find_edits(checked, blank_placeholders=blank_placeholders)
        )

    def write_repaired(self, out: PathLike, *, blank_placeholders: bool = False) -> list[Path]:
        """Write the repaired table, and beside it a list of every change. Return the paths.

        Parameters
        ----------
        out : path
            Ends in .csv, .tsv or .parquet; the list is then NAME.changes.csv. For several tables
            it is a folder, which gets a CSV file for each.
        blank_placeholders : bool
            As in `repaired`.

        Examples
        --------
        >>> report.write_repaired("orders-fixed.csv")  # doctest: +SKIP
        """
        out = Path(out).expanduser()
        paths, listing = [out], out.with_name(f"{out.stem}.changes.csv")
        if len(self._tables) > 1:
            paths = [out / f"{iris.segment(table.name)}.csv" for table in self._tables]
            listing = out / "all.changes.csv"
        repairs.refuse_sources([*paths, listing], self._sources)
        changes = [
            repairs.write_repaired(table, path, blank_placeholders=blank_placeholders)
            for table, path in zip(self._tables, paths, strict=True)
        ]
        repairs.write_changes(pd.concat(changes), listing, self._sources)
        return [*paths, listing]

    def to_pandera(self, table: str | None = None, *, path: PathLike | None = None) -> str:
        """Return Python code that builds a pandera `schema` from a table's rules.

        Parameters
        ----------
        table : str, optional
            Which table, where a database was checked.
        path : path, optional
            Also write the code there.

        Examples
        --------
        >>> report.to_pandera(path="orders_schema.py")  # doctest: +SKIP
        """
        return self._write(to_pandera(self._table(table)), path)

    def to_html(self, path: PathLike | None = None) -> str:
        """Return the report as one page, which shows no cell of a secret or personal column.

        Parameters
        ----------
        path : path, optional
            Also write the page there.

        Examples
        --------
        >>> report.to_html("orders-check.html")  # doctest: +SKIP
        """
        return self._write(self._render("page.html"), path)

    def __repr__(self) -> str:
        lines = (
            f"{e.issue.severity.value:7}  {self.place(e)}: {e.text}"
            for e in self.entries
            if e.issue.severity != NOTE
        )
        return "\n".join([f"{self.name}: {self.summary}", *lines])

    def _repr_html_(self) -> str:
        return self._render("report.html")

    def place(self, entry: Entry) -> str:
        """Name an issue's column, and its table where there are several."""
        names = [entry.table] * (len(self._tables) > 1) + [entry.issue.column_name]
        return ".".join(filter(None, names)) or "(rows)"

    def _render(self, template: str) -> str:
        from jinja2 import Environment, FileSystemLoader, StrictUndefined

        loader = FileSystemLoader(Path(__file__).with_name("templates"))
        templates = Environment(
            loader=loader,
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["counted"] = counted
        return templates.get_template(template).render(
            report=self, has_tables=len(self._tables) > 1
        )

    @property
    def _sources(self) -> list[str]:
        return [table.table.path for table in self._tables if table.table.path]

    def _write(self, text: str, path: PathLike | None) -> str:
        if path is not None:
            out = Path(path).expanduser()
            repairs.refuse_sources([out], self._sources)
            make_folder(out.parent)
            with writing(out, self._sources) as draft:
                draft.write_text(text, "utf-8")
        return text

    def _table(self, name: str | None) -> CheckedTable:
        names = self.tables
        if name is None and len(names) > 1:
            raise LidsError(f"Say which table, of {listed(names)}.")
        for table in self._tables:
            if name in (None, table.name, Path(table.table.path).name):
                return table
        raise UnknownTableError(f"There is no table {name!r}.{nearest(name, names)}")
