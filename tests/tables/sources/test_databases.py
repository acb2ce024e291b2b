import datetime
import sys
import traceback

import pandas as pd
import pytest

import lids
from lids.ingest import dispatch
from lids.tables import sources
from lids.tables.opening import open_reader
from lids.tables.sources import consistent_reads, databases, to_place
from lids.tables.sources.sqlalchemy_databases import SqlAlchemy
from tests.servers import HOST, PASSWORD, USER
from tests.support import quads, run_lids

TWO_TABLES = """
    create table teams (id int primary key, name varchar(9));
    create table fans (id int, team int, foreign key (team) references teams (id));
    insert into teams values (1, 'a'), (2, 'b');
    insert into fans values (7, 1), (8, 2), (9, 2);
"""


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def graph():
    return lids.KnowledgeGraph("g")


def answers(graph, query):
    return sorted(map(tuple, graph.query(query).to_numpy().tolist()))


def row_counts(graph):
    return dict(answers(graph, "SELECT ?n ?r { [] schema:name ?n ; data:hasRowCount ?r }"))


def test_keys_comments_and_schemas_are_kept(postgresql, graph):
    name = postgresql.create(f"""
        create schema "Sales"; grant usage on schema "Sales" to {USER};
        create table "a/b?c.csv" (x int, " y" int, primary key (" y", x));
        create table "Sales".lines (p int, q int, foreign key (q, p) references "a/b?c.csv");
        comment on table "Sales".lines is 'What was sold';
        comment on column "Sales".lines.p is 'A part';
        create table logs (day int) partition by range (day);
        create table logs_1 partition of logs for values from (0) to (10);
        create table logs_2 partition of logs for values from (10) to (20);
        insert into "a/b?c.csv" values (1, 2); insert into "Sales".lines values (1, 2);
        insert into logs values (1), (11);
        create view late as select * from logs where day > 5;
    """)
    url = postgresql.url(name)
    assert graph.ingest(url).failed == []
    assert row_counts(graph) == {'"a/b?c.csv"': 1, "Sales.lines": 1, "logs": 2}
    described = answers(graph, "SELECT ?n ?d { [] schema:name ?n ; schema:description ?d }")
    assert described == [("Sales.lines", "What was sold"), ("p", "A part")]
    pairs = "?part data:hasKeyColumn/schema:name ?a ; data:hasReferencedColumn/schema:name ?b"
    assert answers(graph, f"SELECT ?a ?b {{ {pairs} }}") == [("p", "x"), ("q", "y")]
    assert lids.read_table(url, member="late")["day"].tolist() == [11]
    assert lids.enrich(url, "Sales.lines").shape[0] == 1


def test_a_view_is_lineage(server, graph):
    view = "create view clubs as select t.name as club from teams t join fans f on f.team = t.id"
    report = graph.ingest(server.url(name := server.create(f"{TWO_TABLES} {view}")))
    assert (report.tables, report.warnings) == (2, [])
    columns = ["column", "source_table", "source_column"]
    assert ["club", "teams", "name"] in graph.get_lineage("clubs")[columns].to_numpy().tolist()
    server.run(name, "drop view clubs")
    assert graph.ingest().removed == 1


def test_postgresql_types(postgresql):
    name = postgresql.create("""
        create type mood as enum ('sad', 'glad');
        create domain amount as numeric(6, 3);
        create table t (m mood, a amount, big numeric, pay money, until date, at timestamptz,
            span interval, code char(4), tags int[], doc jsonb, ip inet, u uuid, zone timetz);
        insert into t values ('glad', 1.234, 12345678901234567, 3.5, 'infinity',
            '2020-01-02 03:00+01', '36 hours', 'ab', '{{1,2},{3,4}}', '{"a": 1}', '10.0.0.1',
            md5('')::uuid, '10:00+02');
        insert into t (a, until) values (2.5, '2020-02-29');
    """)
    with pytest.warns(lids.LidsWarning, match="infinite dates"):
        frame = lids.read_table(f"{postgresql.url(name)}/t")
    row = frame.iloc[0]
    assert row[["m", "a", "big", "pay"]].tolist() == ["glad", 1.234, 12345678901234567, 3.5]
    assert row[["code", "ip", "tags"]].tolist() == ["ab", "10.0.0.1/32", "[[1, 2], [3, 4]]"]
    assert (row["u"][:9], row["doc"]) == ("d41d8cd9-", '{"a": 1}')
    assert row["at"] == pd.Timestamp("2020-01-02 02:00Z")
    assert frame["until"].tolist() == [pd.NaT, pd.Timestamp("2020-02-29")]


def test_mariadb_keeps_comments_keys_and_types(mariadb, graph):
    name = mariadb.create(f"""{TWO_TABLES}
        create table `odd %s:name` (n bigint unsigned comment 'A count', d decimal(6, 3),
            t datetime) comment 'Odd';
        insert into `odd %s:name` values (5, 1.234, '2020-01-02 03:04:05');
    """)
    graph.ingest(mariadb.url(name))
    assert answers(graph, "SELECT ?d { [] schema:description ?d }") == [("A count",), ("Odd",)]
    assert answers(graph, "SELECT ?b { [] data:hasReferencedColumn/schema:name ?b }") == [("id",)]
    frame = lids.read_table(mariadb.url(name), member="odd %s:name")
    assert frame.iloc[0].tolist() == [5, 1.234, datetime.datetime(2020, 1, 2, 3, 4, 5)]


@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "any"])
def test_only_what_changed_is_read_again(request, kind, graph, monkeypatch):
    server = request.getfixturevalue("mariadb" if kind == "any" else kind)
    url = server.url(name := server.create(TWO_TABLES))
    if kind == "any":  # as a dialect that LiDS has no file for
        monkeypatch.setattr(SqlAlchemy, "schemas", lambda _: [None])  # not the others' databases
        monkeypatch.delitem(sources.DATABASES, "mariadb")
        url = url.replace("mariadb:", "mariadb+pymysql:")
    graph.ingest(url)
    assert graph.ingest(url).read == 0
    server.run(name, "update fans set id = 16 - id")  # the same counts, sums and size
    assert graph.ingest().read == 1
    server.run(name, "drop table fans")
    assert graph.ingest().removed == 1
    assert row_counts(graph).keys() & {"teams", "fans"} == {"teams"}


def test_no_kind_of_change_is_missed(postgresql):
    name = postgresql.create("""
        create type mood as enum ('sad', 'glad');
        create table moods (m mood); insert into moods values ('sad');
        create table t (a int, b int default 1); insert into t values (1), (2);
        create table twin (a int, b int); insert into twin values (5), (6);
        create table own (a int); insert into own values (1), (2);
        alter table own enable row level security; create policy p on own using (a = 1);
        create materialized view kept as select a from t;
    """)
    for table, change in [
        ("t", "update t set a = -a"),
        ("t", "begin; delete from t where a = -1; insert into t values (3); commit"),
        ("t", "alter table t drop b, add b int default 2"),
        ("t", "comment on column t.a is 'new'"),
        ("kept", "refresh materialized view kept"),
        ("t", "alter table t rename to old; alter table twin rename to t"),
        ("t", "truncate t"),
        ("moods", "alter type mood rename value 'sad' to 'blue'"),
        ("own", "alter policy p on own using (a = 2)"),
    ]:
        place = to_place(f"{postgresql.url(name)}/{table}")
        before = place.stamp()
        postgresql.run(name, change)
        assert place.stamp() != before, change
    before = (place := place.with_name("old")).stamp()
    postgresql.run(name, "vacuum (freeze, analyze) old; insert into t values (1)")
    assert place.stamp() == before


def test_an_ingest_sees_one_moment(server, graph, monkeypatch):
    name, read = server.create(TWO_TABLES), dispatch.read_entries

    def write_meanwhile(entries, settings):
        server.run(name, "insert into teams values (3, 'c'); insert into fans values (1, 3)")
        return read(entries, settings)

    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "read_entries", write_meanwhile)
        graph.ingest(server.url(name))
    assert row_counts(graph) == {"teams": 2, "fans": 3}
    graph.ingest()
    assert row_counts(graph) == {"teams": 3, "fans": 4}


def test_a_view_cannot_write(postgresql):
    name = postgresql.create(f"""
        create sequence s; grant all on s to {USER}; create view v as select nextval('s')""")
    with pytest.raises(lids.LidsError, match="read-only transaction"):
        lids.read_table(f"{postgresql.url(name)}/v")
    others = f"select count(*) from pg_stat_activity where datname = '{name}' and state ~ 'trans'"
    assert postgresql.run(None, others).strip() == "0"


def test_a_table_that_may_not_be_read_fails_alone(postgresql, graph, monkeypatch):
    name = postgresql.create(f"""{TWO_TABLES}
        create table broken (a text); insert into broken values ('a cell');
        alter table broken enable row level security; create policy p on broken using (a::int > 0);
    """)
    ((_, why),) = graph.ingest(url := postgresql.url(name)).failed
    assert "invalid input" in why and "a cell" not in why
    postgresql.run(name, f"drop table broken; revoke select on teams from {USER}")
    assert graph.ingest().failed == [
        (
            f"{postgresql.url(name, None)}/teams",
            "permission denied; its earlier description is kept",
        )
    ]
    assert row_counts(graph) == {"teams": 2, "fans": 3}
    with pytest.warns(lids.LidsWarning, match="teams is left out"):
        assert set(lids.get_primary_keys(url)["table"]) <= {"fans"}
    chosen = lids.KnowledgeGraph("fans").ingest(url, member="fans")
    assert (chosen.tables, chosen.failed) == (1, [])


def test_a_question_deletes_nothing_and_decisions_follow_a_renamed_table(postgresql):
    url = postgresql.url(name := postgresql.create(TWO_TABLES))
    lids.confirm_key(url, "fans", "id")
    postgresql.run(name, "alter table fans rename to people")
    keys = lids.get_primary_keys(url).set_index("table")
    assert keys.loc["people", "confirmed"]
    postgresql.run(name, "drop table people")
    assert lids.get_primary_keys(url)["table"].tolist() == ["teams"]
    assert row_counts(lids.KnowledgeGraph(name)) == {"teams": 2, "people": 3}


def test_the_server_stops_in_the_middle_of_a_table(server, graph, monkeypatch):
    rows = {"postgresql": "generate_series(1, 40000) seq", "mariadb": "seq_1_to_40000"}
    url = server.url(name := server.create(TWO_TABLES))
    graph.ingest(url)
    server.run(name, "delete from fans")
    fill = f"select seq, repeat('x', 500) filler from {rows[server.scheme]}"
    server.run(name, f"create table wide as {fill}")
    before, batches = quads(graph), databases.DatabaseReader.batches

    def stopping(reader, *arguments):
        for batch in batches(reader, *arguments):
            if reader.member == "wide" and server.process.poll() is None:
                server.stop()
            yield batch

    try:
        with monkeypatch.context() as patch:
            patch.setattr(databases.DatabaseReader, "batches", stopping)
            patch.setattr("lids.tables.sources.postgresql._BATCH_BYTES", 1 << 16)
            patch.setattr("lids.ingest.run.FIRST_COMMIT_SECONDS", 600)
            with pytest.raises(lids.LidsError, match=r"The connection to \S+ was lost.*again"):
                graph.ingest(url)
        with pytest.raises(lids.LidsError, match="Cannot connect"):
            graph.ingest()
        with pytest.raises(lids.LidsError, match="Cannot connect"):
            lids.get_sIND("g")
        assert quads(graph) == before
        with pytest.warns(lids.LidsWarning, match="used as it was"):
            assert len(lids.get_foreign_keys(url, verify=False)) == 1
    finally:
        if server.process.poll() is not None:
            server.start()
    assert graph.ingest(url).failed == []
    assert row_counts(graph) == {"teams": 2, "fans": 0, "wide": 40000}


def test_columns_come_in_one_order_and_in_bounded_batches(server, monkeypatch):
    values = ", ".join(f"({n * 7 % 3000}, '{'x' * 90}')" for n in range(3000))
    script = (
        f"create table t (a int, b text); insert into t values {values}; create index i on t (a);"
    )
    url = server.url(server.create(script + "vacuum t;" * (server.scheme == "postgresql")))
    monkeypatch.setattr("lids.tables.sources.postgresql._BATCH_BYTES", 1 << 15)
    monkeypatch.setattr("lids.tables.sources.sqlalchemy_databases._BATCH_BYTES", 1 << 15)
    with consistent_reads():
        reader = open_reader(url)
        assert max(batch.rows for batch in reader.batches()) < 500
        cells = [n for b in reader.batches(columns=["a"]) for n in b.columns["a"].to_pylist()]
    assert cells == [n * 7 % 3000 for n in range(3000)]


def test_a_password_may_come_from_the_environment(server, monkeypatch, tmp_path):
    url = server.url(server.create(TWO_TABLES), password=None)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(lids.LidsError, match="password"):
        lids.read_table(url, member="teams")
    with pytest.raises(lids.LidsError, match="password"):
        lids.read_table(url.replace("@", ":wrong@"), member="teams")
    monkeypatch.setenv("PGPASSWORD" if server.scheme == "postgresql" else "MYSQL_PWD", PASSWORD)
    assert len(lids.read_table(url, member="teams")) == 2


def test_no_error_shows_the_password(server):
    name, place = server.create(TWO_TABLES), f"{HOST}:{server.port}"
    raw = f"{server.scheme}://{USER}:{PASSWORD}@{place}"
    assert len(lids.read_table(f"{raw}/{name}/fans")) == 3
    for url in [
        f"{raw}/{name}",  # several tables
        f"{raw}/{name}/absent",
        f"{raw}/absent",
        raw,
        f"{raw}x/{name}",
        f"{raw}/{name}?no_such_option=1",
        f"{server.scheme}://{USER}:{PASSWORD} x@{place}/{name}/fans",
        f"{server.scheme}://{place}/{name}?user={USER}&password={PASSWORD}x",
        f"nosuchdialect://{USER}:{PASSWORD}@{place}/{name}",
        f"host={HOST} password={PASSWORD}",
        f"s3://key:{PASSWORD}@bucket/x",
    ]:
        for call in (lids.read_table, lids.get_sIND)[: 1 + (url != f"{raw}/{name}")]:
            with pytest.raises(lids.LidsError) as caught:
                call(url)
            shown = "".join(traceback.format_exception(caught.value))
            assert PASSWORD[:9] not in shown and PASSWORD[-5:] not in shown, url


def test_the_command_names_no_password(postgresql):
    url = postgresql.url(name := postgresql.create(TWO_TABLES))
    runs = [run_lids("ingest", url), run_lids("list", "--format", "csv"), run_lids("list", url)]
    assert [each.returncode for each in runs] == [0, 0, 2]
    assert f"Graph {name!r}: 2 tables" in runs[0].stdout
    assert postgresql.url(name, None) in runs[1].stdout
    assert all(PASSWORD[:9] not in each.stdout + each.stderr for each in runs)


def test_a_server_that_only_an_import_names_is_not_contacted(postgresql, graph, tmp_path):
    graph.ingest(url := postgresql.url(postgresql.create(TWO_TABLES)))
    graph.export(tmp_path / "g.nq", backup=True)
    theirs = lids.import_graph(tmp_path / "g.nq", name="theirs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(databases.DatabasePlace, "begin", lambda _: pytest.fail("it connected"))
        assert len(lids.get_foreign_keys("theirs", verify=False)) == 1
        theirs.label_column("teams", "name", "personal")
        for call in (
            theirs.ingest,
            lambda: lids.get_sIND("theirs"),
            lambda: lids.check("teams", graph="theirs"),
            lambda: lids.build_features("theirs", "teams"),
        ):
            with pytest.raises(lids.LidsError, match="only from an import"):
                call()
    theirs.ingest(url)
    assert len(lids.enrich("theirs", "fans")) == 3


def test_options_tell_databases_apart(postgresql, graph):
    url = f"{postgresql.url(postgresql.create(TWO_TABLES))}"
    graph.ingest(f"{url}?sslmode=disable")
    assert graph.ingest(url).removed == 0
    assert graph.ingest().tables == 4


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [
        ("postgresql", "adbc_driver_postgresql.dbapi", "postgresql"),
        ("mysql", "sqlalchemy", "mysql"),
        ("mssql", "sqlalchemy", "sql"),
        ("s3", "botocore.exceptions", "s3"),
        ("gs", "gcsfs", "gcs"),
    ],
)
def test_a_missing_driver_is_named(graph, monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(lids.LidsError, match=rf"pip install '\.\[{extra}\]'"):
        graph.ingest(f"{scheme}://{HOST}/shop")
    assert not graph.folder.exists()
