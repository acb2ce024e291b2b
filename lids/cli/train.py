"""`lids train`."""

import logging
from pathlib import Path

import click

from ..errors import LidsError

_ENCODERS = ("words", "entities", "colr")
_existing_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("name")
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="Where the models go.")
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice([*_ENCODERS, "sind"]),
    help="Train only this model; may be repeated. By default, all but sind.",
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
    from ..graph import GraphFolder

    rows = queries.run(GraphFolder(name).view(), "table_paths")
    tables = [Path(path) for (path,) in rows]
    logger = logging.getLogger("lids")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        if encoders := [model for model in models or _ENCODERS if model in _ENCODERS]:
            from ..training import train_encoders

            cards = train_encoders(
                tables, out, models=encoders, seed=seed, open_data=open_data, teacher=teacher
            )
            click.echo("\n".join(map(str, cards.values())))
        if "sind" in models:
            from ..training.sind import train_sind

            click.echo(train_sind([name], out, seed=seed))
    except ModuleNotFoundError as error:
        raise LidsError(
            f"Training needs {error.name}. Install LiDS with its extra: pip install '.[train]'."
        ) from None
