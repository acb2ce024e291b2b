"""A server that catches up with commits shows what one that starts afresh does."""

import random
from pathlib import Path

from pyoxigraph import NamedNode, Quad, Store

import lids
from lids.graph import GraphFolder, Writer, journal
from lids.ontology.terms import DATA
from lids.server import copies, pages
from lids.server.copies import Copy
from lids.server.pages.reading import Reader

PREDICATES = ["<urn:p>", "<urn:q>", str(DATA.hasValueSketch)]


def write_at_random(writer, rng):
    graph = NamedNode(f"urn:g{rng.randrange(4)}")
    lines = (
        f'<urn:s{rng.randrange(3)}> {rng.choice(PREDICATES)} "{rng.randrange(3)}" {graph} .\n'
        for _ in range(rng.choice([0, 2, 8]))
    )
    if rng.random() < 0.7:
        writer.replace(graph, "".join(lines).encode())
    else:
        writer.remove_subjects(graph, [NamedNode("urn:s0")])


def test_a_copy_made_from_the_one_before_has_all_but_the_sketches(tmp_path):
    rng, graph, earlier, are_derived = random.Random(0), GraphFolder("g"), None, []
    for step in range(8):
        with Writer(graph) as writer:
            if step == 4:  # past the journal
                writer.writable_store().add(Quad(*[NamedNode("urn:direct")] * 4))
            for _ in range(rng.choice([1, 2])):
                for _ in range(3):
                    write_at_random(writer, rng)
                writer.write_file("step", b"%d" % step)
                writer.commit()
        view = graph.view()
        copy = Copy(str(tmp_path / f"copy{step}"), str(view.folder))
        if step == 6:  # as a cleaner of temporary files would
            Path(earlier.store, "CURRENT").unlink()
        are_derived.append(copies.make(copy, earlier))
        served = Store.read_only(copy.store)
        assert set(served) == {q for q in view.store if q.predicate != DATA.hasValueSketch}
        assert set(served.named_graphs()) == set(view.store.named_graphs())
        earlier = copy
    assert are_derived == [False, True, True, True, False, True, False, True]


def test_a_journal_that_is_too_long_knows_nothing(tmp_path):
    for name in "abcd":
        (tmp_path / name).mkdir()
    journal.record_commit(tmp_path / "b", tmp_path / "a", {f"urn:{n}" for n in range(2000)})
    journal.record_commit(tmp_path / "c", tmp_path / "b", {"urn:x"})
    assert len(journal.changed_graphs(tmp_path / "a", tmp_path / "b")) == 2000
    assert journal.changed_graphs(tmp_path / "b", tmp_path / "c") == {"urn:x"}
    assert journal.changed_graphs(tmp_path / "a", tmp_path / "c") is None
    assert journal.changed_graphs(tmp_path / "c", tmp_path / "d") is None


def test_lists_and_searches_follow_tables_and_notebooks_that_come_and_go(lake):
    reads = "import pandas as pd\nfrom sklearn.svm import SVC\npd.read_csv('goals.csv')\nSVC()\n"
    graph, lasting = lids.KnowledgeGraph("lake"), {}
    folder = lake({"a/teams.csv": "team,city\nx,y\n", "fit.py": reads})
    changes = [
        lambda: None,
        lambda: lake({"soccer/goals.csv": "team,minute\nx,1\n"}),  # which gives fit.py a dataset
        lambda: lake({"plot.py": "import seaborn\n", "a/teams.csv": "club,town\nx,y\n"}),
        lambda: (folder / "fit.py").unlink(),
    ]
    seen = []
    for change in changes:
        change()
        graph.ingest(folder, jobs=0)
        found = [
            [
                pages.finding.find(reader, kind, text, slice(9))[0]
                for kind in ("notebooks", "columns")
                for text in ("", "soccer", "svc", "seaborn", "team")
            ]
            for reader in (Reader(graph.view(), {}, lasting), Reader(graph.view()))
        ]
        assert found[0] == found[1]
        seen.append([entry.name for entry in found[0][1] + found[0][3]])
    assert seen == [[], ["fit"], ["fit", "plot"], ["plot"]]
