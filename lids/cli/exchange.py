"""`lids export` and `lids import`."""

import click

from .output import complain


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="NAME FILE")
@click.option("--dataset", help="Write only this dataset.")
@click.option(
    "--embeddings/--no-embeddings", default=None, help="By default, all formats but .owl have them."
)
@click.option("--backup", is_flag=True, help="Write all, with the sketches of cells: keep it safe.")
@click.option("--ontology", is_flag=True, help="Write the ontology alone; no NAME is needed.")
def export(
    arguments: tuple[str, ...],
    dataset: str | None,
    embeddings: bool | None,
    backup: bool,
    ontology: bool,
) -> None:
    """Write graph NAME to FILE: .owl for Protégé, .ttl, .nq, .trig or .jsonld."""
    if not 2 - ontology <= len(arguments) <= 2:
        raise click.UsageError("Give the graph's NAME and the FILE to write.")
    if ontology and (dataset or backup or embeddings):
        raise click.UsageError("--ontology takes no other option.")
    from ..api.exchange import export_ontology
    from ..api.inventory import Inventory

    file = arguments[-1]
    if ontology:
        export_ontology(file)
    else:
        Inventory(arguments[0]).export(file, dataset=dataset, embeddings=embeddings, backup=backup)
    complain(f"Wrote {file}.")


@click.command("import")
@click.argument("file")
@click.option("--name", help="The new graph's name. By default it is that of FILE.")
def import_graph(file: str, name: str | None) -> None:
    """Load a file that `lids export` wrote, as a new graph."""
    from ..api import exchange

    click.echo(f"Imported graph {exchange.import_graph(file, name).name!r}.")
