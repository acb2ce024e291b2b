"""`lids serve`."""

import math
from collections.abc import Callable
from typing import TypeVar

import click

from ..server.limits import Limits
from .output import complain

Command = TypeVar("Command", bound=Callable[..., None])
_LARGEST = 1_000_000


def _limit(option: str, unit: str, default: float, purpose: str) -> Callable[[Command], Command]:
    def check(_context: click.Context, _option: click.Parameter, value: float) -> float:
        if math.isnan(value):
            raise click.BadParameter("nan is not a number.")
        return value

    return click.option(
        option,
        type=click.FloatRange(0, _LARGEST, min_open=True),
        callback=check,
        metavar=unit,
        default=default,
        show_default=True,
        help=purpose,
    )


def query_limits(command: Command) -> Command:
    memory = _limit("--max-memory", "MB", Limits.memory_mb, "The memory for one query.")
    time = _limit("--timeout", "SECONDS", Limits.seconds, "The time for one query.")
    return time(memory(command))


@click.command()
@click.argument("name")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8737,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Beyond loopback, give a token."
)
@click.option("--token", envvar="LIDS_TOKEN", show_envvar=True, help="What every client must show.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name by which clients reach it."
)
@query_limits
@_limit("--max-result", "MB", Limits.result_mb, "The size of one answer.")
def serve(
    name: str,
    port: int,
    host: str,
    token: str | None,
    allow_host: tuple[str, ...],
    timeout: float,
    max_memory: float,
    max_result: float,
) -> None:
    """Serve a graph, read-only: pages to browse, and a SPARQL endpoint at /sparql."""
    from ..server import run

    def announce(address: str) -> None:
        click.echo(f"Pages:    {address}/\nEndpoint: {address}/sparql")
        complain("Press Ctrl-C to stop.")

    try:
        run.serve(
            name,
            host=host,
            port=port,
            token=token and token.strip(),
            allowed_hosts=allow_host,
            limits=Limits(timeout, max_memory, max_result),
            on_ready=announce,
        )
    except run.TokenNeededError as error:
        raise click.UsageError(str(error)) from None
