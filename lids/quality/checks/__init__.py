"""The checks. Each is a function that takes a `CheckedTable` and yields issues.

To add one, write a file with a `check` and list it here. A cell that one check flags is left out
of those that follow, so the list goes from the plainest faults to those that need sound cells.
"""

from . import (
    arithmetic,
    changes,
    conflicts,
    copies,
    dates,
    dependencies,
    disguises,
    duplicates,
    expectations,
    limits,
    missing,
    orders,
    orphans,
    outliers,
    shapes,
    spills,
    strays,
    target,
    typos,
    units,
    variants,
)

# These look at one table's cells, and run on all tables before any of the next do.
OF_CELLS = (
    disguises,
    orphans,
    spills,
    dates,
    strays,
    units,
    variants,
    typos,
    shapes,
    limits,
    outliers,
)
OF_ROWS = (
    copies,
    dependencies,
    conflicts,
    arithmetic,
    orders,
    duplicates,
    expectations,
    changes,
    target,
    missing,
)
