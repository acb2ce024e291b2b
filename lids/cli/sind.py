"""`lids sind`."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..errors import LidsWarning
from .options import models_option, reading_options
from .output import complain, format_option, print_frame

if TYPE_CHECKING:
    import pandas as pd

_KEY = "TABLE::COLUMN[,...][=TABLE[::COLUMN,...]]"

_SELDOM = ("coincidence", "domain", "alternatives", "copies")

_Command = TypeVar("_Command", bound=Callable[..., Any])
KeyArguments = tuple[str, list[str], str | None, list[str] | None]


def _parse_keys(
    _context: click.Context, _option: Any, given: tuple[str, ...]
) -> list[KeyArguments]:
    keys: list[KeyArguments] = []
    for text in given:
        own, _, other = text.partition("=")
        (table, _, columns), (parent, _, referenced) = own.partition("::"), other.partition("::")
        if not columns:
            raise click.BadParameter(f"{text!r} is not {_KEY}.")
        targets = referenced.split(",") if referenced else None
        keys.append((table, columns.split(","), parent or None, targets))
    return keys


def _key_option(name: str, text: str) -> Callable[[_Command], _Command]:
    return click.option(name, multiple=True, metavar="KEY", callback=_parse_keys, help=text)


@click.command(epilog=f"A KEY is {_KEY}, such as orders::customer=customers::id.")
@click.argument("database")
@click.option("--keys", is_flag=True, help="List the primary and foreign keys.")
@click.option(
    "--export",
    type=click.Choice(["sql", "postgresql", "sqlite", "mermaid"]),
    help="Print the keys in this form.",
)
@click.option("--enrich", metavar="TABLE", help="Print a table with those that it refers to.")
@click.option("--hops", type=click.IntRange(1), help="How many keys in a row --enrich follows.")
@click.option("--unmatched", metavar="TABLE", help="List a table's rows that match nothing.")
@click.option("--coincidences", is_flag=True, help="Also list inclusions that hold by chance.")
@click.option(
    "--verify/--no-verify", default=True, help="Check the values, or read only the graph."
)
@_key_option("--confirm", "State that this is a key.")
@_key_option("--reject", "State that this is no key.")
@_key_option("--forget", "Take back a --confirm or a --reject.")
@click.option("--dataset", metavar="NAME", help="One database out of a larger graph.")
@click.option("--jobs", type=click.IntRange(0), help="Worker processes for the ingest.")
@reading_options
@models_option
@format_option
def sind(database: str, output_format: str, **options: Any) -> int:
    """Find how the tables of a graph, a folder or a SQLite file join, despite typos."""
    from ..api import sind as api
    from ..api.decisions import confirm_key, forget_key, reject_key
    from ..sind.database import UnreadFileWarning

    chosen = [name for name in ("keys", "export", "enrich", "unmatched") if options[name]]
    if len(chosen) > 1:
        raise click.UsageError(f"--{chosen[0]} and --{chosen[1]} cannot be combined.")
    if options["hops"] and not options["enrich"]:
        raise click.UsageError("--hops goes with --enrich.")
    source = {name: options[name] for name in api.DatabaseOptions.__annotations__}
    checked = source | {"verify": options["verify"]}
    decisions = {"forget": forget_key, "reject": reject_key, "confirm": confirm_key}
    with warnings.catch_warnings(record=True, action="always", category=LidsWarning) as caught:
        for name, decide in decisions.items():
            for key in options[name]:
                decide(database, *key, **source)
        if options["export"]:
            click.echo(api.export_keys(database, options["export"], **checked), nl=False)
        elif table := options["enrich"]:
            from ..api.joins import enrich

            joined = enrich(database, table, hops=options["hops"] or 1, **source)
            print_frame(joined, output_format)
        elif table := options["unmatched"]:
            from ..api.joins import get_unmatched_rows

            print_frame(get_unmatched_rows(database, table, **source), output_format)
        elif options["keys"] or any(options[name] for name in decisions):
            primary = api.get_primary_keys(database, **checked)
            _print_keys(primary, api.get_foreign_keys(database, **checked), output_format)
        else:
            found = api.get_sIND(database, coincidences=options["coincidences"], **checked)
            print_frame(_for_reading(found) if output_format == "table" else found, output_format)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        complain(f"warning: {message}")
    return 3 if any(warning.category is UnreadFileWarning for warning in caught) else 0


def _print_keys(primary: "pd.DataFrame", foreign: "pd.DataFrame", output_format: str) -> None:
    """A terminal gets two tables. CSV and JSON hold one, so they get the foreign keys."""
    if output_format == "table":
        click.echo("Primary keys\n")
        print_frame(_for_reading(primary), output_format)
        click.echo("\nForeign keys\n")
    print_frame(_for_reading(foreign) if output_format == "table" else foreign, output_format)


def _rounded(found: "pd.DataFrame") -> "pd.DataFrame":
    """Three places, but a few broken rows must not read as none."""
    shares = found.select_dtypes(float)
    rounded = shares.round(3).clip(0.001, 0.999).mask(shares.isin([0, 1]), shares)
    return found.assign(**{name: rounded[name] for name in rounded.columns})


def _for_reading(found: "pd.DataFrame") -> "pd.DataFrame":
    """Leave out the columns that seldom say anything, where they say nothing."""
    if "examples" in found:
        examples = [", ".join(map(" → ".join, some[:2])) for some in found["examples"]]
        found = found.assign(examples=examples)
    idle = [name for name in _SELDOM if name in found and not any(found[name])]
    return _rounded(found).drop(columns=idle)
