"""Progress bars, on standard error, for work that turns out to be long."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: float, *, shown: bool = True) -> "tqdm[Any]":
    return tqdm(
        desc=label,
        total=total,
        disable=not shown,
        delay=2,
        # A log file keeps every update.
        mininterval=0.2 if sys.stderr.isatty() else 10,
        miniters=0,
        smoothing=0.02,
        leave=False,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {remaining} left{postfix}",
    )
