import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import lids
from lids.discovery.links.postings import flatten
from lids.discovery.vectors import Bags


def test_columns_match_by_name_or_by_cells():
    source = pd.DataFrame(
        {"cust_nm": ["Ann Lee", "Bo Diaz"], "salary": [3100, 4200], 7: ["red", "green"], "%": None}
    )
    target = pd.DataFrame(
        {"colour": ["Green", "Red"], "wage": [3900, 2800], "CustomerName": ["Cy Wu", "Di Roy"]}
    )
    found = lids.match_columns(source, target, k=2)
    best = found.groupby("source_column").target_column.first()
    assert best[["cust_nm", "salary", "7"]].tolist() == ["CustomerName", "wage", "colour"]
    assert len(found) == 8
    assert found.score.between(0, 1).all()
    assert found.score.is_monotonic_decreasing


def test_tables_without_rows_match_by_name():
    source, target = pd.DataFrame(columns=["zip"]), pd.DataFrame(columns=["height", "zip_code"])
    assert lids.match_columns(source, target).target_column.tolist() == ["zip_code", "height"]


def test_bags_agree_with_plain_tf_idf():
    random = np.random.default_rng(0)
    known, asked = (list(random.integers(top, size=(20, 9), dtype=np.uint32)) for top in (40, 50))
    plain = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(known)
    expected = (plain.transform(asked) @ plain.transform(known).T).toarray()
    assert np.allclose(Bags(*flatten(known), 20).cosines(*flatten(asked), 20), expected, atol=1e-6)


def test_columns_without_headers_match_by_cells_in_other_formats():
    towns, years = ["Oslo", "Lima", "Hanoi", "Porto"], [1961, 1975, 1988, 1994]
    source = pd.DataFrame({"a0": towns, "a1": years, "a2": [71_000, 45_000, 93_000, 62_500]})
    target = pd.DataFrame(
        {
            "col1": ["70,500 km2", "44,000 km2", "95,200 km2", "60,100 km2"],
            "col2": [f"https://example.org/page/{town}" for town in towns],
            "col3": [f"{year}-03-14" for year in years],
            "col4": [3, 1, 4, 2],
        }
    )
    found = lids.match_columns(source, target, k=1).sort_values("source_column")
    assert found.target_column.tolist() == ["col2", "col3", "col1"]


def test_a_stored_graph_has_no_examples_of_cells(shop):
    assert not shop.view().query("ASK { ?column data:hasExamples ?cells }").rows[0][0]
