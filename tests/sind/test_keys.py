import random
import sqlite3

import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.api import sind
from lids.cli.sind import sind as command

SCHEMA = """
    create table cities (name text, founded integer primary key);
    create table customers (customer_id integer primary key, email text, city text);
    create table orders (order_id integer primary key, customer_id references customers,
                         total real, placed text);"""


def foreign(database, **options):
    keys = sind.get_foreign_keys(database, jobs=0, **options).groupby("key")
    return {
        (key.dependent_table.iloc[0], *key.dependent_column, key.referenced_table.iloc[0]): (
            key.declared.all(),
            key.confirmed.all(),
        )
        for _, key in keys
    }


def primary(database, **options):
    return sind.get_primary_keys(database, jobs=0, **options).set_index("table")


def test_the_keys_of_a_schema(shop):
    assert primary(shop)["columns"].to_dict() == {
        "cities": ["name"],
        "customers": ["customer_id"],
        "orders": ["order_id"],
        "order_lines": ["order_id", "line_no"],
        "shipments": ["shipment_id"],
    }
    assert foreign(shop).keys() - {("shipments", "order_id", "orders")} == {
        ("customers", "city", "cities"),
        ("orders", "customer_id", "customers"),
        ("order_lines", "order_id", "orders"),
        ("shipments", "order_id", "line_no", "order_lines"),
    }


def test_a_shared_name_is_not_enough(tables, folder_of):
    tables["orders"]["customer_id"] += 5000
    assert ("orders", "customer_id", "customers") not in foreign(folder_of(tables))


def test_a_nearly_unique_key(tables, folder_of):
    tables["customers"].loc[3, "customer_id"] = 114
    customers = primary(folder_of(tables)).loc["customers"]
    assert (customers["columns"], customers["unique"]) == (["customer_id"], 119 / 120)


def test_declared_keys_stay_apart(tables, sqlite_of):
    path = sqlite_of(SCHEMA, {name: tables[name] for name in ("cities", "customers", "orders")})
    assert foreign(path) == {
        ("orders", "customer_id", "customers"): (True, False),
        ("customers", "city", "cities"): (False, False),
    }
    assert primary(path).loc["cities", ["columns", "declared"]].tolist() == [["founded"], True]
    assert not primary(path, use_declared=False).declared.any()


def test_decisions_outlast_ingests_and_steer_enrich(shop):
    inferred = """ASK { ?table data:hasInferredKey/data:hasKeyPart/data:hasKeyColumn ?column .
        ?column schema:name "city" }"""
    graph = lids.KnowledgeGraph("db")
    foreign(shop)
    assert graph.query(inferred).answer.item()
    lids.reject_key(shop, "customers", "city", "cities")
    lids.confirm_key(shop, "order_lines", "quantity", "orders")
    lids.confirm_key(shop, "customers", "city")
    lids.confirm_key(shop, "customers", "email")
    assert not graph.query(inferred).answer.item()

    for name in ("customers", "order_lines"):
        rows = pd.read_csv(shop / f"{name}.csv")
        rows[rows.columns[::-1]].to_csv(shop / f"{name}.csv", index=False)
    assert ("customers", "city", "cities") not in foreign(shop)
    assert foreign(shop)[("order_lines", "quantity", "orders")] == (False, True)
    assert primary(shop).loc["customers", ["columns", "confirmed"]].tolist() == [["email"], True]
    assert list(lids.enrich(shop, "customers").columns) == ["city", "email", "customer_id"]
    lines = lids.enrich(shop, "order_lines")
    assert lines["quantity.order_id"].equals(lines["quantity"])

    lids.forget_key(shop, "customers", "city", "cities", "name")
    assert ("customers", "city", "cities") in foreign(shop)
    with pytest.raises(lids.LidsError, match=r"no column 'cty'\. The nearest are: city"):
        lids.confirm_key(shop, "customers", "cty")
    with pytest.raises(lids.LidsError, match="as many other columns"):
        lids.confirm_key(shop, "shipments", "order_id", "order_lines", ["order_id", "line_no"])


def test_names_stay_text_in_exports(tables, sqlite_of):
    table, column = 'x"); drop table t; --', 'a "b" <i>%%{init}\n}'
    renamed = {
        table: tables["cities"].rename(columns={"name": column}),
        "customers": tables["customers"],
    }
    path = sqlite_of("", renamed)
    lids.confirm_key(path, "customers", "city", table, column, jobs=0)

    rebuilt = sqlite3.connect(":memory:")
    rebuilt.executescript(sind.export_keys(path, "sqlite"))
    listed = rebuilt.execute(
        """select "table", "from", "to" from pragma_foreign_key_list('customers')"""
    )
    assert listed.fetchall() == [(table, "city", column)]
    rebuilt.close()

    diagram = sind.export_keys(path, "mermaid").splitlines()
    assert diagram[-1] == '  t1 ||--o{ t0 : "city"'
    assert '  t1["x#34;#41;#59; drop table t#59; --"] {' in diagram
    assert not any(mark in line for line in diagram for mark in ("<", "%%"))


def test_the_command(shop):
    def run(*arguments):
        return CliRunner().invoke(command, [str(shop), "--jobs", "0", *arguments])

    assert "Berln → Berlin" in run().stdout
    assert "order_id, line_no" in run("--keys").stdout
    assert "customers,city,cities,name" in run("--keys", "--format", "csv").stdout
    assert "Reykjavik" in run("--unmatched", "customers").stdout
    assert '"cities.name": "Berlin"' in run("--enrich", "customers", "--format", "json").stdout
    assert (
        "customers,city" not in run("--reject", "customers::city=cities", "--format", "csv").stdout
    )
    assert run("--keys", "--export", "sql").exit_code == 2
    (shop / "broken.parquet").write_bytes(b"PAR1 and no more")
    assert (
        CliRunner().invoke(command, [str(shop), "--jobs", "0"], standalone_mode=False).return_value
        == 3
    )


def test_a_table_that_refers_to_itself_forms_a_tree(folder_of):
    draw = random.Random(0)
    staff = {
        "staff_id": range(1, 61),
        "age": [draw.randrange(20, 60) for _ in range(60)],
        "coach": pd.array([None, *(draw.randint(1, 1 + n // 5) for n in range(59))], "Int64"),
    }
    assert list(foreign(folder_of({"staff": pd.DataFrame(staff)}))) == [("staff", "coach", "staff")]


def test_the_command_does_not_round_a_broken_row_away(folder_of):
    posts = pd.DataFrame({"user_id": [9999, *(1 + row % 50 for row in range(4000))]})
    folder = folder_of({"users": pd.DataFrame({"id": range(1, 51)}), "posts": posts})
    lines = CliRunner().invoke(command, [str(folder), "--jobs", "0"]).stdout.splitlines()
    (shown,) = [line.split() for line in lines if line.startswith("posts")]
    assert shown[-3:] == ["0.999", "0", "0.001"]
