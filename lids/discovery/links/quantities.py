"""Tell a join from the chance overlap of two quantities, such as an age and a duration."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .records import SMALL_INTEGER, TYPES

Fields = Callable[[str], Any]  # gives one field of some columns' records

_KEY_UNIQUENESS = 0.9
_TELLING_VALUES = 20  # fewer numbers all differ by chance


def names_agree(ours: Fields, theirs: Fields) -> NDArray[np.bool_]:
    """`customer_id` agrees with another of that name, and with the `id` of `customers`."""
    one, other = ours("subject"), theirs("subject")
    is_ours = (one > 0) & ((one == other) | (one == theirs("salt")))
    return is_ours | (other > 0) & (other == ours("salt"))


def may_join(ours: Fields, theirs: Fields) -> NDArray[np.bool_]:
    """Integers count as a quantity unless they look like a key, so a `customer` or a `year` is one.

    Such a column joins a key or a code if the names agree, or if it looks up a key far from zero.
    Two of them need both.
    """
    sides = (ours, theirs)
    quantities = np.add(ours("is_quantity"), theirs("is_quantity"), dtype=int)
    agree = names_agree(ours, theirs)
    is_lookup = np.logical_or(*map(_is_key, sides)) & np.logical_and(*map(_is_far, sides))
    return np.select(
        [quantities == 0, quantities == 1], [True, agree | is_lookup], agree & is_lookup
    )


def _is_far(column: Fields) -> NDArray[np.bool_]:
    return (column("minimum") >= SMALL_INTEGER) | (column("type") != TYPES.index("int"))


def _is_key(column: Fields) -> NDArray[np.bool_]:
    is_run = column("maximum") - column("minimum") + 1 == column("distinct")
    is_telling = (column("uniqueness") == 1) & (is_run | (column("distinct") >= _TELLING_VALUES))
    return np.where(column("is_quantity"), is_telling, column("uniqueness") >= _KEY_UNIQUENESS)
