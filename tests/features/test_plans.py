"""Plans: applied, saved and exported, from Python and from the command."""

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli import lids as command
from tests.features.shop import rows_at, write_database

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")


def run_sql(sql, tables):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        for name, table in tables.items():
            connection.register(name, table)
        return connection.sql(sql).df()


def assert_same(found, expected):
    def plain(frame):
        return (
            frame.astype(object).where(frame.notna(), None).reset_index(drop=True).infer_objects()
        )

    pd.testing.assert_frame_equal(plain(found), plain(expected), check_dtype=False, rtol=1e-12)


def test_the_sql_gives_the_same_numbers(shop):
    found = run_sql(shop.plan.to_sql(), shop.tables | {"feature_rows": shop.rows})
    assert_same(found, shop.features)


@pytest.mark.parametrize(("table", "at"), [("customers", None), ("orders", "placed")])
def test_the_sql_of_a_whole_table_does_too(shop, table, at):
    plan = lids.plan_features(shop.path, table, at=at, max_features=40)
    assert_same(run_sql(plan.to_sql(), shop.tables), plan.apply())


def test_odd_names_and_keys_stay_text(lake):
    odd = 'x"; DROP TABLE t; -- _requests_0'
    parents = pd.DataFrame({"code": [f"K{n:03}" for n in range(40)], "N": range(0, 120, 3)})
    children = pd.DataFrame(
        {
            "code": [f"{'Kk'[n % 2]}{n * n % 37:03}" for n in range(300)],
            odd: [["it's", "=1+1", "'); --"][n % 7 % 3] for n in range(300)],
            "paid": ["yes" if n % 5 else "no" for n in range(300)],
        }
    )
    tables = {"select": parents, "a b": children}
    folder = lake({f"{name}.csv": table.to_csv(index=False) for name, table in tables.items()})
    lids.confirm_key(folder, "a b", "code", "select", "code", jobs=0)
    plan = lids.plan_features(folder, "select")
    found = plan.apply()
    assert found["count(a b)"].sum() == 300
    assert {f'share(a b.{odd} = "\'); --")', "mean(a b.paid)"} <= set(plan.names)
    typed = {name: lids.read_table(folder / f"{name}.csv") for name in tables}
    assert_same(run_sql(plan.to_sql(), typed), found)


def test_a_saved_plan_outlives_new_rows_and_holds_no_private_cell(tmp_path):
    schema = """CREATE TABLE users (id INTEGER PRIMARY KEY);
    CREATE TABLE calls (user INTEGER REFERENCES users, email TEXT, topic TEXT)"""
    calls = pd.DataFrame({"user": [n * n % 7 for n in range(40)]})
    calls["email"] = [f"person{n % 3}@example.org" for n in range(40)]
    calls["topic"] = ["rare topic"] * 4 + ["bills", "faults", "faults"] * 12
    tables = {"users": pd.DataFrame({"id": range(7)}), "calls": calls}
    path = write_database(tmp_path / "db.sqlite", tables, schema)
    plan = lids.plan_features(path, "users", jobs=0)
    plan.save("calls")
    write_database(path, tables | {"calls": pd.concat([calls, calls[4:]])}, schema)
    loaded = lids.load_feature_plan(path, "calls", jobs=0)
    assert loaded.names == plan.names
    assert loaded.apply()["count(calls)"].sum() == 76

    graph = lids.KnowledgeGraph("db")
    (saved,) = graph.query("SELECT ?d { ?p pipeline:hasPlanDefinition ?d }")["d"]
    assert "faults" in saved
    assert "example.org" not in saved and "rare topic" not in saved
    labels = graph.query("SELECT ?l { ?p pipeline:hasPlannedFeature/rdfs:label ?l }")["l"]
    assert set(labels) == set(plan.names)

    graph.label_column("calls", "topic", "personal")
    assert not graph.query('ASK { ?s ?p ?o FILTER CONTAINS(STR(?o), "faults") }')["answer"][0]
    kept = [name for name in plan.names if "topic =" not in name]
    assert lids.load_feature_plan(path, "calls").names == kept

    other = lids.plan_features(path, "users", max_features=1)
    with pytest.raises(lids.LidsError, match="another plan called 'calls'"):
        other.save("calls")
    other.save("calls", overwrite=True)
    assert lids.load_feature_plan(path, "calls").names == ["count(calls)"]
    lids.forget_feature_plan(path, "calls")
    with pytest.raises(lids.LidsError, match="no feature plan"):
        lids.load_feature_plan(path, "calls")


def test_the_command_agrees_with_the_call_and_replaces_no_file_of_the_user(shop, tmp_path):
    def run(*arguments):
        given = ["features", shop.path, "customers", "--rows", tmp_path / "rows.csv", *arguments]
        return CliRunner().invoke(command, list(map(str, given)))

    rows, out, sql = rows_at("2024-07-01"), tmp_path / "x.parquet", tmp_path / "x.sql"
    rows.to_csv(tmp_path / "rows.csv", index=False)
    first = run("--at", "at", "--max-features", 9, "--save", "few", "--out", out, "--sql", sql)
    assert (first.exit_code, first.stdout) == (0, "")
    assert "timeless" in first.stderr
    expected = lids.build_features(shop.path, "customers", rows, "at", max_features=9)
    assert_same(pd.read_parquet(out), expected)
    assert_same(run_sql(sql.read_text(), shop.tables | {"feature_rows": rows}), expected)
    assert run("--plan", "few", "--out", tmp_path / "x.csv").exit_code == 0
    assert_same(pd.read_csv(tmp_path / "x.csv", parse_dates=["at"]), expected)
    assert "orders.placed" in run("--plan", "few", "--show-times").stdout
    assert run("--plan", "few", "--at", "at").exit_code == 2
    assert "not as LiDS left it" in str(run("--out", tmp_path / "rows.csv").exception)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": pd.DataFrame({"id": [1]})}, "must hold the key of customers: customer_id"),
        ({"rows": rows_at("2024-05-01"), "at": "when"}, "Neither rows nor customers has"),
        ({"rows": rows_at("2024-05-01").assign(at="soon"), "at": "at"}, "does not hold times"),
        ({"rows": rows_at(None), "at": "at"}, "holds no times"),
        ({"at": "budget"}, "does not hold times"),
        ({"at": pd.Timestamp("2024-01-01")}, "name of a column"),
        ({"exclude": "budgett"}, "nearest are: budget"),
        ({"times": {"order": "placed"}}, "no table 'order'"),
        ({"max_features": 0}, "from 1"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(shop, arguments, message):
    with pytest.raises(lids.LidsError, match=message):
        lids.build_features(shop.path, "customers", **arguments)


def test_a_plan_with_cut_off_times_needs_them_again(shop):
    with pytest.raises(lids.LidsError, match="needs rows, with cut-off times in 'at'"):
        shop.plan.apply(shop.rows[["customer_id"]])
