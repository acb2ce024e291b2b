"""What a column holds, as far as comparing it with another goes."""

from enum import IntEnum

from ..schema import Column
from ..typos.integer_typos import SMALL, small_integers


class Kind(IntEnum):
    INTEGER = 0  # however it is saved, as 7.0 too
    FRACTION = 1
    DATE = 2
    TEXT = 3


_OF_TYPE = {"int": Kind.INTEGER, "boolean": Kind.INTEGER, "float": Kind.FRACTION, "date": Kind.DATE}


def kind_of(column: Column) -> Kind:
    if column.type != "float" or not column.is_comparable or column.minimum is None:
        return _OF_TYPE.get(column.type, Kind.TEXT)
    if column.maximum < SMALL and column.minimum >= 0:
        is_whole = bool((small_integers(column.sketch) < SMALL).all())
    else:
        is_whole = not any(n % 1 for n in (column.minimum, column.maximum, 2 * column.median))
    return Kind.INTEGER if is_whole else Kind.FRACTION
