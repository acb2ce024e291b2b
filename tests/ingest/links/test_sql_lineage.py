import random
import sqlite3
from contextlib import closing

import pytest
import sqlglot.lineage
from sqlglot import exp

import lids
from lids.errors import UnknownTableError
from tests.support import joins, lineage, quads

TABLES = {
    "data/orders.csv": "id,customer_id,amount,tax\n1,1,5,1\n2,1,7,2\n",
    "data/customers.csv": "id,name,city,boss\n1,a,x,1\n2,b,y,1\n",
}
# Each statement writes `out`. A column's sources follow it; `-` stands for a table as a whole.
STATEMENTS = {
    "create table out as select amount + tax as total, city from orders o, customers c "
    "where o.customer_id = c.id": "total:orders.amount total:orders.tax city:customers.city",
    "CREATE VIEW Out (n, m) AS SELECT NAME, 1 FROM Shop.Customers": "n:customers.name",
    "create table out as with a as (select * exclude (id, boss) from customers) "
    "select * rename (name as who) from a": "who:customers.name city:customers.city",
    "create table out as select name from customers where id in (select customer_id from orders)": (
        "name:customers.name -:orders"
    ),
    "create table out as select (select max(amount) from orders where customer_id = boss) as top "
    "from customers": "top:orders.amount -:customers",
    "create table out as select tax as x from orders union select boss from customers "
    "except select id from customers": "x:orders.tax x:customers.boss",
    "create table out as select amount * 2 as b, b + 1 as c, tax as amount from orders": (
        "b:orders.amount c:orders.amount amount:orders.tax"
    ),
    "create table out as select sum(tax) over w as s from orders window w as (order by id)": (
        "s:orders.tax s:orders.id"
    ),
    "create table out as select id from orders full join customers using (id)": (
        "id:orders.id id:customers.id"
    ),
    "create table out as with recursive r(a, b) as (select id, name from customers union all "
    "select boss, b from r join customers on id = a) select a from r": (
        "a:customers.id a:customers.boss"
    ),
    "create table out (a int, b int); insert into out select tax, amount from orders": (
        "a:orders.tax b:orders.amount"
    ),
    "insert into out select tax from orders": "-:orders",
    "insert into out (p, q, r) select * from (select id, tax, 3 from orders) t": (
        "p:orders.id q:orders.tax"
    ),
    "update out set t = o.tax from orders o where o.id = out.id": "t:orders.tax",
    "merge into out using orders s on out.k = s.id when matched then update set a = s.tax "
    "when not matched then insert (k, a) values (id, amount)": (
        "a:orders.tax a:orders.amount k:orders.id"
    ),
    "SELECT TOP 3 [name] INTO dbo.[out] FROM [dbo].[customers]\nGO\nPRINT 'done'": (
        "name:customers.name"
    ),
    "CREATE TABLE `out` AS SELECT IF(`tax`, 'it\\'s;', '') f FROM `orders`": "f:orders.tax",
    "copy (select tax from read_csv('../data/orders.csv')) to 'out.parquet'": "tax:orders.tax",
    "create table out as select e from orders, unnest(split(tax, ',')) as u(e)": "e:orders.tax",
    "create procedure p() language plpgsql as $$ declare n int; begin\nselect id into n from "
    "customers;\ninsert into out (t) select tax from orders;\nend $$;": "t:orders.tax",
    "drop table out\ncreate table out as select tax from orders\ndrop table x": "tax:orders.tax",
    "select tax\nfrom orders\n-- next\ninsert into out (t)\nselect city from customers\nselect 1": (
        "t:customers.city"
    ),
    "create table out as select tax,\n{{ more('a') }}\nid from {{ ref('orders') }}\n"
    "{{ only_live() }}\nand tax > 0": "tax:orders.tax id:orders.id",
    "select 1 +; create table out as select x, y from elsewhere": "x:elsewhere.x y:elsewhere.y",
    "create table out as select x from here, there": "-:here -:there",
}


def test_each_kind_of_statement(graph_of):
    names = {sql: f"out{number}" for number, sql in enumerate(STATEMENTS)}
    renamed = {sql: sql.replace("out", n).replace("Out", n) for sql, n in names.items()}
    graph = graph_of(TABLES | {f"{names[sql]}/s.sql": code for sql, code in renamed.items()})
    found = {
        sql: {e.partition(".")[2] for e in lineage(graph, name)} for sql, name in names.items()
    }
    assert found == {sql: set(expected.split()) for sql, expected in STATEMENTS.items()}


def random_query(dice, depth=2):
    """Return a query, and the names of its columns."""
    if not depth:
        table = dice.choice(["orders", "customers"])
        return f"select * from {table}", TABLES[f"data/{table}.csv"].split()[0].split(",")
    sides = [random_query(dice, dice.randrange(depth)) for _ in range(2)]
    columns = [f"t{side}.{name}" for side, (_, names) in enumerate(sides) for name in names]
    bare = [column[3:] for column in columns]
    columns += [name for name in bare if bare.count(name) == 1]
    names = [f"c{depth}{dice.randrange(10**6)}" for _ in range(3)]
    items = (f"{' || '.join(dice.sample(columns, dice.randint(1, 2)))} as {n}" for n in names)
    query = f"select {', '.join(items)} from ({sides[0][0]}) t0, ({sides[1][0]}) t1"
    return query + " union all select id, tax, amount from orders" * (dice.random() < 0.3), names


def test_random_queries_agree_with_sqlglot_s_own_lineage(graph_of):
    dice = random.Random(0)
    queries = [random_query(dice, 3) for _ in range(15)]
    graph = graph_of(TABLES | {f"q{n}.sql": sql for n, (sql, _) in enumerate(queries)})
    schema = {p[5:-4]: dict.fromkeys(t.split()[0].split(","), "text") for p, t in TABLES.items()}
    for number, (sql, names) in enumerate(queries):
        expected = {
            f"q{number}.{name}:{node.source.name}.{node.name.rpartition('.')[2]}"
            for name in names
            for node in sqlglot.lineage.lineage(name, sql, schema).walk()
            if isinstance(node.source, exp.Table)
        }
        assert {e for e in lineage(graph, f"q{number}") if ".-:" not in e} == expected


DBT = {
    "models/staging/stg_orders.sql": "{{ config(materialized='view') }}\n"
    "select id, customer_id as buyer, {{ cents('amount') }} as paid, tax\n"
    "from {{ source('raw', 'orders') }}\n"
    "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    "models/marts/orders.sql": "{% set kinds = ['a', 'b'] %}{# a comment #}\n"
    "select {% for kind in kinds %}sum(paid) as {{ kind }}_paid{{ ',' if not loop.last }}"
    "{% endfor %}\nfrom {{ ref('stg_orders') }} o join {{ source('raw', 'customers') }} c\n"
    "on o.buyer = c.id {{ dbt_utils.group_by(1) }}",
    "models/marts/whole.sql": "{{ made_by_a_macro(ref('orders')) }}",
    "models/marts/most.sql": "select {{ dbt_utils.star(ref('orders'), except=['a_paid']) }}\n"
    "from {{ ref('orders') }}",
    "macros/cents.sql": "{% macro cents(column) %} {{ column }} / 100 {% endmacro %}",
}


def test_a_dbt_project_whose_model_is_named_as_its_source(graph_of):
    graph = graph_of(TABLES | DBT)
    assert lineage(graph, "most") == {
        "most.b_paid:orders.b_paid",
        "orders.b_paid:stg_orders.paid",
        "orders.-:customers",
        "stg_orders.paid:orders.amount",
    }
    found = graph.get_lineage("most", "b_paid")
    assert found[["pipeline", "hops"]].values.tolist() == [
        ["most", 1],
        ["orders", 2],
        ["stg_orders", 3],
    ]
    assert "whole.-:orders" in lineage(graph, "whole")
    assert joins(graph) == {("customers.id", "orders.customer_id")}
    with pytest.raises(UnknownTableError, match="stg_orders"):
        graph.get_lineage("stg_order")


def test_a_template_is_never_run(lake, tmp_path):
    touch = f"cycler.__init__.__globals__.os.popen('touch {tmp_path}/ran').read()"
    growing = "{% set a = 'xx' %}" + "{% set a = a ~ a %}" * 60 + "select {{ a }}"
    files = {"a.sql": f"select {{{{ {touch} }}}} as a, b from {{{{ ref('t') }}}}", "b.sql": growing}
    graph = lids.KnowledgeGraph("g")
    report = graph.ingest(lake(files), jobs=0)
    assert not (tmp_path / "ran").exists()
    assert lineage(graph, "a") == {"a.b:t.b"}
    assert [warning for _, warning in report.warnings] == [
        "lines whose statements do not parse, left out: 1"
    ]


def test_a_column_is_followed_through_stars_over_unknown_tables(graph_of):
    files = {"a.sql": "create view a as select * from raw", "b.sql": "select x as y from a"}
    assert lineage(graph_of(files), "b") == {"b.y:a.x", "a.x:raw.x"}


def test_projects_and_temporary_tables_stay_apart(graph_of):
    files = {}
    for name in ("p", "q"):
        files[f"{name}/staging/s.sql"] = f"create table base as select v from raw_{name}"
        files[f"{name}/marts/{name}_report.sql"] = "select v from base"
        files[f"{name}.sql"] = (
            f"create temp table t as select v from raw_{name}; "
            f"create table {name}_copy as select v from t"
        )
    graph = graph_of(files)
    assert lineage(graph, "p_report") == {"p_report.v:base.v", "base.v:raw_p.v"}
    assert lineage(graph, "q_copy") == {"q_copy.v:t.v", "t.v:raw_q.v"}


def test_only_equalities_of_unchanged_columns_are_joins(graph_of):
    sql = """select 1 from orders, customers where customer_id = boss and amount = tax;
        select 1 from customers a join customers b on a.boss = b.id;
        select 1 from orders o join customers c on o.amount + 1 = c.id;
        select 1 from orders natural join customers"""
    assert joins(graph_of(TABLES | {"q.sql": sql})) == {
        ("customers.boss", "orders.customer_id"),
        ("customers.boss", "customers.id"),
        ("customers.id", "orders.id"),
    }


@pytest.mark.parametrize("suffix", ["sqlite", "duckdb"])
def test_the_views_of_a_database_file(lake, suffix):
    folder = lake({"top.sql": "select doubled from second"})
    connect = sqlite3.connect if suffix == "sqlite" else pytest.importorskip("duckdb").connect
    with closing(connect(folder / f"shop.{suffix}")) as database:
        database.execute("create table t (a int, b int)")
        database.execute("create view first as select * from t")
        database.execute("create view second as select a * 2 as doubled from first")
    graph = lids.KnowledgeGraph("g")
    graph.ingest(folder, jobs=0)
    expected = {"top.doubled:second.doubled", "second.doubled:first.a", "first.a:t.a"}
    assert lineage(graph, "top") == expected


def test_lineage_follows_the_files_whatever_their_order(graph_of, lake):
    graph = graph_of({"models/marts/most.sql": DBT["models/marts/most.sql"], "gone.sql": "from t"})
    (lake(TABLES | DBT) / "gone.sql").unlink()
    graph.ingest(jobs=0)
    fresh = lids.KnowledgeGraph("fresh")
    fresh.ingest(lake({}), jobs=0)
    assert quads(graph) == quads(fresh)
