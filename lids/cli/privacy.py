"""`lids sensitive` and `lids label`."""

import click

from ..privacy.kinds import LABELS
from .output import complain, format_option, print_frame


@click.command()
@click.argument("name")
@format_option
def sensitive(name: str, output_format: str) -> None:
    """List the columns of a graph that hold secrets or personal data."""
    from ..api.privacy import Privacy

    print_frame(Privacy(name).get_sensitive_columns(), output_format)


@click.command()
@click.argument("name")
@click.argument("table")
@click.argument("column")
@click.argument("label", type=click.Choice([*LABELS, "auto"]))
@click.option("--member", help="A sheet or a SQL table.")
def label(name: str, table: str, column: str, label: str, member: str | None) -> None:
    """Say whether a column is secret, personal or neither, whatever LiDS makes of it."""
    from ..api.privacy import Privacy

    Privacy(name).label_column(table, column, label, member=member)
    complain(f"Labelled {column!r} as {label}.")
