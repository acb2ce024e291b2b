from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import lids
from lids.explore.findings.contrasts import Measure, Partition, Scores
from lids.explore.findings.subgroup_search import find
from lids.explore.sentences import plain
from tests.explore.support import filter_by, group_by, start


def named(subject):
    return [(each.column.name, each.test[1]) for each in find(subject, [], 1).found]


def test_findings_give_the_numbers_of_all_rows(tour, orders):
    first, inside = tour.findings.set_index("column").loc["region"], orders["region"] == "north"
    there, elsewhere = orders["wait"][inside].mean(), orders["wait"][~inside].mean()
    assert first["text"] == (
        f"wait averages {there:.1f} where region is north ({inside.sum()} rows), "
        f"against {elsewhere:.1f} in the other rows."
    )
    assert (first["there"], first["elsewhere"]) == pytest.approx((there, elsewhere))
    assert tour.steps[first["step"] - 1]["column"] == "region"
    assert set(tour.findings["column"]) == {"region", "weight"}
    assert "rises steadily with weight" in " ".join(tour.findings["text"])


def test_a_small_subgroup_is_found_though_the_agent_sees_a_sample(subject_of):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": rng.integers(0, 500, 60_000).astype(str), "sales": rng.normal(size=60_000)}
    )
    frame["shop"] = "s" + frame["shop"]
    frame.loc[frame["shop"] == "s7", "sales"] += 1
    assert named(subject_of(frame, "sales")) == [("shop", "s7")]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda f: f["items"].isna(), ("items", None)),
        (lambda f: f["note"].str.contains("gift"), ("note", "gift")),
        (lambda f: f["store_id"] == 111, ("store_id", 111)),
        (lambda f: f["age"] == 40, ("age", 40)),
        (lambda f: f["placed"].dt.to_period("M") == "2024-03", ("placed", "2024-03")),
    ],
)
def test_each_sort_of_subgroup_is_found(subject_of, orders, change, expected):
    rng = np.random.default_rng(0)
    frame = orders.assign(age=rng.integers(20, 60, len(orders)))
    frame["wait"] = rng.normal(size=len(frame)) + 1.5 * change(frame)
    assert named(subject_of(frame, "wait")) == [expected]


def test_a_rate_is_found_and_without_a_focus_too(subject_of, orders):
    assert named(subject_of(orders, "late")) == [("service", "express")]
    texts = " ".join(plain(each.text) for each in find(subject_of(orders), [], 1).found)
    assert "region is north" in texts and "service is express" in texts


def test_a_column_that_settles_the_focus_hides_nothing(subject_of, orders):
    frame = orders.assign(copy=orders["late"].map({"yes": "y1", "no": "n0"}))
    assert named(subject_of(frame, "late")) == [("copy", "y1"), ("service", "express")]


def test_what_holds_only_in_a_steps_rows_is_found_there(subject_of, orders):
    lift = np.where(orders["service"] == "saver", 12, -6) * (orders["region"] == "east")
    noise = np.random.default_rng(0).normal(size=len(orders))
    subject = subject_of(
        orders.assign(wait=lift + 20 * (orders["service"] == "saver") + noise), "wait"
    )
    env = start(subject)
    env.step(filter_by(subject, "service"))
    env.step(group_by(subject, "region", "mean", "wait"))
    (inner,) = (each for each in find(subject, env.latest[0].path, 1000).found if each.within)
    assert inner.step == 2 and inner.means[0] == pytest.approx(32, abs=0.3)
    assert plain(inner.text).startswith("Among the rows where service is saver: wait averages")


def test_noise_gives_no_finding_however_skewed(subject_of, orders):
    rng = np.random.default_rng(0)
    noises = [rng.lognormal(0, 3, 1500), rng.random(1500) < 0.01, rng.standard_cauchy(1500)]
    noises += [(rng.random(1500) < 0.02) * rng.exponential(100, 1500)]
    assert [named(subject_of(orders.assign(wait=noise), "wait")) for noise in noises] == [[]] * 4


@pytest.mark.parametrize(("rows", "marked", "size"), [(300, 90, 100), (5000, 25, 40), (60, 50, 45)])
def test_the_bound_is_never_below_the_exact_chance(rows, marked, size):
    exact = hypergeom(rows, marked, size)
    for hits in range(max(0, marked + size - rows), min(marked, size) + 1):
        codes = np.zeros(rows, int)
        codes[:hits] = codes[size : size + marked - hits] = 1
        column = SimpleNamespace(codes=codes, numbers=None)
        inside = Partition(column, (np.arange(rows) < size) - 1, 1, "word")
        chance = Scores(Measure(column, 1)).compare(inside).chances[1]
        assert chance >= min(exact.sf(hits - 1), exact.cdf(hits))


def test_near_copies_of_a_column_do_not_repeat_its_findings():
    rng = np.random.default_rng(0)
    kind = rng.choice(["city", "town", "village"], 900)
    size = rng.normal(100, 10, 900) + 25 * (kind == "city")
    sizes = {f"size_{year}": (size + rng.normal(0, 1, 900)).round(1) for year in range(2001, 2006)}
    frame = pd.DataFrame({"kind": kind, **sizes, "price": rng.normal(size=900).round(2)})
    found = lids.explore_table(frame, steps=2).findings
    of_sizes = found[found["measure"].str.contains("size")]
    assert 1 <= len(of_sizes) == len(of_sizes.drop_duplicates(["column", "value"]))
    assert of_sizes["column"].str.startswith("size").sum() <= 1
