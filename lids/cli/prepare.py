"""`lids prepare`."""

from pathlib import Path
from typing import Any

import click

from .options import models_option, reading_options
from .output import complain, format_option, print_rows


@click.command()
@click.argument("file")
@click.option("--target", metavar="COLUMN", help="What you will predict; steps are tried on it.")
@click.option("--out", type=Path, metavar="FILE", help="Write the table: .csv, .tsv or .parquet.")
@click.option("--code", type=Path, metavar="FILE", help="Write the plan as scikit-learn code.")
@click.option(
    "--model",
    type=click.Choice(["linear", "neighbours", "trees"]),
    help="The kind of model that will follow.",
)
@click.option("--trials", type=click.IntRange(0), help="With a target: how many steps to try.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Use it, though it seems to leak.")
@click.option("--all", "shows_all", is_flag=True, help="Also list the second and third choices.")
@reading_options
@click.option("--graph", metavar="NAME", help="Use this graph's types, and cite its notebooks.")
@click.option("--save", is_flag=True, help="Also save the recommendations in that graph.")
@models_option
@format_option
def prepare(
    file: str,
    target: str | None,
    out: Path | None,
    code: Path | None,
    shows_all: bool,
    output_format: str,
    model: str | None,
    trials: int | None,
    keep: tuple[str, ...],
    graph: str | None,
    save: bool,
    models: str | None,
    **reading: Any,
) -> None:
    """Say how to fill a table's missing values and transform its columns, and do it."""
    from ..api.preparation import consult, describe, warn_of_empty_columns
    from ..gnn.operations import CLEANING, OPERATIONS, SCALING
    from ..prepare import files

    if save and not graph:
        raise click.UsageError("--save needs --graph.")
    if target is None and (keep or trials is not None):
        raise click.UsageError("--trials and --keep need --target.")
    files.check_destinations(_path_of(file, graph, reading.get("member")), out, code)
    described = describe(file, target, graph, **reading).with_placeholders()
    advice, evidence, table = consult(described, list(OPERATIONS), model, graph, save, models)
    citations, plan = dict(zip(map(_key, advice), evidence or (), strict=False)), None
    if target is not None:
        from ..prepare.validating import validate

        described, advice, plan = validate(
            described.with_table(table), advice, model, models, trials, keep
        )
    for column, reason in plan.leaks.items() if plan else ():
        remedy = "If it is known when you predict, name it with --keep."
        complain(f"Left out {column.name!r}, which leaks the target: it {reason}. {remedy}")
    warn_of_empty_columns(described)
    for name, values in described.placeholders.items():
        complain(f"Counted as missing in {name!r}: {', '.join(f'{v:.15g}' for v in values)}.")
    for kind, verb in ((CLEANING, "clean"), (SCALING, "transform")):
        if all(each.kind != kind for each in advice):
            complain(f"There is nothing to {verb}.")
    shown = [(a, citations.get(_key(a), [])) for a in advice if shows_all or a.rank == 1]
    # In the order in which they are applied.
    shown.sort(key=lambda pair: (pair[0].kind != CLEANING, pair[0].kind == SCALING))
    if output_format == "table":
        _print_plan(shown, {column.name: column for column in described.table.columns})
        if plan and plan.attempts:
            _print_trials(plan)
    else:
        shown += [(each, []) for each in _as_advice(plan)] if plan else []
        fields = ["kind", "rank", "operation", "columns", "confidence", "gain", "reason"]
        rows = ([*(getattr(each, name) for name in fields), cited] for each, cited in shown)
        plain = ([list(cell) if isinstance(cell, tuple) else cell for cell in row] for row in rows)
        print_rows([*fields, "evidence"], plain, output_format)
    if out:
        files.write_prepared(described, advice, out, plan)
        complain(f"Wrote {out}.")
    if code:
        files.write_code(described, advice, code, plan)
        complain(f"Wrote {code}.")


def _path_of(table: str, graph: str | None, member: str | None) -> str:
    """With a graph, a table may be given by its name."""
    from ..catalog.stored import NotIngestedError, find_table
    from ..ingest.migrations import open_graph

    try:
        return find_table(open_graph(graph).view(), table, member).path if graph else table
    except NotIngestedError:
        return table


def _key(advice: Any) -> tuple[str, str]:
    return advice.operation, "\0".join(advice.columns) * (advice.kind == "unary")


def _as_advice(plan: Any) -> list[Any]:
    from ..prepare.validating import report_steps

    return report_steps(plan)


def _print_trials(plan: Any) -> None:
    from .output import printable

    click.secho("Tried against the median and StandardScaler, in cross-validation:", bold=True)
    for each in _as_advice(plan):
        if each.kind == "step":
            text = printable(f"{each.operation}: {each.reason}")
            click.echo(click.wrap_text(text, 100, "    ", "        "))


def _say_what_is_done(advice: Any, columns: dict[str, Any]) -> str:
    """An operation fills only the quantities, whatever other columns lack values."""
    from ..gnn.operations import CLEANING
    from ..gnn.reasons import listed
    from ..prepare.applying import MISSING_LEVEL, takes_missing_level
    from ..tables.roles import Role

    own, level, nothing = f"{advice.operation} on", f"the level {MISSING_LEVEL!r} in", "no guess in"
    done: dict[str, list[str]] = {own: [], level: [], nothing: []}
    for name in advice.columns:
        if advice.kind != CLEANING or columns[name].role == Role.QUANTITY:
            done[own].append(name)
        else:
            done[level if takes_missing_level(columns[name]) else nothing].append(name)
    parts = {what: f"{what} {listed(names, most=8)}" for what, names in done.items() if names}
    if own in parts and advice.confidence is not None:
        parts[own] += f" (confidence {advice.confidence:.0%})"
    return "; ".join(parts.values())


def _print_plan(shown: list[tuple[Any, list[str]]], columns: dict[str, Any]) -> None:
    from .output import printable

    for each, cited in shown:
        title = f"{each.kind} {each.rank}: {_say_what_is_done(each, columns)}"
        click.secho(printable(title), bold=True)
        click.echo(click.wrap_text(printable(each.reason), 100, "    ", "    "))
        for text in cited:
            click.echo(f"    - {printable(text)}")
