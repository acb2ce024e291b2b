"""`lids profile`."""

from typing import Any

import click

from .options import models_option, reading_options, spacy_option
from .output import format_option, print_frame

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
    from ..api import profiles

    result = profiles.profile(file, **options)
    if output_format == "table":
        result = result.drop(columns=_TOO_WIDE_FOR_A_TERMINAL)
        unused = [
            name
            for name in ("entity", "sensitivity", "flags", "estimated")
            if not result[name].any()
        ]
        result = result.drop(columns=unused)
    print_frame(result, output_format)
