"""Say in plain words what an operation does, and what about this table speaks for it."""

from collections.abc import Sequence

from .. import wording
from ..catalog.table import Column
from ..tables.roles import Role
from .features import FeatureTable

_FAR_OUT = 5  # interquartile ranges from the median
_FILLS = {
    "Median": "each column's median",
    "Fillna": "each column's mean",
    "SimpleImputer": "each column's commonest value",
    "KNNImputer": "the mean of the five rows that are most alike in the other numeric columns",
    "IterativeImputer": "a regression on the other numeric columns",
    "Interpolate": "a line between the rows around each one, since each row follows from the last",
}


def explain(
    operation: str, table: FeatureTable, columns: Sequence[Column], *, is_habit: bool
) -> str:
    if operation in _FILLS:
        reason = _cleaning(operation, table, columns)
    elif operation.endswith("Scaler"):
        reason = _scaling(operation, columns)
    else:
        reason = _unary(operation, columns)
    return reason + " Your notebooks favour this for tables like this one." * is_habit


def listed(names: Sequence[str], most: int = 3) -> str:
    """
    >>> listed(["a", "b"]), listed(list("abcdef"))
    ('a and b', 'a, b, c and 3 more')
    """
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return wording.listed(names)


def _cleaning(operation: str, table: FeatureTable, columns: Sequence[Column]) -> str:
    worst = max(columns, key=lambda column: column.missing)
    reason = f"{worst.name} lacks {worst.missing:,} of {worst.total:,} values"
    if len(columns) > 1:
        reason += f", the most of {len(columns):,} columns with missing values"
    numbers = [column for column in columns if column.role == Role.QUANTITY]
    if numbers:
        reason += f". Numbers are filled from {_FILLS[operation]}"
    if len(numbers) < len(columns):
        reason += (
            ". Unless another column decides it, a missing category becomes a level of its own, "
            "and a missing date or flag stays missing"
        )
    return f"{reason}."


def _scaling(operation: str, columns: Sequence[Column]) -> str:
    outlying = [column.name for column in columns if _has_outliers(column)]
    far = f"the outliers of {listed(outlying)}"
    if operation == "MinMaxScaler":
        risk = f"though {far} squeeze the rest together" if outlying else "as flags and dummies are"
        return f"Puts each column between 0 and 1, {risk}."
    if operation == "RobustScaler":
        effect = f"so {far} do not set the scale" if outlying else "though no column has outliers"
        return f"Scales by the median and the quartiles, {effect}."
    reason = "Gives each column mean 0 and spread 1, so that its unit does not decide its weight."
    spreads = sorted((column.deviation, column.name) for column in columns if column.deviation)
    if spreads and spreads[-1][0] >= 3 * spreads[0][0]:
        (least, narrowest), (most, widest) = spreads[0], spreads[-1]
        reason += f" The spread of {widest} is {most:,.4g}, and that of {narrowest} {least:,.4g}."
    return reason


def _has_outliers(column: Column) -> bool:
    if not column.iqr or column.median is None:
        return False
    reach = max(column.maximum - column.median, column.median - column.minimum)
    return reach > _FAR_OUT * column.iqr


def _unary(operation: str, columns: Sequence[Column]) -> str:
    worst = max(columns, key=lambda column: abs(column.skew or 0))
    skew = worst.skew or 0
    found = f"{worst.name} has a skew of {skew:.1f}" + ", the most of these" * (len(columns) > 1)
    if operation == "NoUnary":
        return f"{found}. Left as it is, a column keeps its unit and its meaning."
    if abs(skew) < 1:
        return f"{found}, so there is little tail to shorten. Zeros and signs are kept."
    function = "A logarithm shortens" if operation == "Log" else "A square root gently shortens"
    return f"{found}. {function} the long tail, and keeps zeros and signs."
