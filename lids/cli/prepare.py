"""`lids prepare`."""

from pathlib import Path
from typing import Any

import click

from .options import models_option, reading_options
from .output import complain, format_option, print_rows


@click.command()
@click.argument("file")
@click.option("--target", metavar="COLUMN", help="What you will predict. It is left alone.")
@click.option("--out", type=Path, metavar="FILE", help="Write the table: .csv, .tsv or .parquet.")
@click.option("--code", type=Path, metavar="FILE", help="Write the plan as scikit-learn code.")
@click.option(
    "--model",
    type=click.Choice(["linear", "neighbours", "trees"]),
    help="The kind of model that will follow.",
)
@click.option("--all", "shows_all", is_flag=True, help="Also list the second and third choices.")
@reading_options
@click.option("--graph", metavar="NAME", help="Use this graph's types, and cite its notebooks.")
@click.option("--save", is_flag=True, help="Also save the recommendations in that graph.")
@models_option
@format_option
def prepare(
    file: str,
    target: str | None,
    out: Path | None,
    code: Path | None,
    shows_all: bool,
    output_format: str,
    model: str | None,
    graph: str | None,
    save: bool,
    models: str | None,
    **reading: Any,
) -> None:
    """Say how to fill a table's missing values and transform its columns, and do it."""
    from ..api.preparation import consult, describe, warn_of_empty_columns
    from ..gnn.operations import CLEANING, OPERATIONS, SCALING
    from ..prepare import files

    if save and not graph:
        raise click.UsageError("--save needs --graph.")
    files.check_destinations(file, out, code)
    described = describe(file, target, graph, **reading).with_placeholders()
    advice, evidence = consult(described, list(OPERATIONS), model, graph, save, models)
    warn_of_empty_columns(described)
    for name, values in described.placeholders.items():
        complain(f"Counted as missing in {name!r}: {', '.join(f'{v:.15g}' for v in values)}.")
    for kind, verb in ((CLEANING, "clean"), (SCALING, "transform")):
        if all(each.kind != kind for each in advice):
            complain(f"There is nothing to {verb}.")
    shown = [
        (each, cited)
        for each, cited in zip(advice, evidence or [[]] * len(advice), strict=True)
        if shows_all or each.rank == 1
    ]
    # In the order in which they are applied.
    shown.sort(key=lambda pair: (pair[0].kind != CLEANING, pair[0].kind == SCALING))
    if output_format == "table":
        _print_plan(shown)
    else:
        fields = ["kind", "rank", "operation", "columns", "confidence", "gain", "reason"]
        rows = ([*(getattr(each, name) for name in fields), cited] for each, cited in shown)
        plain = ([list(cell) if isinstance(cell, tuple) else cell for cell in row] for row in rows)
        print_rows([*fields, "evidence"], plain, output_format)
    if out:
        files.write_prepared(described, advice, out)
        complain(f"Wrote {out}.")
    if code:
        files.write_code(described, advice, code)
        complain(f"Wrote {code}.")


def _print_plan(shown: list[tuple[Any, list[str]]]) -> None:
    from ..gnn.reasons import listed
    from .output import printable

    for each, cited in shown:
        title = f"{each.kind} {each.rank}: {each.operation} on {listed(each.columns, most=8)}"
        click.secho(f"{printable(title)} (confidence {each.confidence:.0%})", bold=True)
        click.echo(click.wrap_text(printable(each.reason), 100, "    ", "    "))
        for text in cited:
            click.echo(f"    - {printable(text)}")
