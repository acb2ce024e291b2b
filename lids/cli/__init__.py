"""The `lids` command. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import io
import os
import sys
import warnings

import click

from ..errors import LidsError, LidsWarning, mask_passwords
from . import (
    check,
    exchange,
    explore,
    features,
    graphs,
    mcp,
    prepare,
    privacy,
    profile,
    report,
    search,
    serve,
    sind,
    train,
)
from .output import complain, with_flags, wrap_system_errors
from .tuning import tune_process


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lids")
def lids() -> None:
    """Build one knowledge graph from tables and notebooks, and ask it questions.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some files could not be read;
    4 `lids check` found errors.
    """


for command in (
    graphs.ingest,
    graphs.list_graphs,
    graphs.remove,
    graphs.query,
    exchange.export,
    exchange.import_graph,
    privacy.sensitive,
    privacy.label,
    report.report,
    profile.profile,
    search.search,
    check.check,
    sind.sind,
    features.features,
    prepare.prepare,
    explore.explore,
    serve.serve,
    mcp.mcp,
    train.train,
):
    lids.add_command(command)


def main() -> None:
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.simplefilter("always", LidsWarning)
    warnings.showwarning = lambda message, *_, **__: complain(
        f"warning: {with_flags(str(message))}"
    )
    try:
        with wrap_system_errors():
            status = lids(standalone_mode=False)
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        click.echo(mask_passwords(shown.getvalue()), err=True, nl=False)
        status = error.exit_code
    except LidsError as error:
        complain(f"error: {with_flags(str(error))}")
        status = 1
    except click.Abort:
        complain("Interrupted. What was committed is kept; run the command again to finish.")
        os._exit(130)  # a load that is still under way is not worth waiting for
    gc.freeze()  # or the interpreter would look for garbage in every library before it ends
    sys.exit(status or 0)
