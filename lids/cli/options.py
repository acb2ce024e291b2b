"""Options that several commands share."""

from typing import Any

import click


def _parse_types(_context: click.Context, _option: Any, given: tuple[str, ...]) -> dict[str, Any]:
    types: dict[str, Any] = {}
    for rule in given:
        where, _, chosen = rule.rpartition("=")
        if not where:
            raise click.BadParameter(f"{rule!r} is not COLUMN=TYPE or TABLE::COLUMN=TYPE.")
        table, _, column = where.rpartition("::")
        types.setdefault(table, {})[column] = chosen
    return types


type_option = click.option(
    "--type",
    "types",
    multiple=True,
    metavar="[TABLE::]COLUMN=TYPE",
    callback=_parse_types,
    help="Declare a column's type, or its spelling: day-first, month-first, decimal-comma or "
    "decimal-point.",
)
models_option = click.option("--models", metavar="FOLDER", help="Use what `lids train` wrote.")
spacy_option = click.option(
    "--spacy-pipeline", metavar="NAME", help="Find entities with this spaCy pipeline."
)
