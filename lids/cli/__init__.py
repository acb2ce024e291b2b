"""The `lids` command. Each command imports what it needs when it runs, to keep start-up short."""

import ctypes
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

# M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD
_MALLOC_OPTIONS = {-1: 128 << 20, -2: 64 << 20, -3: 32 << 20}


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
    gc.set_threshold(100_000)  # an ingest makes many small objects that all stay alive
    _keep_freed_memory()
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


def _keep_freed_memory() -> None:
    """glibc would hand each block of rows back to the system, and pay for its pages again."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in _MALLOC_OPTIONS.items():
            mallopt(option, size)
