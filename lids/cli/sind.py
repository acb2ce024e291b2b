"""`lids sind`."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..errors import LidsWarning
from .options import database_options, models_option, reading_options
from .output import complain, format_option, print_frame, printable

if TYPE_CHECKING:
    import pandas as pd

_KEY = "TABLE::COLUMN[,...][=TABLE[::COLUMN,...]]"

_SELDOM = ("coincidence", "domain", "alternatives", "declared", "confirmed", "stated")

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
@click.option("--out", type=Path, metavar="FILE", help="Write --enrich to .csv, .tsv or .parquet.")
@click.option("--unmatched", metavar="TABLE", help="List a table's rows that match nothing.")
@click.option("--coincidences", is_flag=True, help="Also list inclusions that hold by chance.")
@click.option(
    "--verify/--no-verify", default=True, help="Check the values, or read only the graph."
)
@_key_option("--confirm", "State that this is a key.")
@_key_option("--reject", "State that this is no key.")
@_key_option("--forget", "Take back a --confirm or a --reject.")
@database_options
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
    for name in ("hops", "out"):
        if options[name] and not options["enrich"]:
            raise click.UsageError(f"--{name} goes with --enrich.")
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
            _enrich(database, table, output_format, options, source)
        elif table := options["unmatched"]:
            from ..api.joins import get_unmatched_rows

            why_empty = f"No row of {table} has a foreign key that leads nowhere."
            _print(get_unmatched_rows(database, table, **source), output_format, why_empty)
        elif options["keys"] or any(options[name] for name in decisions):
            primary = api.get_primary_keys(database, **checked)
            foreign = api.get_foreign_keys(database, **checked)
            why_empty = "" if len(foreign) else _why_unrelated(database, source)
            _print_keys(primary, foreign, output_format, why_empty)
        else:
            found = api.get_sIND(database, coincidences=options["coincidences"], **checked)
            why_empty = "" if len(found) else _why_unrelated(database, source)
            shown = _for_reading(found) if output_format == "table" else found
            _print(shown, output_format, why_empty)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        complain(f"warning: {message}")
    return 3 if any(warning.category is UnreadFileWarning for warning in caught) else 0


def _enrich(
    database: str, table: str, output_format: str, options: dict[str, Any], source: Any
) -> None:
    from ..api.joins import enrich
    from ..features import files
    from ..sind.database import Database

    files.check_destinations(out := options["out"])
    joined = enrich(database, table, hops=options["hops"] or 1, **source)
    if out:
        tables = Database.open(database, **source).schema.tables
        files.write_frame(joined, out, [each.path for each in tables])
        complain(f"Wrote {out}.")
    else:
        _print(joined, output_format, f"{table} has no rows.")


def _print(found: "pd.DataFrame", output_format: str, why_empty: str) -> None:
    """A program gets its header or its empty list, which tell a person nothing."""
    if not len(found):
        complain(why_empty)
    if len(found) or output_format != "table":
        print_frame(found, output_format)


def _why_unrelated(database: str, source: Any) -> str:
    from ..sind.database import Database

    tables = Database.open(database, needs_rows=False, **source).schema.tables
    if len(tables) == 1:
        return (
            f"{tables[0].name} is the only table, and none of its columns refers to another. "
            "To relate several files, give their folder."
        )
    return (
        f"No column of the {len(tables):,} tables was found to refer to another. "
        "--coincidences lists chance inclusions, and --confirm states a key."
    )


def _print_keys(
    primary: "pd.DataFrame", foreign: "pd.DataFrame", output_format: str, why_empty: str
) -> None:
    """A terminal gets two tables. CSV and JSON hold one, so they get the foreign keys."""
    if output_format != "table":
        _print(foreign, output_format, why_empty)
        return
    click.echo("Primary keys\n")
    _print(_for_reading(primary), output_format, "No table was found to have a primary key.")
    click.echo("\nForeign keys\n")
    _print(_foreign_keys_for_reading(foreign), output_format, why_empty)
    for _, pairs in foreign.groupby("key"):
        if copies := pairs["copies"].iloc[0]:
            text = f"{_name(pairs, 'dependent')} comes with copies from its parent: "
            click.echo(click.wrap_text(printable(text + ", ".join(copies)), 100, "", "    "))


def _name(pairs: "pd.DataFrame", side: str) -> str:
    """Name one end of a key as --confirm takes it."""
    return f"{pairs[f'{side}_table'].iloc[0]}::{','.join(pairs[f'{side}_column'])}"


def _foreign_keys_for_reading(foreign: "pd.DataFrame") -> "pd.DataFrame":
    """A row for each key, and below it one for each other parent that is about as likely."""
    import pandas as pd

    rows: list[tuple[str, str, float | None, str]] = []
    for _, pairs in _rounded(foreign).groupby("key"):
        key = pairs.iloc[0]
        stated = ", ".join(name for name in ("declared", "confirmed") if key[name])
        rows.append((_name(pairs, "dependent"), _name(pairs, "referenced"), key["score"], stated))
        rows += [("", f"or {other}", None, "") for other in key["alternatives"]]
    return _for_reading(pd.DataFrame(rows, columns=["dependent", "referenced", "score", "stated"]))


def _rounded(found: "pd.DataFrame") -> "pd.DataFrame":
    """Three places, but a few broken rows must not read as none."""
    shares = found.select_dtypes(float)
    rounded = shares.round(3).clip(0.001, 0.999).mask(shares.isin([0, 1]), shares)
    return found.assign(**{name: rounded[name] for name in rounded.columns})


def _for_reading(found: "pd.DataFrame") -> "pd.DataFrame":
    """Name a column in one cell, and leave out what seldom says anything where it says nothing."""
    if "examples" in found:
        examples = [", ".join(map(" → ".join, some[:2])) for some in found["examples"]]
        found = found.assign(examples=examples)
    for side in ("referenced", "dependent") if "dependent_table" in found else ():
        names = found[f"{side}_table"] + "::" + found[f"{side}_column"]
        found = found.drop(columns=[f"{side}_table", f"{side}_column"])
        found.insert(0, side, names)
    idle = [name for name in _SELDOM if name in found and not any(found[name])]
    return _rounded(found).drop(columns=idle)
