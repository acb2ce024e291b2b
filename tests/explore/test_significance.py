"""Luck is not a finding, however the rows depend on each other; and real effects still are."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from lids.explore.design import Entity, Order
from lids.explore.findings.measures import Measure
from lids.explore.findings.search import find
from lids.explore.findings.significance import Judge, bennett


@pytest.fixture
def ties(subject_of):
    def search(columns, *focus):
        found = find(subject_of(pd.DataFrame(columns), *focus)).found
        return [set(each.finding.columns) for each in found if len(each.finding.columns) > 1]

    return search


def drifting(rng, memory, shape):
    paths = rng.normal(size=shape)
    for at in range(1, len(paths)):
        paths[at] += memory * paths[at - 1]
    return paths


def test_noise_gives_no_finding_however_skewed(ties, orders):
    rng = np.random.default_rng(0)
    noises = [rng.lognormal(0, 3, 1500), rng.random(1500) < 0.01, rng.standard_cauchy(1500)]
    noises += [(rng.random(1500) < 0.02) * rng.exponential(100, 1500)]
    assert [ties(orders.assign(wait=noise), "wait") for noise in noises] == [[]] * 4


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("memory", [0.9, 1])
def test_series_that_drift_are_not_tied_unless_they_move_together(ties, memory, is_dated):
    table = pd.DataFrame(drifting(np.random.default_rng(0), memory, (800, 6)), columns=[*"abcdef"])
    table["f"] += table["a"]
    if is_dated:
        table = table.assign(day=pd.date_range("2020-01-01", periods=800)).sample(
            frac=1, random_state=0
        )
    assert ties(table) == [{"a", "f"}]


def test_an_earlier_date_does_not_hide_the_order_in_which_rows_drift(ties):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(drifting(rng, 1, (800, 4)), columns=[*"abcd"])
    built = pd.Timestamp("1980-01-01") + pd.to_timedelta(rng.integers(0, 7000, 800), "D")
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1, 60, 800).cumsum(), "h")
    assert ties(table.assign(built=built, seen=seen)) == []


def test_entities_that_come_and_go_do_not_tie_series_that_drift(subject_of):
    rng, days = np.random.default_rng(0), np.arange(1500)
    table = pd.DataFrame(drifting(rng, 1, (1500, 2)) + days[:, None] / 10, columns=["a", "b"])
    shops = pd.qcut(days + rng.normal(0, 150, 1500), 40, labels=False)
    a, b, shop = subject_of(table.assign(shop_id=100 + shops)).columns
    judge = Judge([Entity(shop, shops)], [Order(days)])
    assert judge.chance(Measure(a), Measure(b).ranks) > 0.001


@pytest.mark.parametrize("has_id", [True, False])
def test_an_entity_counts_once_but_what_varies_within_it_counts_in_full(ties, has_id):
    rng = np.random.default_rng(0)
    who = rng.integers(0, 40, 2000)
    table = {name: rng.normal(50, 9, 40).round(2)[who] for name in ("height", "weight", "income")}
    table |= {"town": rng.choice([*"abc"], 40)[who], "dose": rng.choice(["low", "high"], 2000)}
    table["pulse"] = (
        rng.normal(70, 9, 40)[who] + rng.normal(0, 3, 2000) + 5 * (table["dose"] == "high")
    )
    assert ties(table | ({"patient_id": 100 + who} if has_id else {})) == [{"dose", "pulse"}]


def test_design_effects_agree_with_their_formulas():
    rng = np.random.default_rng(0)
    one, other = drifting(rng, 0.8, (20_000, 2)).T
    assert Order(np.arange(20_000)).effect(one, other) == pytest.approx(1.64 / 0.36, rel=0.15)
    who = np.repeat(np.arange(2000), 10)
    contrast, scores = (
        rng.normal(size=2000)[who],
        rng.normal(size=2000)[who] + rng.normal(size=20_000),
    )
    assert Entity(None, who).effect(contrast, scores) == pytest.approx(1 + 9 * 0.5, rel=0.1)


@pytest.mark.parametrize(("rows", "marked", "size"), [(300, 90, 100), (5000, 25, 40), (60, 50, 45)])
def test_the_bound_is_never_below_the_exact_chance(rows, marked, size):
    exact, inside = hypergeom(rows, marked, size), (np.arange(rows) < size) - size / rows
    for hits in range(max(0, marked + size - rows), min(marked, size) + 1):
        scores = np.zeros(rows)
        scores[:hits] = scores[size : size + marked - hits] = 1
        exponent = max(bennett(sign * inside, scores - scores.mean(), rows) for sign in (1, -1))
        assert 2 * math.exp(-exponent) >= min(exact.sf(hits - 1), exact.cdf(hits))
