"""Each kind of finding is found where it was planted, said rightly, and recomputed by its code."""

import numpy as np
import pandas as pd
import pytest

import lids
from lids.explore.findings.conditions import Condition
from lids.explore.findings.evidence import Evidence
from lids.explore.findings.search import find
from lids.explore.findings.subgroup import Subgroup
from lids.explore.sentences import numbers, plain

SIZE = 1200
DAYS = pd.date_range("2021-01-04", periods=SIZE)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def said(subject_of):
    """Return kinds, columns and texts, once each finding's code has given its numbers again."""

    def search(columns, *focus):
        subject = subject_of(pd.DataFrame(columns), *focus)
        found = find(subject).found
        for each in found:
            names = {"df": subject.source.frame.copy(), "np": np, "pd": pd}
            exec(each.code, names)
            if each.finding.kind not in ("redundancy", "leak"):
                is_share = "%" in each.text.partition(" Alone")[0]
                written = numbers(names["there"], names["elsewhere"], percent=is_share)
                assert written[0] in each.text
        return [(each.finding.kind, set(each.finding.columns), plain(each.text)) for each in found]

    return search


def test_findings_give_the_numbers_of_all_rows(tour, orders):
    first, inside = tour.findings.set_index("column").loc["region"], orders["region"] == "north"
    there, elsewhere = orders["wait"][inside].mean(), orders["wait"][~inside].mean()
    assert first["text"] == (
        f"wait averages {there:.1f} where region is north ({inside.sum()} rows), "
        f"against {elsewhere:.1f} in the other rows."
    )
    assert (first["there"], first["elsewhere"]) == pytest.approx((there, elsewhere))
    assert (first["kind"], first["columns"]) == ("subgroup", ["region", "wait"])
    assert tour.steps[first["step"] - 1]["column"] == "region"
    assert set(tour.findings["column"]) == {"region", "weight"}
    assert "rises steadily with weight" in " ".join(tour.findings["text"])


def test_a_small_subgroup_is_found_in_a_sample_and_counted_in_all_rows(said, rng):
    shop = np.char.add("s", rng.integers(0, 400, 70_000).astype(str))
    ((_, _, text),) = said(
        {"shop": shop, "sales": rng.normal(size=70_000) + (shop == "s7")}, "sales"
    )
    assert f"shop is s7 ({(shop == 's7').sum()} rows)" in text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda f: f["items"].isna(), "where items is missing"),
        (lambda f: f["note"].str.contains("gift"), "where note contains gift"),
        (lambda f: f["store_id"] == 111, "where store_id is 111"),
        (lambda f: f["age"] == 40, "where age is 40 "),
        (lambda f: f["age"] < 30, "where age is under 30"),
        (lambda f: f["age"].between(35, 44), "where age is 35 to 44"),
        (lambda f: (f["age"] >= 45) & (f["region"] == "south"), "south and age is at least 45"),
    ],
)
def test_each_sort_of_subgroup_is_one_finding(said, orders, rng, change, words):
    frame = orders.assign(age=rng.integers(20, 60, len(orders)))
    frame["wait"] = rng.normal(size=len(frame)) + 2 * change(frame)
    ((kind, _, text),) = said(frame, "wait")
    assert kind == "subgroup" and words in text


def test_a_condition_that_works_against_its_subgroup_is_refused(subject_of, rng):
    a, b, c = rng.random((3, SIZE)) < 0.6
    table = {"a": a, "b": b, "c": c, "v": rng.normal(size=SIZE) + a * b * (4 - c)}
    evidence = Evidence(subject_of(pd.DataFrame(table), "v"))
    parts = [Condition(column, "==", True) for column in evidence.own if column.name != "v"]
    pair, triple = (Subgroup.of(evidence.measures[0], parts[:n], 1) for n in (2, 3))
    assert pair.chance(evidence) < 1e-6 and triple.chance(evidence) == 1


def test_effects_that_add_up_are_not_called_a_pair(said, rng):
    a, b = rng.choice(["x", "y"], (2, SIZE))
    found = said({"a": a, "b": b, "v": rng.normal(size=SIZE) + (a == "x") + (b == "x")}, "v")
    assert [len(columns) for _, columns, _ in found] == [2, 2]


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda x: -3 * x, "v falls steadily with x"),
        (lambda x: 6 * x**4, "v rises with x"),
        (lambda x: 25 * (x - 0.5) ** 2, "not just one way"),
    ],
)
def test_a_drivers_shape_is_tested(said, rng, shape, words):
    x = rng.random(SIZE).round(3)
    ((kind, _, text),) = said({"x": x, "v": shape(x) + rng.normal(0, 0.4, SIZE)}, "v")
    assert kind == "driver" and words in text


def test_drivers_are_ranked_by_what_they_add(said, rng):
    size, age = rng.normal(size=(2, SIZE))
    rooms, town = size + rng.normal(0, 0.5, SIZE), rng.integers(0, 6, SIZE)
    price = 2 * size + 0.6 * age + 0.5 * town + rng.normal(size=SIZE)
    table = {"rooms": rooms, "size": size, "age": age, "town": np.array([*"abcdef"])[town]}
    found = said(table | {"price": price}, "price")
    assert [columns - {"price"} for _, columns, _ in found] == [{"size"}, {"town"}, {"age"}]


@pytest.mark.parametrize(
    ("pattern", "kind", "words"),
    [
        (-np.arange(SIZE) / 400, "trend", "v falls steadily over day"),
        (np.maximum(np.arange(SIZE) - 800, 0) / 80, "trend", "v rises over day from about 2023"),
        (2.0 * (DAYS >= "2022-08-01"), "shift", "steps up when day reaches 2022-08-01"),
        (
            -3.0 * DAYS.isin(DAYS[350:406]),
            "shift",
            "lower while day is from 2021-12-20 to 2022-02-13",
        ),
        (2.0 * (DAYS.day_of_week == 0), "season", "on Monday, against"),
        (2.0 * DAYS.month.isin([11, 12, 1]), "season", "from November to January"),
    ],
)
def test_a_pattern_in_time(said, rng, pattern, kind, words):
    first, *others = said({"day": DAYS, "v": pattern + rng.normal(size=SIZE)}, "v")
    assert first[0] == kind and words in first[2] and not others


def test_counts_have_trends_and_seasons_too(said, rng):
    days = (365 * rng.random(3000) ** 0.5).astype(int)
    hours = rng.choice(24, 3000, p=np.where(np.arange(24) // 8 == 1, 4, 1) / 48)
    calls = pd.Timestamp("2023-01-01") + pd.to_timedelta(24 * days + hours, "h")
    texts = " ".join(text for *_, text in said({"at": calls, "line": rng.choice([*"ab"], 3000)}))
    assert "The number of rows rises steadily over at" in texts and "from 8:00 to 15:00" in texts


def test_a_season_names_the_peak_that_its_chart_shows(said, rng):
    wave = 2 * np.cos((DAYS.month - 6) * np.pi / 6) + rng.normal(0, 0.3, SIZE)
    wave += 300 * (DAYS == "2022-07-09")  # the search reins this in, and the chart does not
    ((kind, _, text),) = said({"day": DAYS, "v": wave}, "v")
    assert kind == "season" and "in July, against" in text and "in December" in text


def test_counts_that_grow_manyfold_are_a_finding_however_unevenly(said, rng):
    years = np.arange(60)
    counts = (8 + 14 * np.maximum(years - 40, 0)) * np.exp(0.3 * np.sin(years / 1.5))
    days = 365 * np.repeat(years, counts.astype(int))
    seen = pd.Timestamp("1955-01-01") + pd.to_timedelta(days + rng.integers(0, 365, len(days)), "D")
    found = said({"seen": seen, "shape": rng.choice([*"ab"], len(days))})
    assert any(text.startswith("The number of rows rises over seen") for *_, text in found)


@pytest.mark.parametrize("names", [("lat", "long"), ("pickup_latitude", "PickupLng")])
def test_coordinates_explain_and_are_measured_only_on_request(said, subject_of, rng, names):
    north, east = rng.uniform(30, 50, (2, SIZE)).round(4)
    state = np.array([*"abcd"])[np.digitize(east + rng.normal(0, 4, SIZE), [35, 40, 45])]
    table = {"rain": north + rng.normal(0, 5, SIZE), "state": state}
    table |= dict(zip(names, (north, east), strict=True))
    assert subject_of(pd.DataFrame(table)).focus[0].name not in names
    assert [text.split()[0] for *_, text in said(table)] == ["rain"]
    assert said(table, names[1])[0][1] == {"state", names[1]}


def test_what_changes_in_one_group_alone_is_said_of_it(said, rng):
    team, day = rng.choice([*"ABCD"], SIZE), rng.integers(0, 360, SIZE)
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    closed = opened + pd.to_timedelta(rng.gamma(4, 1, SIZE) + (team == "C") * day / 20, "D")
    texts = [text for *_, text in said({"team": team, "opened": opened, "closed": closed})]
    assert any(t.startswith("Where team is C, days from opened to closed rises") for t in texts)


def test_a_date_is_put_together_from_years_and_months(said, rng):
    year, month = rng.integers(2015, 2020, SIZE), rng.integers(1, 13, SIZE)
    sales = rng.normal(size=SIZE) + 2 * (month == 12)
    ((kind, columns, text),) = said({"yr sold": year, "mo sold": month, "sales": sales}, "sales")
    assert (kind, columns) == ("season", {"yr sold", "mo sold", "sales"}) and "December" in text


def test_a_dates_own_parts_are_no_news(said, rng):
    found = said({"day": DAYS, "month": DAYS.month, "year": DAYS.year, "v": rng.normal(size=SIZE)})
    assert found == []


def test_a_ratio_shows_what_its_parts_hide(said, rng):
    is_city = rng.random(SIZE) < 0.5
    area = rng.lognormal(4.5, 0.5, SIZE) / (1 + 0.5 * is_city)
    price = area * 2000 * (1 + 0.5 * is_city) * rng.lognormal(0, 0.1, SIZE)
    found = said(
        {"place": np.where(is_city, "city", "land"), "area": area, "price": price}, "price"
    )
    assert any(text.startswith("price per area averages") for *_, text in found)
    table = {"city": is_city, "area": area, "price": price, "rate": price / area}
    assert not any("price per" in text for *_, text in said(table, "price"))


def test_a_rate_is_neither_summed_nor_divided_by(said, rng):
    area, rate = rng.lognormal(4, 0.5, SIZE), rng.lognormal(3, 1.8, SIZE)
    is_city = rng.random(SIZE) < 0.5
    price = area * rate * (1 + is_city) * rng.lognormal(0, 0.2, SIZE)
    texts = [text for *_, text in said({"city": is_city, "rent per m2": rate, "price": price})]
    assert any("total of price" in text for text in texts)
    assert not any("total of rent" in text or "price per rent" in text for text in texts)


def test_a_tie_is_told_of_the_likely_outcome(said, rng):
    size, age = rng.normal(size=(2, SIZE))
    rooms = size + rng.normal(0, 0.6, SIZE)
    price = 2 * size + rooms + rng.normal(0, 2, SIZE)
    found = said({"size": size, "rooms": rooms, "age": age, "price": price})
    assert [text.split()[0] for _, columns, text in found if "price" in columns] == ["price"] * 2


def test_a_category_is_told_as_the_group_and_an_amount_as_what_differs(said, rng):
    visits, size = rng.lognormal(3, 1, SIZE), rng.normal(size=SIZE)
    card = np.where(rng.random(SIZE) < 0.1 + 0.6 * (visits > 20), "club", "none")
    found = said({"visits": visits, "card": card, "size": size, "price": rng.normal(size)})
    assert [text.split()[0] for _, columns, text in found if "card" in columns] == ["visits"]


def test_parts_of_the_calendar_do_not_explain_each_other(said, rng):
    days = DAYS[rng.integers(16, 66, SIZE)]
    assert not said({"month": days.month, "day": days.day, "size": rng.normal(size=SIZE)})


def test_means_that_outliers_pull_together_are_no_finding(said, rng):
    is_old, wait = np.arange(SIZE) % 2 == 0, rng.normal(10, 1, SIZE)
    wait[is_old] += 1
    assert said({"old": is_old, "wait": wait}, "wait")
    wait[1] += (wait[is_old].mean() - wait[~is_old].mean() - 0.05) * SIZE / 2
    assert not said({"old": is_old, "wait": wait}, "wait")


def test_a_file_that_begins_with_one_class_is_no_time_series(said, rng):
    is_first = np.arange(SIZE) < 400
    table = {"discount": rng.uniform(0, 10, SIZE) + 30 * is_first * rng.random(SIZE)}
    table |= {"cost": rng.normal(size=SIZE), "late": is_first | (rng.random(SIZE) < 0.4)}
    assert said(table, "late")[0][1] == {"discount", "late"}


def test_the_last_bits_of_a_mean_add_no_digits():
    assert numbers(100 / 3, 50 / 3, np.nextafter(100 / 3, 0)) == ["33.3", "16.7", "33.3"]


def test_bins_have_short_names(subject_of, rng):
    table = pd.DataFrame({"v": 1 + rng.standard_cauchy(SIZE) ** 2 / 300})
    names = subject_of(table).focus[0].levels
    assert names.is_unique and max(map(len, " ".join(names).split())) <= 9


def test_concentration(said, rng):
    table = {"cause": rng.choice([*"abcd"], SIZE, p=[0.1, 0.7, 0.1, 0.1])}
    found = said(table | {"claim": rng.lognormal(5, 2, SIZE).round(2)})
    assert {kind for kind, *_ in found} == {"concentration"}
    assert {text.split(" in ")[0].split(",")[0] for *_, text in found} == {
        "cause is b",
        "The top 120 rows",
    }


def test_what_is_computed_from_other_columns_is_said_once_and_drives_nothing(said, rng):
    net, tax, age = rng.uniform(10, 90, (3, SIZE)).round(2)
    band = np.array(["young", "middle", "old"])[np.digitize(age, [30, 60])]
    found = said({"net": net, "tax": tax, "total": net + tax, "age": age, "band": band})
    assert sorted(text for kind, _, text in found if kind != "concentration") == [
        "band adds nothing to age, which gives its value in every row.",
        "total can be computed from net plus tax, so their ties are no news.",
    ]


@pytest.mark.parametrize("is_of_customer", [False, True])
def test_a_label_that_the_focus_gives_is_told_as_its_driver(said, rng, is_of_customer):
    customer = rng.integers(0, 150, SIZE)
    plan = customer % 3
    table = {"plan": np.array(["basic", "plus", "pro"])[plan]}
    if is_of_customer:
        table["customer_id"] = np.char.add("c", customer.astype(str))
        amount = (10 * plan + rng.uniform(10, 20, SIZE)).round(2)
    else:
        amount = np.array([9.5, 19.9, 49.0])[plan] * rng.integers(1, 5, SIZE)
    found = said(table | {"amount": amount}, "amount")
    kinds = {kind for kind, columns, _ in found if columns == {"plan", "amount"}}
    assert kinds and kinds <= {"subgroup", "driver"}


def test_bins_of_the_focus_do_not_drive_it(said, rng):
    age = rng.uniform(10, 90, SIZE).round(2)
    found = said({"age": age, "band": np.where(age < 30, "young", "old")}, "age")
    assert {kind for kind, *_ in found} & {"redundancy", "leak", "subgroup", "driver"} == {
        "redundancy"
    }


def test_a_reversal_of_a_slope_replaces_the_slope(said, rng):
    kind = rng.integers(0, 3, SIZE)
    length = 3 * kind + rng.normal(0, 2, SIZE)
    table = {"kind": np.array([*"abc"])[kind], "length": length}
    found = said(table | {"depth": length / 2 - 5 * kind + rng.normal(0, 1.5, SIZE)}, "depth")
    of_length = [(kind, text) for kind, columns, text in found if "length" in columns]
    assert [kind for kind, _ in of_length] == ["reversal"] and "yet higher for every" in of_length[
        0
    ][1]


@pytest.mark.parametrize("leak", ["copy", "date"])
def test_a_leak_hides_nothing_and_does_not_lead(said, orders, leak):
    is_late = orders["late"] == "yes"
    told = (
        orders["placed"].where(is_late) if leak == "date" else is_late.map({True: "a", False: "b"})
    )
    found = said(orders.drop(columns="placed").assign(told=told), "late")
    assert [(kind, columns - {"late"}) for kind, columns, _ in found] == [
        ("subgroup", {"service"}),
        ("leak", {"told"}),
    ]


def test_every_kind_has_a_chart_that_the_notebook_draws(rng):
    is_hard, days = rng.random(SIZE) < 0.5, np.arange(SIZE)
    is_new = rng.random(SIZE) < np.where(is_hard, 0.85, 0.15)
    x, won = rng.normal(size=SIZE), rng.random(SIZE) < 0.3
    table = {"day": DAYS, "hard": is_hard, "new": is_new, "x": x, "twice": 2 * x, "won": won}
    table |= {"stage": np.where(won, rng.choice([*"ab"], SIZE), rng.choice([*"cd"], SIZE))}
    table |= {"cause": rng.choice([*"pqr"], SIZE, p=[0.7, 0.15, 0.15])}
    patterns = [is_new - 4 * is_hard, x, days / 400, 2 * (days > 500), 2 * (days % 7 == 0)]
    table |= {f"v{at}": each + rng.normal(size=SIZE) for at, each in enumerate(patterns)}
    tour = lids.explore_table(pd.DataFrame(table), steps=1)
    assert tour.findings["kind"].nunique() == 9
    assert all(section.chart for section in tour._sections.findings)
