"""Replace the cells that an exploration must not show, before anything looks at them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..catalog.table import Column
from ..privacy.kinds import NEITHER
from ..privacy.masking import mask
from ..tables.format import Format
from ..tables.roles import Role

_FEW = 5000
_MOST_STAFF, _ROWS_A_PERSON = 30, 20
# Masking a million cells one by one would take longer than exploring them.
_MAY_HOLD_A_SECRET = (
    r"(?i)@|%40| -[a-z-]|pass|pwd|secret|token|key|auth|bearer|cookie|senha|contrase|identified|eyJ"
    r"|\+\d|\d[ .-]\d{4}|(?:\d[ -]?){13}|[a-z]{2}\d\d ?[a-z\d]{4} ?\d{4}|[\w-]{20}|\$"
)


def staff_names(column: Column, cells: pd.Series, stand_ins: pd.Series) -> dict[str, str]:
    """Return the names behind the stand-ins, if a few people each handle many rows.

    Findings may be about such a column. Never about one that a user has labelled.
    """
    is_few = column.distinct <= min(_MOST_STAFF, column.filled / _ROWS_A_PERSON)
    if column.sensitive_kind != "name" or column.declared_sensitivity or not is_few:
        return {}
    firsts = stand_ins.dropna().drop_duplicates()
    return dict(zip(firsts, cells[firsts.index].astype(str), strict=True))


def conceal(column: Column, cells: pd.Series) -> tuple[Column, pd.Series]:
    """Number the values of a sensitive column, commonest first; mask what other texts quote."""
    if column.sensitivity:
        codes, values = cells.factorize()
        sizes = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
        ranks = np.append(np.argsort(-sizes, kind="stable").argsort() + 1, 0)
        stand_ins = "withheld " + pd.Series(ranks[codes], dtype="int64").astype("str")
        as_text = replace(column, format=Format(), role=Role.CATEGORY, skew=None)
        return as_text, stand_ins.mask(codes < 0)
    if cells.dtype.kind != "O" or column.declared_sensitivity == NEITHER:
        return column, cells
    texts = pd.Series(cells.dropna().unique(), dtype="str")
    suspects = texts[texts.str.contains(_MAY_HOLD_A_SECRET)] if len(texts) > _FEW else texts
    masked = {cell: new for cell in suspects if (new := mask(cell, keeps_random=True)) != cell}
    return column, cells.map(masked).fillna(cells).astype("str") if masked else cells
