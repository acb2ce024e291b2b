"""The preparation that is recommended for a table, in plain words."""

from collections.abc import Container

from ...catalog.table import Table
from .reading import Reader, Row

_ACTIONS = {
    "Fillna": "Fill missing values with a constant",
    "SimpleImputer": "Fill missing values with a typical value",
    "KNNImputer": "Fill missing values from similar rows",
    "IterativeImputer": "Predict missing values from the other columns",
    "Interpolate": "Fill missing values from the rows before and after",
    "StandardScaler": "Scale to a mean of 0 and a deviation of 1",
    "MinMaxScaler": "Scale to the range from 0 to 1",
    "RobustScaler": "Scale by the median and the quartiles",
    "Log": "Take the logarithm",
    "Sqrt": "Take the square root",
}
_LIKELY, _CLOSE_CALL = 0.75, 0.5  # the chance that it is the best of its kind


def read_advice(reader: Reader, table: Table, keys: Container[str], *, afresh: bool) -> list[Row]:
    """The best of each kind: as it was saved, which may have had a target in view, or afresh.

    A key that is filled or scaled joins the wrong rows, so its columns are left out.
    """
    from ...gnn.advice import advise
    from ...gnn.context import read_votes
    from ...gnn.operations import NO_UNARY

    saved: dict[tuple[str, int, str], Row] = {}
    for row in reader.ask("preparation/saved", table=table.node):
        step = saved.setdefault((row.kind, row.rank, row.operation), Row(**vars(row), columns=[]))
        step.columns += filter(None, [row.column])
    steps = list(saved.values())
    if afresh and not steps:
        steps = [Row(**vars(step)) for step in advise(reader, table, reader.keep(read_votes))]
    return [
        Row(
            action=_ACTIONS.get(step.operation, step.operation),
            operation=step.operation,
            columns=columns,
            sureness=_sureness(step.confidence),
            # A reason counts and names the columns that it was given for.
            reason=step.reason if len(columns) == len(step.columns) else "",
        )
        for step in steps
        if step.rank == 1 and step.operation != NO_UNARY
        if (columns := [name for name in step.columns if name not in keys])
    ]


def _sureness(confidence: float | None) -> str:
    if confidence is None:
        return "the best in a trial"
    if confidence < _CLOSE_CALL:
        return "others may do as well"
    return "very likely the best" if confidence >= _LIKELY else "probably the best"
