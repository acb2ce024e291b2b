"""`lids profile`."""

from typing import Any

import click

from ..tables.startup import allow_skipping_pandas
from .options import models_option, reading_options, spacy_option
from .output import format_option, print_rows

_SHOWN_IF_USED = ["entity", "sensitivity", "flags", "estimated"]
_TOO_WIDE_FOR_A_TERMINAL = [
    "std",
    "skew",
    "true_ratio",
    "infinite",
    "frequent",
    "histogram",
    "sensitive_kind",
]


@click.command()
@click.argument("file")
@reading_options
@models_option
@spacy_option
@format_option
def profile(file: str, output_format: str, **options: Any) -> None:
    """Describe each column of a table, without storing anything."""
    from ..api.profiles import describe_columns

    allow_skipping_pandas()
    result = describe_columns(file, **options)
    if output_format == "table":
        unused = [name for name in _SHOWN_IF_USED if not any(result[name])]
        result = {k: v for k, v in result.items() if k not in (*_TOO_WIDE_FOR_A_TERMINAL, *unused)}
    print_rows(list(result), zip(*result.values(), strict=True), output_format)
