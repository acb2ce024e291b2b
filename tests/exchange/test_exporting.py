import shutil
import subprocess
from pathlib import Path

import pytest
import rdflib
from rdflib import OWL, RDF, RDFS

import lids
from lids import ontology
from lids.exchange.formats import FORMATS
from lids.ontology.terms import PREFIXES, SKETCHES, VECTORS
from tests.support import run_lids

PARSERS = {".owl": "xml", ".ttl": "turtle", ".nq": "nquads", ".trig": "trig", ".jsonld": "json-ld"}
JARS = Path("/usr/share/java")
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java: install a JDK")


def load(path):
    dataset = rdflib.Dataset(default_union=True)
    dataset.parse(path, format=PARSERS[path.suffix])
    return dataset


def used(dataset, terms):
    return {term for term in terms if (None, rdflib.URIRef(term.value), None) in dataset}


def test_another_library_reads_every_format_and_finds_no_secret(graph, tmp_path):
    table = rdflib.URIRef(PREFIXES["kglids"] + "Table")
    for suffix in FORMATS:
        graph.export(path := tmp_path / f"out{suffix}")
        exported = load(path)
        assert len(set(exported.subjects(RDF.type, table))) == len(graph.get_tables_info())
        assert not used(exported, SKETCHES)
        assert bool(used(exported, VECTORS)) == (suffix != ".owl")
        for secret in ("PLANTED-SECRET", "RARE-CELL", "Berlni"):
            assert secret not in path.read_text()
    graph.export(tmp_path / "out.owl", embeddings=True)
    assert used(load(tmp_path / "out.owl"), VECTORS)


def test_the_sketches_and_vectors_are_those_of_the_ontology():
    declared = rdflib.Graph().parse(ontology.SOURCE)
    for name, terms in (("hasSketch", SKETCHES), ("hasVector", VECTORS)):
        below = declared.transitive_subjects(
            RDFS.subPropertyOf, rdflib.URIRef(PREFIXES["data"] + name)
        )
        assert set(map(str, below)) == {term.value for term in terms}


def test_everything_in_an_owl_file_has_one_label(graph, tmp_path):
    graph.export(tmp_path / "out.owl")
    exported = load(tmp_path / "out.owl")
    named = {s for s in exported.subjects(RDF.type) if isinstance(s, rdflib.URIRef)}
    assert {s for s in named if len(set(exported.objects(s, RDFS.label))) != 1} == set()
    assert (None, OWL.imports, None) not in exported


def test_one_dataset_says_nothing_of_the_others(graph, tmp_path):
    graph.export(path := tmp_path / "shop.nq", dataset="shop")
    for word in ("/private/towns.csv>", "towns.csv/", "salary", "xgboost", "titanic", "odd"):
        assert word not in path.read_text()
    with pytest.warns(lids.LidsWarning, match="no sketches"):
        shop = lids.import_graph(path)
    assert shop.get_tables_info()["table"].tolist() == ["cities", "orders"]
    assert shop.get_operations()["operation"].tolist() == ["Fillna"]
    assert shop.query(
        "ASK { [] data:hasInferredKey/data:hasKeyPart/data:hasReferencedColumn [] }"
    ).answer[0]
    assert shop.query(
        "ASK { [] pipeline:callsFunction/kglids:isPartOf+/schema:name 'pandas' }"
    ).answer[0]
    with pytest.raises(lids.LidsError, match="nearest are: shop"):
        graph.export(path, dataset="shpo")


def test_control_characters_leave_xml_well_formed(graph_of, tmp_path):
    graph = graph_of({"t.jsonl": '{"a\\u0007b": 1, "c\\rd": 2}\n'})
    graph.export(path := tmp_path / "out.owl")
    assert {"a\\x07b", "c\\rd"} <= set(map(str, load(path).objects()))
    before = path.read_bytes()
    with pytest.raises(lids.LidsError, match=r"back up to \.nq"):
        graph.export(path, backup=True)
    assert path.read_bytes() == before
    assert {each.name for each in tmp_path.iterdir()} == {"lake", "out.owl"}


def test_the_command(graph_of, tmp_path):
    graph_of({"t.csv": "a\n1\n"})
    assert run_lids("export", "--ontology", tmp_path / "o.ttl").returncode == 0
    assert len(load(tmp_path / "o.ttl")) == len(rdflib.Graph().parse(ontology.SOURCE))
    for arguments, status, message in [
        (["lake", tmp_path / "lake/t.csv"], 1, "ends in one of .owl"),
        (["lake", tmp_path / "no/x.nq"], 1, "Cannot write"),
        (["lake"], 2, "NAME and the FILE"),
    ]:
        done = run_lids("export", *arguments)
        assert (done.returncode, message in done.stderr) == (status, True), done.stderr


@needs_java
@pytest.mark.skipif(
    not (JARS / "owlapi-apibinding.jar").exists(), reason="needs Debian's libowlapi-java"
)
def test_owlapi_finds_exports_in_the_dl_profile(graph, tmp_path):
    files = [tmp_path / name for name in ("a.owl", "b.ttl", "c.owl", "d.owl", "spoiled.ttl")]
    graph.export(files[0])
    graph.export(files[1], embeddings=False)
    graph.export(files[2], dataset="shop", embeddings=True)
    lids.export_ontology(files[3])
    files[4].write_text(files[1].read_text() + "<urn:a> a <urn:Undeclared> .")
    needed = "owlapi-[aipr]*[a-z] rdf4j* guava caffeine slf4j-api slf4j-nop hppcrt commons-* xz"
    needed += " *inject* http*"
    jars = [str(jar) for name in needed.split() for jar in JARS.glob(f"{name}.jar")]
    program = ["java", "-cp", ":".join(jars), Path(__file__).with_name("Profile.java"), *files]
    done = subprocess.run(program, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *sound, spoiled = (line.split(" ", 3) for line in done.stdout.splitlines())
    assert [line[1:] for line in sound] == [["0", "0", "null"]] * 4
    assert int(sound[0][0]) > 100 and int(spoiled[2]) > 0


@needs_java
def test_hermit_finds_an_export_consistent(graph, tmp_path):
    import owlready2

    graph.export(tmp_path / "out.owl")
    world = owlready2.World()
    assert len(list(world.get_ontology((tmp_path / "out.owl").as_uri()).load().individuals())) > 100
    owlready2.sync_reasoner_hermit(world, debug=0)
    assert list(world.inconsistent_classes()) == []
