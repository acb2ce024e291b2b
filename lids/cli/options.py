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


def _parse_header(_context: click.Context, _option: Any, given: str | None) -> int | str | None:
    return int(given) if given and given.isdecimal() else given and given.lower()


def reading_options(command: Any) -> Any:
    """Add the options of every command that reads a table."""
    for option in (
        click.option(
            "--header",
            metavar="LINE|none",
            callback=_parse_header,
            help="The header's line, from 1.",
        ),
        click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1254."),
        click.option("--sep", metavar="CHARACTER", help="The separator; \\t is a tab."),
        click.option("--member", metavar="NAME", help="A sheet, or one of a file's tables."),
        click.option(
            "--type",
            "types",
            multiple=True,
            metavar="[TABLE::]COLUMN=TYPE",
            callback=_parse_types,
            help="Declare a column's type, or its format: day-first, month-first, year-first, "
            "19xx, 20xx, decimal-comma or decimal-point.",
        ),
    ):
        command = option(command)
    return command


def database_options(command: Any) -> Any:
    """Add the options of every command that opens a database."""
    jobs = click.option("--jobs", type=click.IntRange(0), help="Worker processes for the ingest.")
    dataset = click.option("--dataset", metavar="NAME", help="One database out of a larger graph.")
    return dataset(jobs(command))


models_option = click.option("--models", metavar="FOLDER", help="Use what `lids train` wrote.")
spacy_option = click.option(
    "--spacy-pipeline", metavar="NAME", help="Find entities with this spaCy pipeline."
)
