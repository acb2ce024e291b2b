"""`lids train`."""

import logging
from importlib import import_module
from pathlib import Path

import click

from ..errors import LidsError, needs_training_extra
from .output import complain

_ENCODERS = ("words", "entities", "colr")
# Those that learn from the graph, each with its trainer's module and name.
_LEARNERS = {
    "sind": ("sind", "train_sind"),
    "names": ("names", "train_names"),
    "discovery": ("discovery", "train_discovery"),
    "preparation": ("gnn", "train_preparation"),
    "explore": ("explore", "train_explorer"),
}
_existing_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("name")
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="Where the models go.")
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice([*_ENCODERS, *_LEARNERS]),
    help="Train only this model; may be repeated. By default, all that the graph allows.",
)
@click.option("--seed", default=0, show_default=True)
@click.option("--open-data", type=_existing_folder, help="Start from nothing, with this data.")
@click.option("--teacher", metavar="MODEL", help="The sentence model that teaches word vectors.")
def train(
    name: str,
    out: Path,
    models: tuple[str, ...],
    seed: int,
    open_data: Path | None,
    teacher: str | None,
) -> None:
    """Train models on the tables of graph NAME. Use them with `--models FOLDER`."""
    from .. import queries
    from ..catalog.table import load_tables
    from ..ingest.migrations import open_graph

    view = open_graph(name).view()
    tables = [Path(table.path) for table in load_tables(view)]
    ((has_keys,),) = queries.run(view, "sind/has_stated_keys")
    logger = logging.getLogger("lids")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        if encoders := [model for model in models or _ENCODERS if model in _ENCODERS]:
            from ..training import train_encoders

            sensitive = queries.run(view, "sensitive_columns")
            withheld = {(Path(path), column) for _, column, *_, path in sensitive}
            cards = train_encoders(
                tables,
                out,
                models=encoders,
                seed=seed,
                withheld=withheld,
                open_data=open_data,
                teacher=teacher,
            )
            click.echo("\n".join(map(str, cards.values())))
        for model in (model for model in models or _LEARNERS if model in _LEARNERS):
            module, trainer = _LEARNERS[model]
            learn = getattr(import_module(f"lids.training.{module}"), trainer)
            try:
                # From tables that form no database, it would only learn to do worse.
                if model == "sind" and not (models or has_keys):
                    raise LidsError("The graph has no declared or confirmed key to learn from.")
                click.echo(learn([name] if model == "sind" else name, out, seed=seed))
            except LidsError as error:
                if models:
                    raise
                complain(f"warning: the {model} model stays as shipped. {error}")
    except ModuleNotFoundError as error:
        raise needs_training_extra(error) from None
