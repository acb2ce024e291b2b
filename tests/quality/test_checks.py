"""Each kind of error is found, with the true value where the data proves it, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lids
from lids.catalog.resolve import open_table
from lids.quality.checks.voting import Vote
from lids.quality.table import CheckedTable

ROWS = [30, 140, 250]
N = 300


def day(text, layout, days=0):
    return (pd.Timestamp(text) + pd.Timedelta(days=days)).strftime(layout)


def flagged(table):
    cells = lids.check(table).cells
    return set(zip(cells["row"], cells["column"].fillna(""), strict=True))


def test_a_sound_table_has_no_issue(orders, saved):
    report = lids.check(saved(orders()))
    assert report.issues.empty
    assert report.cells.empty
    assert {
        "city decides country",
        "total = price × quantity",
        "placed is not after shipped",
        "order_id names one row",
    } <= set(report.rules["text"])


@pytest.mark.parametrize(
    ("column", "inject", "kind", "is_proven"),
    [
        ("grams", lambda text: f"{text}?", "type", True),
        ("grams", lambda text: f"{text} g", "type", True),
        ("grams", lambda text: f"<{text}", "type", False),
        ("grams", lambda text: f"{text}*", "format", True),
        ("grams", lambda text: "unknown", "placeholder", False),
        ("grams", lambda text: "0", "placeholder", False),
        ("grams", lambda text: f"{text}000", "outlier", True),
        ("grams", lambda text: str(int(text) / 1000), "outlier", True),
        ("grams", lambda text: f"-{text}", "outlier", False),
        ("age", lambda text: "138", "outlier", False),
        ("total", lambda text: "-999", "placeholder", True),
        ("total", lambda text: f"{float(text) + 7.13:.2f}", "dependency", True),
        ("quantity", lambda text: str(int(text) % 8 + 1), "dependency", True),
        ("price", lambda text: text.replace(".", ","), "type", True),
        ("placed", lambda text: "1900-01-01", "placeholder", False),
        ("placed", lambda text: day(text, "%d %b %Y"), "format", True),
        ("placed", lambda text: day(text, "%Y%m%d"), "format", True),
        ("shipped", lambda text: day(text, "%Y-%m-%d", -40), "dependency", False),
        ("placed", lambda text: f"2093{text[4:]}", "dependency", False),
        ("shipped", lambda text: f"2093{text[4:]}", "outlier", False),
        ("status", str.upper, "spelling", True),
        ("status", lambda text: f"{text} ", "spelling", True),
        ("status", lambda text: text[:3] + text[4:], "spelling", True),
        ("status", lambda text: text[0].upper(), "spelling", True),
        ("paid", lambda text: text[0].upper(), "spelling", True),
        ("sku", lambda text: text.replace("-", " "), "format", True),
        ("sku", str.lower, "format", True),
        ("sku", lambda text: text[:-1], "format", False),
        ("country", lambda text: "DE" if text == "FR" else "FR", "dependency", True),
        ("grams", lambda text: "#DIV/0!", "type", False),
        ("grams", lambda text: f"EUR {text}", "format", True),
        ("grams", lambda text: "88888888", "placeholder", False),
        ("grams", lambda text: f"{int(text) * 1.31:.3f}7", "format", False),
        ("status", lambda text: text[:5], "spelling", True),
        ("status", lambda text: f"<b>{text}</b>", "spelling", True),
        ("status", lambda text: text.replace("e", "3", 1), "spelling", True),
        ("status", lambda text: text.replace("e", "\u0435"), "spelling", True),
        ("city", lambda text: f"{text} {text}", "spelling", True),
        ("city", lambda text: "asdf", "placeholder", False),
        ("city", lambda text: "2021", "type", False),
        ("order_id", lambda text: str(int(text) - 7), "duplicate", False),
    ],
)
def test_an_injected_error(orders, saved, column, inject, kind, is_proven):
    table = orders()
    truths = table.loc[ROWS, column].tolist()
    table.loc[ROWS, column] = list(map(inject, truths))
    cells = lids.check(saved(table)).cells
    assert cells[["row", "column", "kind"]].values.tolist() == [[r, column, kind] for r in ROWS]
    assert cells["value"].tolist() == table.loc[ROWS, column].tolist()
    if is_proven:
        assert cells["suggestion"].tolist() == [text.removesuffix(".0") for text in truths]
    else:
        assert cells["suggestion"].isna().all()


RNG = np.random.default_rng(0)
DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(RNG.integers(0, 300, N), "D")
SIZES = RNG.integers(1, 40, N)
NATURAL = {
    "a long tail": {"x": RNG.pareto(1, 3000).round(2)},
    "losses": {"x": RNG.normal(50, 22, 3000).round()},
    "similar names": {"x": ["Austria", "Gambia", "Iran"] * 99 + ["Australia", "Zambia", "Iraq"]},
    "lettered kinds": {"x": ["drugA", "Type I"] * 99 + ["drugB", "Type II", "drugC"]},
    "rare codes": {"x": ["US", "UK"] * 99 + ["UA", "UY"]},
    "a counter": {"ref": [f"C{n}" for n in range(95, 3000)]},
    "a top class": {"children": ["0", "1", "2", "3+"] * 50},
    "ranks": {"x": ["MECHANIC III", "Koei Games"] * 99 + ["MECHANIC I", "Koei"]},
    "titles": {
        "x": [f"Apollo {n}" if n < 9 else f"The {chr(65 + n)} Team" for n in range(26)] + ["300"]
    },
    "infants": {"age": [*RNG.integers(1, 80, N), 0.42, 0.67, 0.83]},
    "check digits": {"isbn": [f"{140385720 + 7 * n}{'0123456789X'[n % 11]}" for n in range(N)]},
    "two kinds of size": {"x": [*RNG.normal(20, 2, 240).round(1), *RNG.normal(700, 9, 60).round()]},
    "decomposed accents": {
        "x": [f"Ann {a}{b}" for a in "ABCDEF" for b in "aeiou"] + ["Rene\u0301 B"]
    },
    "few combinations": {name: RNG.integers(0, 4, N) for name in "abcd"},
    "late deliveries": {"a": DAYS, "b": DAYS + pd.to_timedelta(RNG.normal(10, 5, N).round(), "D")},
    "a blurred threshold": {
        "size": SIZES,
        "kind": np.where(SIZES + RNG.random(N) * 2 > 20, "a", "b"),
    },
    "a large row": {name: [*RNG.integers(50, 99, 99), 7001 + at] for at, name in enumerate("abc")},
}


@pytest.mark.parametrize("name", NATURAL)
def test_what_is_natural_raises_no_alarm(name):
    assert flagged(pd.DataFrame(NATURAL[name])) == set()


WORDS = (
    ["Red", "Blue", "Green", "Black", "White", "Silver", "Golden"],
    ["Lion", "Horse", "Crown", "Swan", "Anchor"],
)


@pytest.mark.parametrize(
    ("wrong", "meant"),
    [
        ("RED FOX TAVERN", "Red Fox Tavern"),
        ("Red Fox*", "Red Fox"),
        ("Red Fox ", "Red Fox"),
        ("Red Fox\u200b", "Red Fox"),
        ("Fox &amp; Hound", "Fox & Hound"),
        ("Red Dr4gon", "Red Dragon"),
    ],
)
def test_a_name_that_is_written_unlike_the_rest(wrong, meant):
    names = [f"{colour} {thing}" for colour in WORDS[0] for thing in WORDS[1]]
    cells = lids.check(pd.DataFrame({"pub": [*names, wrong]})).cells
    assert cells[["value", "suggestion"]].values.tolist() == [[wrong, meant]]


SECOND_WAYS = {
    "zip": (lambda n: f"{1000 + n * 37:05}", lambda text: text.lstrip("0"), True),
    "pages": (lambda n: f"{n % 12 + 1}-{13 + n % 80}", lambda text: f"Jan-{text[-2:]}", False),
    "rating": (lambda n: str(n % 89 / 10 + 1)[:3], lambda text: f"{text}/10", False),
    "height": (lambda n: str(151 + n % 47), lambda text: str(int(text) / 100), True),
    "temp": (lambda n: f"{36 + n % 23 / 10}", lambda t: f"{float(t) * 1.8 + 32:.1f}", False),
    "year": (lambda n: str(1990 + n % 31), lambda text: text[2:], True),
    "mail": (lambda n: f"u{n}@example.org", lambda text: text.replace("mp", "pm"), True),
    "card": (lambda n: str(10**11 + n * 2_718_281_829), lambda text: f"{int(text):.2E}", False),
    "state": (lambda n: ["Texas", "Florida", "Ohio"][n % 3], lambda t: t[:2].upper(), True),
}


@pytest.mark.parametrize("name", SECOND_WAYS)
def test_a_seventh_of_the_rows_are_written_in_a_second_way(saved, name):
    make, rewrite, is_proven = SECOND_WAYS[name]
    sound = pd.Series(map(make, range(210)), name=name)
    path = saved(sound.mask(sound.index % 7 == 3, sound.map(rewrite)).to_frame())
    cells = lids.check(path).cells
    assert cells["row"].tolist() == list(range(3, 210, 7))
    assert cells["suggestion"].dropna().tolist() == sound[cells["row"]].tolist() * is_proven


def test_rows_that_are_no_records():
    table = pd.DataFrame({"shop": [f"S{n}" for n in range(40)], "sold": SIZES[:40]}).astype(str)
    table.loc[20] = table.columns
    table.loc[40] = "All", str(SIZES[:40].sum() - SIZES[20])
    assert flagged(table) == {(20, ""), (40, "")}


def test_swapped_cells_are_swapped_back(orders):
    table = orders()[["city", "status"]]
    table["status"] += np.where(np.arange(400) % 2, "", " late")
    wrong = table.copy()
    wrong.iloc[ROWS] = table.iloc[ROWS, ::-1].to_numpy()
    assert lids.check(wrong).repaired().values.tolist() == table.values.tolist()


def test_an_amount_within_its_range_but_far_from_its_group():
    kind = np.arange(N) % 3
    mass = (np.array([2, 20, 200])[kind] * np.random.default_rng(0).uniform(0.9, 1.1, N)).round(1)
    mass[30] *= 10
    table = pd.DataFrame({"animal": np.array(["cat", "dog", "cow"])[kind], "mass": mass})
    assert flagged(table) == {(30, "mass")}


@pytest.mark.parametrize("name", ["turnaround", "x"])
def test_negative_values_where_the_others_run_down_to_zero(name):
    values = np.random.default_rng(0).exponential(24, 1000).round(1)
    values[ROWS] = -14.2, -30.5, -9
    assert flagged(pd.DataFrame({name: values})) == {(row, name) for row in ROWS}


def test_a_sum_with_a_part_that_is_seldom_there():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(300, 900, (N, 2)), columns=["ground", "upper"])
    table["attic"] = np.where(np.arange(N) % 40, 0, rng.integers(50, 99, N))
    report = lids.check(table.assign(living=table.sum(axis=1)))
    assert report.cells.empty
    assert "living = ground + upper + attic" in set(report.rules["text"])


def test_a_part_that_mostly_equals_the_true_one_is_no_part():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1000, 9000, (N, 2)), columns=["price", "quantity"])
    table = table.assign(received=table["quantity"], total=table["price"] * table["quantity"])
    table.loc[ROWS, "received"] -= 400
    assert set(lids.check(table).rules.query("kind == 'product'")["text"]) == {
        "total = price × quantity"
    }


def test_a_cell_that_a_formula_confirms_is_not_repaired(orders):
    table = orders()
    table.loc[7, ["price", "quantity", "total"]] = "5000.5", "2", "10001"
    assert lids.check(table).cells["suggestion"].isna().all()


def test_repeated_rows(orders):
    table = orders()
    renumbered = table.iloc[[5, 6]].assign(order_id=["1400", "1401"])
    both = pd.concat([table, renumbered, table.iloc[[9]]], ignore_index=True)
    assert flagged(both) == {(400, ""), (401, ""), (402, "")}
    near = pd.concat([table, table.iloc[[5]].assign(city="")], ignore_index=True)
    assert flagged(near.drop(columns="order_id")) == {(400, "")}


def test_typos_where_no_value_repeats():
    names = "Germany France Portugal Norway Sweden Finland Denmark Poland Hungary Romania Bulgaria"
    names += (
        " Greece Turkey Brazil Canada Mexico Argentina Colombia Ecuador Bolivia Morocco Algeria"
    )
    names += " Nigeria Ethiopia Thailand Vietnam Malaysia Indonesia Pakistan Belgum Swizterland"
    cells = lids.check(pd.DataFrame({"land": names.split()})).cells
    assert cells["suggestion"].tolist() == ["Belgium", "Switzerland"]


def test_a_long_sum_and_a_fixed_term():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(10, 90, (N, 4)), columns=list("abcd"))
    table = table.assign(total=table.sum(axis=1), sent=DAYS, due=DAYS + pd.Timedelta(days=30))
    table.loc[7, "total"] += 400
    table.loc[9, "due"] -= pd.Timedelta(days=3)
    report = lids.check(table)
    assert {"total = a + b + c + d", "due = sent + 30"} <= set(report.rules["text"])
    assert flagged(table) == {(7, "total"), (9, "due")}


def test_two_columns_that_decide_each_other_are_told_apart_by_the_rest_of_the_row():
    code = np.arange(N) % 6
    names = np.array(["ant", "bee", "cat", "dog", "eel", "fox"])
    table = pd.DataFrame({"code": code, "name": names[code], "mass": code * 9 + np.arange(N) / 40})
    table.loc[ROWS, "name"] = names[(code[ROWS] + 3) % 6]
    cells = lids.check(table).cells
    assert cells[["column", "suggestion"]].values.tolist() == [
        ["name", n] for n in names[code[ROWS]]
    ]
    assert lids.check(table[["code", "name"]]).cells["suggestion"].isna().all()


def test_units_spills_and_garbled_letters():
    towns = [("Austin", "TX"), ("Dallas", "TX"), ("Reno", "NV"), ("Cañon", "CO")] * 10
    table = pd.DataFrame(towns, columns=["town", "state"])
    table["size"] = [
        f"{8 + n % 7} {unit}" for n, unit in enumerate(["oz", "ounces", "OZ.", "oz"] * 10)
    ]
    sound = table.assign(size=[8 + n % 7 for n in range(40)])
    table.loc[[0, 2], ["town", "state"]] = [["Austin TX", None], ["Reno NV", None]]
    table.loc[3, "town"] = "CaÃ±on"
    assert lids.check(table).repaired().values.tolist() == sound.values.tolist()


def test_sources_that_disagree():
    rng = np.random.default_rng(2)
    table = pd.DataFrame(
        [
            (f"site {s}", f"item {n}", 100 + 3 * n, 900 - 7 * n)
            for s in "abcdefghij"
            for n in range(40)
        ],
        columns=["site", "item", "width", "depth"],
    )
    wrong = set()
    for name in ("width", "depth"):
        rows = np.flatnonzero((table["site"] > "site g") & (rng.random(len(table)) < 0.6))
        table.loc[rows, name] += rng.integers(1, 30, len(rows))
        wrong |= {(row, name) for row in rows}
    assert flagged(table) == wrong


def test_leaks_of_the_target(orders):
    table = orders()
    table["refund"] = np.where(table["status"] == "returned", "issued", "no refund")
    table["is_returned"] = table["status"] == "returned"
    leaks = lambda target: set(lids.check(table, target).issues.query("kind == 'leak'")["column"])  # noqa: E731
    assert leaks("is_returned") == {"status", "refund"}
    assert leaks("total") == {"price", "quantity"}
    with pytest.raises(lids.LidsError, match="nearest are: total"):
        lids.check(table, "totl")


@settings(max_examples=8)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("pqr")), min_size=1, max_size=30))
def test_votes_agree_with_pandas(rows):
    frame = pd.DataFrame(rows, columns=["key", "value"])
    vote = Vote(*CheckedTable.from_open(open_table(frame)).columns)
    commonest = frame.value_counts().groupby("key").max().sum()
    assert len(vote.dissenting) == len(frame) - commonest


CELLS = [
    "",
    "1",
    "2.5",
    "-999",
    "x",
    "2024-01-02",
    "1/2/24",
    "yes",
    "no",
    " a",
    "5 kg",
    "9%",
    "inf",
]


@pytest.mark.filterwarnings("ignore::lids.LidsWarning", "error::RuntimeWarning")
@settings(max_examples=12)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(0, 60),
)
def test_any_table_gets_a_report_and_only_suggestions_change_it(pools, rows):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame({f"c{at}": rng.choice(pool, rows) for at, pool in enumerate(pools)})
    report = lids.check(frame)
    untouched = frame.columns.difference(report.cells.dropna(subset="suggestion")["column"])
    pd.testing.assert_frame_equal(report.repaired()[untouched], lids.read_table(frame)[untouched])


def test_postcodes_of_many_countries_are_not_rewritten_in_the_style_of_one():
    codes = [f"{10007 + 977 * n}" for n in range(60)] + [f"{1010 + 431 * n}" for n in range(16)]
    codes += [f"{100234 + 7919 * n}" for n in range(5)] + [f"S-{844 + n} 67" for n in range(4)]
    codes += [f"WX{n} {n}LT" for n in range(1, 7)] + [f"V{n}F 2K{n}" for n in range(1, 5)]
    report = lids.check(pd.DataFrame({"postcode": [*codes, "01-012"]}))
    assert report.cells["suggestion"].isna().all()
