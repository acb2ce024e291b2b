"""`lids report`."""

import warnings
from pathlib import Path
from typing import Any

import click

from ..errors import LidsWarning
from .options import database_options, models_option, reading_options
from .output import complain, printable


@click.command()
@click.argument("database")
@click.option("--out", type=Path, metavar="FILE", help="By default, NAME-report.html.")
@click.option(
    "--focus", multiple=True, metavar="[TABLE::]COLUMN", help="What the findings should be about."
)
@click.option("--everything", is_flag=True, help="Leave no table out, however long it takes.")
@click.option("--graph", metavar="NAME", help="DATABASE is one table of this graph.")
@database_options
@reading_options
@models_option
def report(database: str, out: Path | None, focus: tuple[str, ...], **options: Any) -> int:
    """Write one page: the tables, their keys, what is wrong, and what stands out.

    DATABASE is a graph's name, a folder, a SQLite or DuckDB file, a URL, or one table.
    """
    from ..api import report as api

    with warnings.catch_warnings(record=True, action="always", category=LidsWarning) as caught:
        page = api.report(database, list(focus), **options)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        complain(f"warning: {message}")
    click.echo(printable(repr(page)))
    complain(f"Wrote {page.save(out)}.")
    return 3 if page.unread else 0
