import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lids
from lids.errors import LidsError
from lids.profiler.encoders import load_encoders
from lids.sind import term_index
from lids.sind.joins import name_index
from lids.sind.joins.name_words import split_name
from lids.training.names import train_names, training

FIRMS = [
    *("Northwind Traders Limited", "Brightwater Engineering", "Kessler & Sons", "Café Zürich"),
    *(
        "University of Ashford",
        "Halvorsen Shipping (Bergen)",
        "North Tamsin Clinic",
        "Bank of Peru",
    ),
    *("Orbit Phone 14", "Louis XIV Hotel", "Paul Everdene", "Black Water Mining"),
]
RIGHT = pd.DataFrame({"name": FIRMS, "id": [2**60 + n for n in range(len(FIRMS))]})
MEANT = {
    "Northwind Traders Ltd.": FIRMS[0],
    "Brightwatr Engineering Inc": FIRMS[1],
    "KESSLER AND SONS": FIRMS[2],
    "Cafe Zurich": FIRMS[3],
    "Ashford University": FIRMS[4],
    "Halvorsen Shipping": FIRMS[5],
    "Blackwater Mining": FIRMS[11],
    **dict.fromkeys(["South Tamsin Clinic", "Bank of Chile", "Orbit Phone 15", "Louis XV Hotel"]),
    **dict.fromkeys(["Paula Everdene", "Something else", "N/A", "?!"]),
}
LEFT = pd.DataFrame({"name": list(MEANT), "amount": np.arange(len(MEANT)) + 0.5})


def matched(joined):
    return [None if pd.isna(name) else name for name in joined["right.name"]]


def test_variants_are_joined_and_other_things_are_not():
    joined = lids.fuzzy_join(LEFT, RIGHT, on="name")
    assert dict(zip(MEANT, matched(joined), strict=True)) == MEANT
    assert list(joined) == ["name", "amount", "right.name", "right.id", "_score"]
    assert joined["_score"].between(0.5, 1).equals(joined["right.id"].notna())
    assert joined.loc[1, "right.id"] == 2**60 + 1
    assert lids.fuzzy_join(LEFT, RIGHT, "name", min_score=0.9999)["_score"].dropna().tolist() == [
        1,
        1,
    ]


def test_a_frame_keeps_its_rows_index_and_values():
    left = pd.DataFrame({"firm": [FIRMS[2], None, FIRMS[2]], 7: "1.10"}, index=["b", "a", "a"])
    before = left.copy()
    joined = lids.fuzzy_join(left, RIGHT.set_index("name"), on=("firm", "name"))
    assert joined[["firm", 7]].equals(before) and left.equals(before)
    assert matched(joined) == [FIRMS[2], None, FIRMS[2]]
    again = lids.fuzzy_join(joined, RIGHT, on=("firm", "name"))
    assert again.columns.is_unique and again[list(joined)].equals(joined)


def test_files_frames_and_orders_of_rows_agree(tmp_path):
    expected = lids.fuzzy_join(LEFT, RIGHT, on="name")[["right.name", "right.id", "_score"]]
    (tmp_path / "left.csv").write_text(LEFT.to_csv(index=False, sep="|"), "utf-16")
    RIGHT.to_parquet(tmp_path / "right.parquet")
    files = tmp_path / "left.csv", tmp_path / "right.parquet"
    for joined in (
        lids.fuzzy_join(*files, on="name", sep=("|", None), types={"amount": "float"}),
        lids.fuzzy_join(pl.from_pandas(LEFT), pl.from_pandas(RIGHT), on="name"),
        lids.fuzzy_join(LEFT[::-1], RIGHT[::-1], on="name")[::-1],
    ):
        pd.testing.assert_frame_equal(joined[list(expected)], expected)
    with pytest.raises(LidsError, match="Neither table has a column 'zip'"):
        lids.fuzzy_join(*files, on="name", types={"zip": "string"})


def test_a_name_that_two_things_share_is_not_joined():
    right = pd.DataFrame({"name": ["Acme", "Acme", "Globex", "Globex", "A.B.", "AB"]})
    right["id"] = [1, 2, 3, 3, 4, 5]
    joined = lids.fuzzy_join(pd.DataFrame({"name": ["Acme", "Globex", "A.B", "ab"]}), right, "name")
    assert joined["right.id"].fillna(0).tolist() == [0, 3, 0, 5]


@pytest.mark.parametrize("names", [[], [None], ["?"], ["x" * 100_000], [17]])
def test_tables_with_nothing_to_match(names):
    odd = pd.DataFrame({"name": names})
    assert matched(lids.fuzzy_join(odd, RIGHT, on="name")) == [None] * len(names)
    assert lids.fuzzy_join(RIGHT, odd, on="name")["_score"].isna().all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"on": "nam"}, "The left table has no column 'nam'. The nearest are: name"),
        ({"on": "amount"}, "The right table has no column 'amount'"),
        ({"on": ["name"] * 3}, "on is one value for both tables, or a pair"),
        ({"on": "name", "min_score": 80}, "min_score is at least 0 and below 1"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(LidsError, match=message):
        lids.fuzzy_join(LEFT, RIGHT, **arguments)


def invented_names(size, seed):
    draw, words = random.Random(seed), load_encoders().words.vocabulary.words[1000:1400]
    return [" ".join(draw.sample(words, draw.randint(2, 4))).title() for _ in range(size)]


def test_the_search_agrees_with_comparing_all_pairs(monkeypatch):
    right = list(map(split_name, invented_names(400, 0)))
    index = name_index.NameIndex([(*words[1:], "ltd") for words in right[:100]], right)
    plain = np.sort((index.left @ index.right.T).toarray())[:, ::-1]
    assert np.allclose(index.search(index.left, 3)[1], plain[:, :3], atol=1e-5)
    monkeypatch.setattr(term_index, "POSTINGS_PER_SEARCH", 40)
    assert np.isclose(index.search(index.left, 1)[1][:, 0], plain[:, 0], atol=1e-5).mean() > 0.9


def test_a_model_trained_on_a_graph_is_used(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "JOINS_OF_A_LIST", 6)
    lists = {name: invented_names(200, seed) for seed, name in enumerate("ab")}
    folder = lake({"names.csv": pd.DataFrame(lists).to_csv(index=False)})
    lids.KnowledgeGraph("own").ingest(folder, jobs=0)
    assert "| Precision |" in (train_names("own", tmp_path / "out") / "CARD.md").read_text()
    own, shipped = (
        lids.fuzzy_join(LEFT, RIGHT, "name", models=m) for m in (tmp_path / "out", None)
    )
    assert not own["_score"].equals(shipped["_score"])
