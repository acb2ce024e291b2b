"""`lids search`."""

import click

from .output import complain, format_option, print_rows


@click.command()
@click.argument("name")
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option(
    "--kind",
    type=click.Choice(["tables", "pipelines", "datasets"]),
    default="tables",
    show_default=True,
    help="What to find. Pipelines are notebooks and scripts.",
)
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="Results to list."
)
@click.option(
    "--sentence-model", metavar="MODEL", help="Also rank by this model, by its name or folder."
)
@format_option
def search(
    name: str,
    words: tuple[str, ...],
    kind: str,
    limit: int,
    sentence_model: str | None,
    output_format: str,
) -> None:
    """Find tables, notebooks or datasets by a question or a few words.

    NAME is a graph. A folder or a file of tables will do too, and is ingested first.
    """
    from ..api.discovery import open_for_search

    graph, text = open_for_search(name), " ".join(words)
    found = graph.search_rows(kind, text, limit, sentence_model)
    if not found:
        complain(f"No {kind.removesuffix('s')} matches.")
        if kind == "tables" and graph.search_rows("pipelines", text, 1):
            complain("Some notebooks do: add `--kind pipelines`.")
    print_rows(found.columns, found, output_format)
