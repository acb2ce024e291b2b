import shutil

import pytest

import lids
from lids.graph import GraphFolder
from lids.ingest.keeping.outlines import stored_graphs


@pytest.fixture
def opened(monkeypatch):
    names, view = set(), GraphFolder.view
    monkeypatch.setattr(
        GraphFolder, "view", lambda self, **how: names.add(self.name) or view(self, **how)
    )
    return names


def test_a_question_opens_no_unrelated_graph(lake, opened):
    for name in ("kept", "gone"):
        folder = lake({"t.csv": "a\n1\n2\n"}, name)
        lids.KnowledgeGraph(name).ingest(folder, jobs=0)
    shutil.rmtree(folder)
    list(stored_graphs())
    opened.clear()
    lids.get_foreign_keys(lake({"u.csv": "b\n10\n20\n30\n"}, "asked"), jobs=0)
    assert opened == {"asked"}


def test_an_outline_follows_its_graph(lake):
    folder = lake({"t.csv": "a\n1\n2\n"}, "db")
    lids.KnowledgeGraph("db").ingest(folder, jobs=0)
    ((graph, before),) = stored_graphs()
    assert (before.paths, before.was_told, before.sizes) == ((str(folder),), False, {6})
    lids.confirm_key("db", "t", "a")
    assert next(stored_graphs())[1].was_told
    (graph.path / "outline.json").write_text("{")
    assert next(stored_graphs())[1].was_told
