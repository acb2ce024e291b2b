"""`lids mcp`."""

from importlib.util import find_spec

import click

from ..errors import LidsError
from ..server.limits import Limits
from .serve import query_limits


@click.command()
@click.argument("name")
@query_limits
def mcp(name: str, timeout: float, max_memory: float) -> None:
    """Let an assistant read a graph: the Model Context Protocol, on standard input and output."""
    if not find_spec("mcp"):
        raise LidsError("This needs mcp. Install LiDS with its extra: pip install '.[mcp]'.")
    from ..server.assistant.run import serve

    serve(name, Limits(timeout, max_memory))
