"""`lids search`."""

import click

from .output import complain, format_option, print_rows


@click.command()
@click.argument("name")
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="Tables to list."
)
@format_option
def search(name: str, words: tuple[str, ...], limit: int, output_format: str) -> None:
    """Find tables by their names, columns, titles, tags and the words in their cells."""
    from ..api.discovery import Discovery

    found = Discovery(name).search_rows(" ".join(words), limit)
    if not found:
        complain("No table matches.")
    print_rows(found.columns, found, output_format)
