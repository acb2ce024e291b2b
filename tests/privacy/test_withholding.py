import numpy as np
import pandas as pd
import pytest

import lids
from lids.errors import LidsError
from tests.support import quads

RNG = np.random.default_rng(0)
USER = RNG.integers(0, 30, 600)
PEOPLE = pd.DataFrame(
    {
        "ssn": 987654000 + 31 * np.arange(30),
        "email": [f"fake{each}@example.com" for each in range(30)],
        "dob": pd.date_range("1951-04-12", periods=30, freq="400D"),
        "salary": 51_017 + 1000 * np.arange(30),
    }
)
LOGINS = PEOPLE.iloc[USER, :3].assign(
    password=[f"fake-password-{each % 4}" for each in USER],
    message=RNG.choice(["ok", "slow", "retried with token=fake-in-message"], 600),
    seconds=np.where(USER == 7, np.nan, RNG.normal(9, 1, 600) + 5 * (USER % 4 == 2)).round(2),
)
SECRETS = ["987654", "@example.com", "1951-04", "fake-password", "fake-in-message"]
FILES = {"people.csv": PEOPLE.to_csv(index=False), "logins.csv": LOGINS.to_csv(index=False)}
HAS_SALARY = "ASK { [] schema:name 'salary' ; data:hasMinValue 51017 }"


def leaked(text):
    return [secret for secret in SECRETS if secret in text]


def test_a_graph_holds_counts_and_still_joins_and_advises(graph_of):
    graph = graph_of(FILES)
    keys = lids.get_foreign_keys("lake")
    assert set(keys["referenced_table"]) == {"people"}
    assert set(keys["dependent_column"]) & {"ssn", "email"}
    assert graph.recommend_k_joinable_tables("logins")["table"].tolist() == ["people"]
    assert len(lids.recommend_cleaning_operations("logins", graph="lake", save=True))
    assert leaked("\n".join(quads(graph))) == []
    said = graph.query("SELECT DISTINCT ?p { ?column data:hasSensitivity [] ; ?p [] }")["p"]
    assert not [
        each for each in said if each.endswith(("Value", "Deviation", "Range", "Histogram"))
    ]
    assert graph.query("ASK { [] schema:name 'password' ; data:hasDistinctValueCount 4 }").iloc[
        0, 0
    ]
    assert graph.get_sensitive_columns()["column"].tolist() == [
        *("ssn", "email", "dob", "password", "ssn", "email", "dob")
    ]


def test_no_saved_result_quotes_a_secret(graph_of):
    graph = graph_of(FILES)
    assert len(lids.check("lake").rules)
    lids.plan_features("lake", "people").save("plan")
    lids.explore_table("logins", focus="seconds", steps=2, graph="lake").record("lake")
    stored = "\n".join(quads(graph))
    assert all(term in stored for term in ("hasRule", "FeaturePlan", "explores"))
    assert [quad for quad in quads(graph) if leaked(quad)] == []


def test_an_embedding_does_not_tell_near_values_apart(graph_of):
    files = {
        f"{n}.csv": f"dob,ssn,password\n195{n}-04-1{n},98765432{n},{word}\n"
        for n, word in ((1, "apple1"), (5, "melon7"))
    }
    query = "SELECT DISTINCT ?vector { [] a kglids:Column ; data:hasEmbedding ?vector }"
    assert len(graph_of(files).query(query)) == 3


def test_a_user_overrules_either_way_and_the_graph_keeps_that(graph_of, tmp_path, lids_home):
    graph = graph_of(FILES)
    automatic = quads(graph)
    assert graph.query(HAS_SALARY).iloc[0, 0]
    graph.label_column("people", "salary", "personal")
    graph.label_column("logins", "email", "none")
    assert len(list(lids_home.glob("graphs/lake/snapshots/*"))) == 1
    (tmp_path / "lake/people.csv").write_text(FILES["people.csv"] + "987655000,,,60000\n")
    graph.ingest(jobs=0)
    assert not graph.query(HAS_SALARY).iloc[0, 0]
    assert leaked("\n".join(quads(graph))) == ["@example.com"]
    declared = graph.get_sensitive_columns().query("declared")
    assert declared[["table", "column"]].values.tolist() == [["people.csv", "salary"]]
    (tmp_path / "lake/people.csv").write_text(FILES["people.csv"])
    graph.label_column("people", "salary", "auto")
    graph.label_column("logins", "email", "auto")
    assert quads(graph) == automatic


def test_a_label_takes_effect_without_the_source(graph_of, tmp_path):
    graph = graph_of(FILES)
    tour = lids.explore_table("logins", focus="seconds", steps=2, graph="lake")
    lids.explore_table("logins", focus="message", steps=3, graph="lake").record("lake")
    (tmp_path / "lake").rename(tmp_path / "away")
    assert "slow" in "".join(quads(graph))
    graph.label_column("logins", "message", "secret")
    assert "slow" not in "".join(quads(graph))
    assert graph.query("ASK { [] a kglids:Exploration }").iloc[0, 0]
    with pytest.raises(LidsError, match="withholds the cells of 'message'"):
        tour.record("lake")
    with pytest.raises(LidsError, match="no column 'mesage'"):
        graph.label_column("logins", "mesage", "secret")


@pytest.mark.parametrize("focus", ["seconds", "password"])
def test_an_exploration_shows_stand_ins(focus, tmp_path):
    tour = lids.explore_table(LOGINS.reset_index(drop=True), focus=focus, steps=3)
    *texts, data = tour.save(tmp_path)
    copy = pd.read_parquet(data)
    shown = [path.read_text("utf-8") for path in texts]
    assert leaked("".join([*shown, copy.to_csv(), tour.findings.to_csv(), repr(tour)])) == []
    assert sorted(copy["email"].value_counts()) == sorted(LOGINS["email"].value_counts())


def test_an_exploration_shows_what_it_is_told_to():
    tour = lids.explore_table(LOGINS, focus="seconds", steps=1, show="password")
    assert tour.findings["value"][0] == "fake-password-2"


@pytest.mark.parametrize("moved", ["moved/lake", "renamed"])
def test_a_label_follows_a_moved_source(moved, graph_of, tmp_path):
    graph = graph_of({"people.csv": FILES["people.csv"]})
    graph.label_column("people", "salary", "personal")
    (tmp_path / "moved").mkdir()
    graph.ingest((tmp_path / "lake").rename(tmp_path / moved), jobs=0)
    assert not graph.query(HAS_SALARY).iloc[0, 0]
