import shutil

import pandas as pd
import pytest

import lids
from lids.errors import GraphFormatError
from lids.exchange.formats import FORMATS
from lids.graph import graph_names
from tests.support import quads, run_lids

pytestmark = pytest.mark.filterwarnings("ignore:.*has no sketches")


def test_a_backup_comes_back_equal_in_every_format(graph, tmp_path):
    for suffix in FORMATS:
        graph.export(path := tmp_path / f"copy-{suffix[1:]}{suffix}", backup=True)
        copy = lids.import_graph(path)
        assert quads(copy) == quads(graph), suffix
    for ask in (
        lambda g: g.search("berlin"),
        lambda g: g.recommend_k_joinable_tables("orders"),
        lambda g: g.recommend_k_unionable_tables("cities"),
    ):
        assert len(ask(graph))
        pd.testing.assert_frame_equal(ask(copy), ask(graph))
    listed = [line.split()[1:] for line in run_lids("list").stdout.splitlines()[2:]]
    assert listed == [listed[0]] * 6


@pytest.mark.parametrize("backup", [True, False])
def test_an_import_is_kept_up_to_date_as_the_original_is(graph, tmp_path, backup):
    graph.export(path := tmp_path / "copy.ttl", backup=backup)
    copy = lids.import_graph(path)
    (tmp_path / "lake/private/model.py").unlink()
    (tmp_path / "lake/private/towns.csv").unlink()
    for each in (graph, copy):
        each.ingest(jobs=0)
    assert any("@inclusions" in quad for quad in quads(graph))
    assert quads(copy) == quads(graph)


def test_a_colleague_without_the_tables_gets_answers_or_reasons(graph, tmp_path):
    graph.export(path := tmp_path / "given.owl")
    shutil.rmtree(tmp_path / "lake")
    with pytest.warns(lids.LidsWarning, match="no sketches or embeddings"):
        given = lids.import_graph(path)
    assert given.search("salary")["table"][0] == "towns"
    assert given.recommend_k_joinable_tables("towns")["table"].tolist()[:2] in (
        ["cities", "orders"],
        ["orders", "cities"],
    )
    with pytest.raises(lids.LidsError, match="needs sketches"):
        given.recommend_k_joinable_tables(pd.DataFrame({"city": ["Paris", "Berlin"]}))
    with pytest.raises(lids.LidsError, match="needs embeddings"):
        given.recommend_k_unionable_tables("towns")
    before = quads(given)
    with pytest.raises(lids.LidsError, match="without sketches"):
        lids.get_sIND("given", verify=False)
    assert quads(given) == before


def test_what_is_no_whole_export_is_refused_and_leaves_nothing(graph_of, tmp_path):
    graph = graph_of({"t.csv": "a,b\n1,x\n2,y\n"})
    texts = {}
    for suffix in (".nq", ".ttl", ".owl"):
        graph.export(tmp_path / f"whole{suffix}")
        texts[suffix] = (tmp_path / f"whole{suffix}").read_text()
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    rdf = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    spoiled = {
        "short.nq": "".join(texts[".nq"].splitlines(keepends=True)[:20]),
        "short.owl": texts[".owl"][:-200],
        "sorted.ttl": texts[".ttl"] + "<http://kglids.org/resource/x> a kglids:Table .",
        "foreign.ttl": "<urn:a> <urn:b> <urn:c> .",
        "empty.jsonld": "",
        "deep.jsonld": '{"urn:a":' * 100_000 + "1" + "}" * 100_000,
        "terms.trig": "<u:a> <u:b> " + "<<( <u:a> <u:b> " * 200_000 + "1" + " )>>" * 200_000 + ".",
        "settings.nq": texts[".nq"].replace("paths=[", "paths={"),
        "bomb.owl": f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><rdf:RDF {rdf}>&e12;</rdf:RDF>',
    }
    for name, text in spoiled.items():
        (tmp_path / name).write_text(text)
        with pytest.raises(lids.LidsError, match=f"Cannot import .*{name}"):
            lids.import_graph(tmp_path / name)
    (tmp_path / "new.nq").write_text(texts[".nq"].replace('Version> "2"', 'Version> "99"'))
    with pytest.raises(GraphFormatError, match="Upgrade LiDS"):
        lids.import_graph(tmp_path / "new.nq")
    before = quads(graph)
    done = run_lids("import", tmp_path / "whole.nq", "--name", "lake")
    assert done.returncode == 1 and "already a graph" in done.stderr
    assert graph_names() == ["lake"] and quads(graph) == before
