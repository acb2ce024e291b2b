"""The commands that take a reader further, ready to paste."""

import shlex
from collections.abc import Iterator, Sequence

from ..catalog.table import Table, load_tables
from .checking import Checked
from .contents import Contents
from .exploring import Explored


class Commands:
    """A stored graph is named, and not its source, whose path or URL may be private."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._stems = [table.stem for table in load_tables(contents.view)]

    def on_all(self, command: str, *options: str) -> str:
        """A command on the whole database, or on the one table."""
        contents = self._contents
        if contents.lone or not contents.graph:
            return self.on_table(command, contents.tables[0], *options)
        dataset = ["--dataset", contents.dataset] if contents.dataset else []
        return shlex.join(["lids", command, contents.graph, *dataset, *options])

    def on_table(self, command: str, table: Table, *options: str) -> str:
        graph = self._contents.graph
        if graph and self._stems.count(table.stem) == 1 and not table.stem.startswith("-"):
            source = [table.stem]
        else:
            source = [self._contents.given or table.path]
            source += ["--member", table.member] if table.member else []
        return shlex.join(
            ["lids", command, *source, *["--graph", graph or ""] * bool(graph), *options]
        )


def next_steps(
    contents: Contents, checked: Checked, explored: Sequence[Explored]
) -> Iterator[tuple[str, str]]:
    """Yield what each step is for, and its command."""
    first = next((each for each in explored if each.findings and each.focus), None)
    if not contents.tables[0].path:
        yield from _for_a_frame(first)
        return
    commands = Commands(contents)
    if not checked.report.cells.empty:
        yield "List every wrong cell", commands.on_all("check", "--cells")
    if any(entry.repairable for entry in checked.report.entries):
        out = "repaired.csv" if len(contents.tables) == 1 else "repaired"
        yield "Write a copy with the proven repairs", commands.on_all("check", "--fix", out)
    if any(key.origin == "inferred" for key in contents.keys):
        purpose = "Review the inferred keys"
        yield purpose, commands.on_all("sind", "--keys")
    children = {key.own.table.iri for key in contents.keys if key.parent}
    if child := next((table for table in contents.tables if table.iri in children), None):
        options = "--enrich", child.name, "--format", "csv"
        yield f"Join to {child.name} what it refers to", commands.on_all("sind", *options)
    if first:
        column, table = first.focus[0], first.table
        purpose = f"Get a notebook with all findings about {column}"
        yield purpose, commands.on_table("explore", table, "--focus", column)
        options = "--target", column, "--out", "prepared.csv"
        yield (
            f"Prepare {table.name} for a model of it",
            commands.on_table("prepare", table, *options),
        )
    if contents.graph:
        yield "Browse, search and query it all", shlex.join(["lids", "serve", contents.graph])


def _for_a_frame(first: Explored | None) -> Iterator[tuple[str, str]]:
    yield "List every wrong cell", "lids.check(frame).cells"
    focus = f", focus={first.focus[0]!r}" if first else ""
    yield "Get a notebook with all findings", f"lids.explore_table(frame{focus})"
