"""Amounts and dates as banks, agencies and their programs write them."""

import pandas as pd
import pytest

import lids


def values(cells):
    return lids.read_table(pd.DataFrame({"v": cells}))["v"].tolist()


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("EUR -{}.5", "EUR {}.5"),
        ("-{}.5 USD", "{}.5 USD"),
        ("-R$ {},5", "R$ {},5"),
        ("(US${}.5)", "US${}.5"),
        ("-{},5 zł", "{},5 zł"),
        ("–{}.5", "{}.5"),
        ("-{}.5²", "{}.5"),
        ("-{}.5 E", "{}.5"),
    ],
)
def test_amounts(negative, positive):
    cells = [(positive if n % 3 else negative).format(n) for n in range(12)]
    assert values(cells) == [(n + 0.5) * (1 if n % 3 else -1) for n in range(12)]


def test_two_currencies_do_not_add_up():
    cells = [f"{n}.5 {'USD' if n % 2 else 'EUR'}" for n in range(12)]
    assert values(cells) == cells


@pytest.mark.parametrize(
    "layout",
    [
        "%d%b%Y",
        "%d%b%y:%H:%M:%S",
        "%d-%b-%y",
        "%d/%b/%Y:%H:%M:%S",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%B %dth, %Y",
        "%Y年%m月%d日",
        "%Y. %m. %d.",
        "%Y-%m-%d %H:%M:%S,000",
    ],
)
@pytest.mark.parametrize("case", [str, str.upper])
def test_dates(layout, case):
    days = pd.date_range("2018-01-14", periods=12, freq="31D")
    assert values([case(day.strftime(layout)) for day in days]) == days.tolist()
