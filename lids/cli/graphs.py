"""The commands that build, list, query and remove graphs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from ..errors import LidsError
from ..tables.startup import allow_skipping_pandas
from ..wording import counted
from .options import models_option, reading_options, spacy_option
from .output import complain, format_option, print_rows, with_flags

_SHOWN_WARNINGS, _NAMED_ALIKE = 20, 3
_share = click.FloatRange(0, 1)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--name", help="The graph to add to. By default it is named after the first PATH.")
@click.option("--parts", metavar="FOLDER", help="Write N-Quads parts there, and keep no graph.")
@click.option("--jobs", type=click.IntRange(0), help="Worker processes; by default one a core.")
@click.option("--spark", metavar="MASTER", help="Read the files on Spark, such as 'local[*]'.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The time allowed for a file, beyond what its size earns it. Default: 120.",
)
@reading_options
@models_option
@spacy_option
@click.option("--label-threshold", type=_share, help="The least certainty of a label link.")
@click.option("--content-threshold", type=_share, help="The least certainty of a content link.")
@click.option("--overlap-threshold", type=_share, help="The least certainty of an overlap link.")
def ingest(paths: tuple[str, ...], name: str | None, parts: str | None, **options: Any) -> int:
    """Read tables and notebooks into a graph, or bring it up to date."""
    from ..api.parts import write_parts
    from ..api.stored import StoredGraph
    from ..ingest.sources import check_paths, default_name

    allow_skipping_pandas()
    if parts is None:
        checked = check_paths(paths)
        graph = StoredGraph(default_name(checked[0]) if name is None else name)
        report = graph.ingest(*checked, **options)
    elif name is None:
        report = write_parts(*paths, to=parts, **options)
    else:
        raise click.UsageError("--parts keeps no graph, so it takes no --name.")
    for path, warning in report.warnings[:_SHOWN_WARNINGS]:
        complain(f"warning: {path}: {with_flags(warning)}")
    if (more := len(report.warnings) - _SHOWN_WARNINGS) > 0:
        complain(f"warning: {more:,} more; query data:hasWarning to see them all")
    for line in islice(_by_reason("passed over", report.passed_over), _SHOWN_WARNINGS):
        complain(line)
    for line in _by_reason("failed", report.failed):
        complain(line)
    click.echo(report)
    return 3 if report.failed else 0


def _by_reason(label: str, files: list[tuple[str, str]]) -> Iterator[str]:
    """Name the first few files for each reason, and count the others."""
    paths: dict[str, list[str]] = {}
    for path, reason in files:
        paths.setdefault(with_flags(reason), []).append(path)
    for reason, alike in paths.items():
        named = alike if len(alike) <= _NAMED_ALIKE + 1 else alike[:_NAMED_ALIKE]
        yield from (f"{label}: {path}: {reason}" for path in named)
        if more := len(alike) - len(named):
            yield f"{label}: {more:,} more files for the same reason"


@click.command("list")
@format_option
def list_graphs(output_format: str) -> None:
    """List the graphs, and what each was built from."""
    from ..catalog.settings import Settings
    from ..graph import graph_names
    from ..graph.ledger import Ledger
    from ..ingest.migrations import open_graph

    rows = []
    for name in graph_names():
        try:
            view = open_graph(name).view()
        except LidsError as error:
            complain(f"warning: {error}")
            continue
        files = Ledger.from_graph(view).files.values()
        notebooks = sum(record.status == "notebook" for record in files)
        failed = sum(record.status in ("failed", "unreachable") for record in files)
        tables = sum(record.tables for record in files)
        rows.append((name, tables, notebooks, failed, Settings.from_graph(view).paths))
    print_rows(["name", "tables", "notebooks", "failed", "paths"], rows, output_format)


@click.command()
@click.argument("name")
@click.option("--outdated", is_flag=True, help="Delete only the saved work that is out of date.")
def remove(name: str, outdated: bool) -> None:
    """Delete a graph, with all that was saved or decided in it. Its sources are not touched."""
    from ..api.stored import StoredGraph

    if outdated:
        count = StoredGraph(name).remove_outdated()
        complain(f"Removed {counted(count, 'outdated item')} from graph {name!r}.")
    else:
        StoredGraph(name).remove()
        complain(f"Removed graph {name!r}.")


@click.command()
@click.argument("name")
@click.argument("sparql", metavar="(QUERY | FILE.rq)")
@format_option
def query(name: str, sparql: str, output_format: str) -> None:
    """Run a SPARQL query. The usual prefixes are declared."""
    import signal

    from ..ingest.migrations import open_graph
    from ..queries.entailment import ask

    view = open_graph(name).view()
    if "{" not in sparql and sparql.lower().endswith((".rq", ".sparql")):
        from ..tables.encoding import decode

        try:
            sparql = decode(Path(sparql).read_bytes())
        except OSError as error:
            raise LidsError(f"Cannot read {sparql}: {error.strerror}.") from None
    # Python's own handler would wait for Oxigraph to finish.
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        result = ask(view, sparql)
    finally:
        signal.signal(signal.SIGINT, previous)
    print_rows(result.columns, result, output_format)
