import os
import re
from contextlib import suppress

import pytest
from pyoxigraph import NamedNode

from lids import queries
from lids.errors import GraphBusyError, LidsError, QueryError, UnknownGraphError
from lids.graph import GraphFolder, View, Writer, graph_names
from lids.ontology.terms import SCHEMA
from lids.ontology.triples import Triples

NAMES = "SELECT ?name { ?thing schema:name ?name } ORDER BY ?name"


def named(name, graph="urn:g"):
    triples = Triples(NamedNode(graph))
    triples.add(NamedNode(graph), SCHEMA.name, name)
    return triples


def commit(folder, triples):
    with Writer(folder) as writer:
        writer.replace(triples)
        writer.commit()


def test_a_reader_keeps_its_snapshot_and_the_next_one_sees_the_commit():
    commit(GraphFolder("g"), named("old"))
    reader = GraphFolder("g")
    view = reader.view()
    for name in ("newer", "newest"):
        commit(GraphFolder("g"), named(name))
    assert view.query(NAMES).rows == [("old",)]
    assert reader.view().query(NAMES).rows == [("newest",)]
    assert len(list(reader.path.glob("snapshots/*"))) == 2
    del view
    commit(GraphFolder("g"), named("last"))
    assert len(list(reader.path.glob("snapshots/*"))) == 2


def test_what_is_not_committed_is_never_seen():
    folder = GraphFolder("g")
    commit(folder, named("kept"))
    with Writer(folder) as writer:
        writer.replace(named("dropped"))
        writer.write_file("index", b"x")
        assert writer.select(NAMES).rows == [("dropped",)]
        assert folder.view().query(NAMES).rows == [("kept",)]
    with Writer(folder) as writer:
        assert (writer.select(NAMES).rows, writer.file("index")) == ([("kept",)], None)


def test_a_second_writer_is_told_to_wait():
    commit(GraphFolder("g"), named("a"))
    with Writer(GraphFolder("g")):
        with pytest.raises(GraphBusyError, match="Another process is writing"):
            commit(GraphFolder("g"), named("b"))
        with pytest.raises(GraphBusyError):
            GraphFolder("g").remove()


def test_what_a_killed_writer_left_does_not_look_like_writing():
    commit(folder := GraphFolder("g"), named("a"))
    (folder.path / "work-left").mkdir()
    (folder.path / "leases/writing.left").touch()
    assert not folder.is_being_written()
    with Writer(GraphFolder("g")):
        assert folder.is_being_written()
    assert not folder.is_being_written()


def test_any_name_stays_inside_the_home(lids_home):
    for name in ("..", "../x", "a.lock", "a", "ü/ü"):
        commit(GraphFolder(name), named(name))
    assert graph_names() == ["..", "../x", "a", "a.lock", "ü/ü"]
    GraphFolder("..").remove()
    assert [path.name for path in lids_home.iterdir()] == ["graphs"]
    with pytest.raises(UnknownGraphError, match=r"The graphs are: \.\./x, a"):
        GraphFolder("..").view()


def test_queries_see_the_union_unless_they_say_from():
    view = View.in_memory([named("from", "urn:a"), named("b", "urn:b")])
    assert view.query('SELECT ?from { ?from schema:name "from" } # from').rows == [("urn:a",)]
    assert view.query("SELECT ?n FROM <urn:b> { ?s schema:name ?n }").rows == [("b",)]
    assert view.query("ASK { ?s ?p ?o }").rows == [(True,)]
    assert len(view.query("CONSTRUCT WHERE { ?s ?p ?o }")) == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELEC 1", "malformed"),
        ("DROP ALL", "only read"),
        ("SELECT * " + "{" * 5000 + "}" * 5000, "nests"),
        ("SELECT (" + "1+" * 50_000 + "1 AS ?x) {}", "operators"),
    ],
    ids=range(4),
)
def test_bad_queries_are_refused(query, message):
    with pytest.raises(QueryError, match=message):
        View.in_memory([]).query(query)


def test_a_bound_text_cannot_change_a_stored_query():
    assert queries.run(View.in_memory([]), "inventory/apis", name='" } } DROP $x \\').rows == []


@pytest.mark.parametrize("limit", [50, 300])
def test_running_out_of_file_handles_is_no_damage(limit):
    resource = pytest.importorskip("resource")
    commit(GraphFolder("g"), named("first"))
    limits, messages, taken = resource.getrlimit(resource.RLIMIT_NOFILE), [], []
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limits[1]))
    try:
        with suppress(OSError):
            while True:
                taken.append(os.open(os.devnull, os.O_RDONLY))
        for _ in taken[:25]:
            for use in (GraphFolder.view, lambda folder: commit(folder, named("second"))):
                try:
                    use(GraphFolder("g"))
                except LidsError as error:
                    messages.append(str(error))
            os.close(taken.pop())
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        for handle in taken:
            os.close(handle)
    assert messages
    assert [text for text in messages if not re.search("open files|file descriptors", text)] == []
    assert not any("damaged" in text for text in messages)
    assert len(GraphFolder("g").view().select(NAMES)) == 1


def test_real_damage_is_called_so():
    commit(folder := GraphFolder("g"), named("first"))
    (folder.current() / "store/CURRENT").write_text("nonsense")
    with pytest.raises(LidsError, match="is damaged"):
        folder.view()


def test_a_graph_is_closed_to_whoever_cannot_read_one_of_its_files(graph_of, lake, lids_home):
    (lids_home / "graphs").mkdir(mode=0o755)
    graph = graph_of({"open.csv": "n\n1\n", "private.csv": "n\n2\n"})
    (lake({}) / "private.csv").chmod(0o600)
    graph.folder.path.chmod(0o755)
    graph.ingest(jobs=0)
    assert graph.folder.path.stat().st_mode & 0o777 == 0o700
