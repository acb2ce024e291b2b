"""`lids explore`."""

from pathlib import Path
from typing import Any

import click

from .options import models_option, reading_options
from .output import complain


@click.command()
@click.argument("file")
@click.option("--focus", multiple=True, metavar="COLUMN", help="A column that you care about.")
@click.option("--exclude", multiple=True, metavar="COLUMN", help="Leave it out of everything.")
@click.option("--show", multiple=True, metavar="COLUMN", help="Show it, though it looks personal.")
@click.option("--steps", default=12, show_default=True, type=click.IntRange(1, 100))
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--train", is_flag=True, help="First fine-tune the agent on this table.")
@click.option("--out", type=Path, metavar="FOLDER", help="By default, NAME-exploration.")
@click.option("--overwrite", is_flag=True, help="Replace a notebook even if it has been edited.")
@click.option("--operator", "operators", multiple=True, help="Filter only so; may be repeated.")
@click.option(
    "--aggregate", "aggregates", multiple=True, help="Aggregate only so; may be repeated."
)
@click.option("--rules", metavar="FOLDER", help="Further coherency rules, as .rq files.")
@reading_options
@click.option(
    "--graph", metavar="NAME", help="Use what this graph knows; FILE may be a table's name."
)
@click.option("--save", is_flag=True, help="Also save the steps and findings in that graph.")
@models_option
def explore(file: str, out: Path | None, overwrite: bool, save: bool, **options: Any) -> None:
    """Write a first notebook about a table, with charts and findings."""
    from ..api.explore import explore_table
    from ..explore.report.saving import file_stem

    if save and not options["graph"]:
        raise click.UsageError("--save needs --graph.")
    options |= {name: options[name] or None for name in ("operators", "aggregates")}
    tour = explore_table(file, **options)
    paths = tour.save(out or Path(f"{file_stem(tour.name)}-exploration"), overwrite=overwrite)
    click.echo(repr(tour).partition("\n")[2])
    complain(f"Wrote {paths[0]}, and beside it {', '.join(path.name for path in paths[1:])}.")
    if save:
        complain(f"Saved in the graph as <{tour.record(options['graph'])}>.")
