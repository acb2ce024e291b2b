"""Write a table's rules as Python code that builds a pandera schema.

Names and categories go in through `repr`, so that they stay text.
"""

from collections import defaultdict
from math import inf

from .checks.formulas import FACTORS
from .issues import Rule
from .table import CheckedTable

_TEMPLATE = '''"""Rules that LiDS found. Use: schema.validate(lids.read_table(path))."""

import pandera.pandas as pa

schema = pa.DataFrameSchema(
    columns={{
{columns}    }},
    checks=[
{checks}    ],{unique}
)
'''
_SHAPE_SIGNS = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}


def to_pandera(table: CheckedTable) -> str:
    names = {column.name for column in table.profiles}
    of_column, checks, unique = defaultdict[str, list[Rule]](list), [], ""
    for rule in table.rules_in_force:
        if not names.issuperset(rule.columns):
            continue  # it needs another table
        if len(rule.columns) == 1:
            of_column[rule.columns[0]].append(rule)
        elif rule.name == "unique":
            unique = f"\n    unique={list(rule.columns)!r},"
        elif test := _row_test(table, rule):
            checks.append(f"        pa.Check(lambda t: {test}, name={rule.text!r}),\n")
    columns = (
        f"        {column.name!r}: {_column(column.type, of_column[column.name])},\n"
        for column in table.profiles
    )
    return _TEMPLATE.format(columns="".join(columns), checks="".join(checks), unique=unique)


def _column(type: str, rules: list[Rule]) -> str:
    by_name, checks = {rule.name: rule.terms for rule in rules}, []
    is_number = type in ("int", "float")
    if "range" in by_name and is_number:
        low, high = map(float, by_name["range"])
        checks.append(f"pa.Check.ge({low})" if high == inf else f"pa.Check.in_range({low}, {high})")
    if "categories" in by_name:
        checks.append(f"pa.Check.isin({list(by_name['categories'])!r})")
    if "shape" in by_name:
        pattern = "|".join("".join(map(_pattern, shape)) for shape in by_name["shape"])
        checks.append(f"pa.Check.str_matches({f'^({pattern})$'!r})")
    arguments = ["float", "coerce=True"] * (type == "float")
    arguments += [f"checks=[{', '.join(checks)}]"] * bool(checks)
    arguments += ["nullable=True"] * ("filled" not in by_name)
    arguments += ["unique=True"] * ("unique" in by_name and "filled" in by_name)
    return f"pa.Column({', '.join(arguments)})"


def _pattern(sign: str) -> str:
    return _SHAPE_SIGNS.get(sign) or (sign if sign.isalnum() else f"\\{sign}")


def _row_test(table: CheckedTable, rule: Rule) -> str | None:
    """An expression that is false for the rows that break a rule; a missing value breaks none."""
    first, *others = (f"t[{name!r}]" for name in rule.columns)
    types = {column.type for column in table.profiles if column.name in rule.columns}
    if rule.name == "dependency":
        return f"~({others[0]}.groupby({first}).transform('nunique') > 1)"
    if rule.name == "order" and (types == {"date"} or types <= {"int", "float"}):
        return f"~({first} > {others[0]}).fillna(False)"
    if rule.name not in ("sum", "product") or not types <= {"int", "float"}:
        return None
    pairs = [*zip(rule.terms, others, strict=False)]
    pairs += [("x", repr(float(constant))) for constant in rule.terms[len(others) :]]
    if rule.name == "sum":
        right = " ".join(f"{'-' if sign == '-' else '+'} {part}" for sign, part in pairs)
    else:
        right = " * ".join(
            part if term == "x" else "({} + {} * {})".format(*FACTORS[term], part)
            for term, part in pairs
        )
    miss = f"({first} - ({right.removeprefix('+ ')})).abs()"
    return f"~({miss} > {1.01 * rule.tolerance:.3g}).fillna(False)"
