"""`lids check`."""

import shutil
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import LidsWarning
from .options import database_options, models_option, reading_options
from .output import complain, format_option, print_frame, printable

if TYPE_CHECKING:
    from ..quality.report import CheckReport

_COLOURS = {"error": "red", "warning": "yellow", "note": None}
_WIDEST_PLACE, _NARROWEST_TEXT = 36, 40
_MOST_NOTES = 10  # more would push the errors off the screen
_MOST_NAMED = 8  # columns with missing values


@click.command()
@click.argument("path")
@click.option("--target", metavar="COLUMN", help="Also find the columns that leak it.")
@click.option("--against", metavar="PATH|GRAPH", help="The delivery before, to compare with.")
@click.option("--fix", type=Path, metavar="OUT", help="Write the repaired table and its changes.")
@click.option("--blank-placeholders", is_flag=True, help="With --fix, also empty cells like -999.")
@click.option("--html", type=Path, metavar="FILE", help="Write the report as a page.")
@click.option("--pandera", type=Path, metavar="OUT", help="Write the rules as a pandera schema.")
@click.option("--cells", "shown", flag_value="cells", help="List each wrong cell.")
@click.option("--rules", "shown", flag_value="rules", help="List the rules that were found.")
@click.option("--reject", multiple=True, metavar="RULE", help="Do not check this rule.")
@click.option("--restore", multiple=True, metavar="RULE", help="Take back a rejection.")
@click.option("--relearn", is_flag=True, help="Replace the graph's rules by this delivery's.")
@click.option("--strict", is_flag=True, help="Exit with status 4 on warnings too.")
@click.option("--graph", metavar="NAME", help="The table is in this graph; PATH may be its name.")
@database_options
@reading_options
@models_option
@format_option
def check(
    path: str,
    fix: Path | None,
    blank_placeholders: bool,
    html: Path | None,
    pandera: Path | None,
    shown: str | None,
    strict: bool,
    output_format: str,
    **options: Any,
) -> int:
    """Find what is wrong with a table, a database or a graph. Errors give exit status 4."""
    from ..api import check as api
    from ..ontology.iris import segment
    from ..sind.database import UnreadFileWarning

    if blank_placeholders and not fix:
        raise click.UsageError("--blank-placeholders goes with --fix.")
    with warnings.catch_warnings(record=True, action="always", category=LidsWarning) as caught:
        report = api.check(path, **options)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        complain(f"warning: {message}")
    if shown or output_format != "table":
        print_frame(getattr(report, shown or "issues"), output_format)
    else:
        _print_issues(report)
    complain(report.summary)
    if pandera:
        for table in report.tables:
            is_folder = len(report.tables) > 1
            report.to_pandera(
                table, path=pandera / f"{segment(table)}.py" if is_folder else pandera
            )
    if html:
        report.to_html(html)
    written = report.write_repaired(fix, blank_placeholders=blank_placeholders) if fix else []
    for each in filter(None, (pandera, html, *written)):
        complain(f"Wrote {each}.")
    if report.has_errors or (strict and (report.issues["severity"] != "note").any()):
        return 4
    return 3 if any(warning.category is UnreadFileWarning for warning in caught) else 0


def _print_issues(report: "CheckReport") -> None:
    """The texts are wrapped to the terminal, and plain missing values share one row."""
    rows, missing, notes = [], [], 0
    for entry in report.entries:
        issue = entry.issue
        if issue.kind == "missing":
            missing.append(f"{report.place(entry)} ({issue.size:,})")
        elif (notes := notes + (issue.severity == "note")) <= _MOST_NOTES:
            text = f"{entry.text} [{issue.rule.id}]"
            rows.append((issue.severity.value, report.place(entry), issue.kind.value, text))
    if notes > _MOST_NOTES:
        text = f"And {notes - _MOST_NOTES:,} more, which --format csv and --html FILE list."
        rows.append(("note", "", "", text))
    if missing:
        more = [f"and {len(missing) - _MOST_NAMED:,} more"] * (len(missing) > _MOST_NAMED)
        text = f"Missing values: {', '.join(missing[:_MOST_NAMED] + more)}."
        rows.append(("note", "", "missing", text))
    if not rows:
        return
    rows.insert(0, ("severity", "column", "kind", "text [rule]"))
    widths = [min(max(len(row[at]) for row in rows), _WIDEST_PLACE) for at in range(3)]
    widths.append(
        max(shutil.get_terminal_size((120, 0)).columns - sum(widths) - 6, _NARROWEST_TEXT)
    )
    rows.insert(1, tuple("-" * width for width in widths))  # type: ignore[arg-type]
    for row in rows:
        cells = [textwrap.wrap(printable(t), width) for t, width in zip(row, widths, strict=True)]
        for line in range(max(map(len, cells))):
            parts = [
                "".join(c[line : line + 1]).ljust(w) for c, w in zip(cells, widths, strict=True)
            ]
            parts[0] = click.style(parts[0], _COLOURS.get(row[0]))
            click.echo("  ".join(parts).rstrip())
