"""`lids features`."""

import warnings
from pathlib import Path
from typing import Any

import click

from ..errors import LidsError, LidsWarning
from .options import database_options, models_option, reading_options
from .output import complain, format_option, print_frame


def _parse_times(
    _context: click.Context, _option: Any, given: tuple[str, ...]
) -> dict[str, str | None]:
    times = {}
    for rule in given:
        where, _, column = rule.rpartition("=")
        if not where:
            raise click.BadParameter(f"{rule!r} is not TABLE=COLUMN.")
        times[where] = column or None
    return times


@click.command()
@click.argument("database")
@click.argument("table")
@click.option("--rows", metavar="FILE", help="Keys to build features for; by default, all rows.")
@click.option("--at", metavar="COLUMN", help="Cut-off times. Nothing from then on is used.")
@click.option(
    "--time",
    "times",
    multiple=True,
    metavar="TABLE[::COLUMN]=COLUMN",
    callback=_parse_times,
    help="When a table's rows, or one column, came to be known. TABLE= says it is timeless.",
)
@click.option("--exclude", multiple=True, metavar="NAME", help="A column or table to leave out.")
@click.option("--max-features", type=click.IntRange(1), help="By default 200.")
@click.option("--out", type=Path, metavar="FILE", help="Write them: .csv, .tsv or .parquet.")
@click.option("--sql", type=Path, metavar="FILE", help="Write the plan as a DuckDB query.")
@click.option("--save", metavar="NAME", help="Save the plan in the graph.")
@click.option("--overwrite", is_flag=True, help="Let --save replace another plan of that name.")
@click.option("--plan", metavar="NAME", help="Apply a saved plan.")
@click.option("--show-times", is_flag=True, help="List when each table is taken to be known.")
@database_options
@reading_options
@models_option
@format_option
def features(**options: Any) -> int:
    """Build features for a table's rows from the tables that its keys lead to."""
    from ..sind.database import UnreadFileWarning

    choices = [name for name in ("at", "times", "exclude", "max_features") if options[name]]
    if options["plan"] and choices:
        raise click.UsageError(
            "A saved plan has its own --at, --time, --exclude and --max-features."
        )
    with warnings.catch_warnings(record=True, action="always", category=LidsWarning) as caught:
        _run(**options)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        complain(f"warning: {message}")
    return 3 if any(warning.category is UnreadFileWarning for warning in caught) else 0


def _run(
    database: str, table: str, rows: str | None, out: Path | None, sql: Path | None, **options: Any
) -> None:
    from ..api import features as api
    from ..api.sind import DatabaseOptions
    from ..features import files
    from ..sind.database import Database

    files.check_destinations(out, sql)
    source: Any = {name: options[name] for name in DatabaseOptions.__annotations__}
    schema = Database.open(database, **source).schema
    if options["plan"]:
        plan = api.load_feature_plan(database, options["plan"], **source)
        if schema.table(table).name != plan.table:
            raise LidsError(f"The plan {options['plan']!r} is for the table {plan.table}.")
        frame = plan.apply(rows)
    else:
        most = options["max_features"] or api.MAX_FEATURES
        choices = options["at"], options["times"], options["exclude"], most
        plan, frame = api.fit(database, table, rows, *choices, source)
    sources = [rows, *(each.path for each in schema.tables)]
    if options["save"]:
        plan.save(options["save"], overwrite=options["overwrite"])
        complain(f"Saved the plan {options['save']}.")
    if sql:
        files.write_sql(plan.to_sql(rows=rows is not None), sql, sources)
        complain(f"Wrote {sql}.")
    if out:
        files.write_frame(frame, out, sources)
        complain(f"Wrote {out}.")
    if options["show_times"] or not out:
        print_frame(plan.times if options["show_times"] else frame, options["output_format"])
