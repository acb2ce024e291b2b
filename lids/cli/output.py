"""Print rows as a table, CSV or JSON. Whatever a cell holds, it stays text."""

import csv
import io
import json
import math
import os
import re
import sys
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any

import click

from ..errors import LidsError
from ..spreadsheet import for_spreadsheet

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDEST_CELL = 200

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)


class _StandardOutput(io.FileIO):
    """Fails once, with a message. What is still buffered then has nowhere to go."""

    has_failed = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self.has_failed else super().write(data)
        except OSError as error:
            self.has_failed = True
            raise LidsError(f"Cannot write to standard output: {error.strerror}.") from None


@contextmanager
def wrap_system_errors() -> Iterator[None]:
    """Turn a full or closed standard output, or any other fault of the machine, into a message."""
    # If it was closed from the start, its number must not go to the next file that is opened.
    if sys.stdout is None and (unwritable := os.open(os.devnull, os.O_RDONLY)) != 1:
        os.dup2(unwritable, 1)
    if sys.stdout is sys.__stdout__ and not os.isatty(1):
        buffer = io.BufferedWriter(_StandardOutput(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffer, "utf-8", "backslashreplace")
    try:
        yield
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        raise LidsError(f"{error.strerror or error}{place}.") from error
    finally:
        sys.stdout.flush()


def complain(message: str) -> None:
    click.echo(printable(message), err=True)


def with_flags(message: str) -> str:
    """Name the reading options in a message as the command line does.

    >>> with_flags("header=False reads it as one; set it with sep=")
    '--header none reads it as one; set it with --sep'
    """
    message = re.sub(r"(?<= )(member|sep|encoding)=(?=[ )]|$)", r"--\1", message)
    message = re.sub(r"(?<!\S)header=(?=\d)", "--header ", message)
    return re.sub(r"(?<!\S)header=False\b", "--header none", message)


def print_frame(frame: "pd.DataFrame", output_format: str) -> None:
    cells = frame.astype(object).where(frame.notna(), None)
    print_rows(list(frame.columns), cells.itertuples(index=False, name=None), output_format)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], output_format: str) -> None:
    plain = ([_plain(cell) for cell in row] for row in rows)
    if output_format == "json":
        records = (
            json.dumps(dict(zip(columns, r, strict=True)), ensure_ascii=False) for r in plain
        )
        click.echo("[" + ",\n ".join(records) + "]")
    elif output_format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(for_spreadsheet, columns))
        writer.writerows(map(for_spreadsheet, row) for row in plain)
    else:
        from tabulate import tabulate

        listed = list(plain)
        are_numbers = [
            all(isinstance(row[at], int | float | None) for row in listed)
            for at in range(len(columns))
        ]
        click.echo(
            tabulate(
                [[_for_terminal(cell) for cell in row] for row in listed],
                [printable(name) for name in columns],
                disable_numparse=True,
                colalign=["right" if each else "left" for each in are_numbers] if listed else None,
            )
        )


def _plain(cell: Any) -> Any:
    """Return what JSON can hold."""
    if isinstance(cell, list | tuple):
        return [_plain(each) for each in cell]
    if isinstance(cell, datetime):
        return date.isoformat(cell) if cell.timetz() == time.min else cell.isoformat()
    if isinstance(cell, bytes):
        return b64encode(cell).decode()
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return cell.item() if hasattr(cell, "item") else cell


def _for_terminal(cell: Any) -> str:
    if isinstance(cell, list):
        return ", ".join(map(_for_terminal, cell))
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e5 <= abs(cell) < 1e16 else f"{cell:.6g}"
    text = "" if cell is None else printable(str(cell))
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 1]}…"


def printable(text: str) -> str:
    """Spell out control characters, with which a name could drive the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
