"""Every call and command takes the same reading options, and a graph keeps them."""

import pytest
from click.testing import CliRunner

import lids
from lids.cli import lids as command
from tests.support import quads

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")

ROWS = [
    f"{n}!{['Muğla', 'Şile'][n % 2]}!{n % 7 + n % 2 * 9 if n % 9 else ''}" for n in range(1, 61)
]
CONTENT = "\n".join(["a!b!c", "id!şehir!size", *ROWS]).encode("cp1254")
OPTIONS = {"sep": "!", "encoding": "cp1254", "header": 2}


@pytest.mark.parametrize(
    "call",
    [
        lids.read_table,
        lids.profile,
        lids.recommend_cleaning_operations,
        lids.recommend_transformation_operations,
        lambda p, **o: lids.apply_cleaning_operations({"Cleaning Operation": "Fillna"}, p, **o),
        lambda p, **o: lids.Preparer(**o).fit(p).transform(p),
        lambda p, **o: lids.explore_table(p, "size", 2, **o).findings,
        lambda p, **o: lids.match_columns(p, p, **o),
        lambda p, **o: lids.enrich(p.parent, "t", jobs=0, **o),
    ],
)
def test_options_make_an_odd_file_read_as_a_clean_one(lake, call):
    clean = "\n".join(["id!şehir!size", *ROWS]).replace("!", ",")
    expected = call(lake({"t.csv": clean}, "clean") / "t.csv")
    assert len(expected) and call(lake({"t.csv": CONTENT}) / "t.csv", **OPTIONS).equals(expected)


@pytest.mark.parametrize("verb", ["profile", "prepare", "explore", "ingest", "sind"])
def test_commands_take_the_options(lake, verb, monkeypatch):
    monkeypatch.chdir(lake({"t.csv": CONTENT}))
    given = [f"--{name}={value}" for name, value in OPTIONS.items()]
    done = CliRunner().invoke(command, [verb, "t.csv", *given, "--type", "şehir=string"])
    assert done.exit_code == 0 and "no table has a column" not in done.output


def test_a_graph_keeps_the_options_until_they_are_taken_back(graph_of, lake):
    graph = graph_of({"t.csv": CONTENT}, **OPTIONS)
    before = quads(graph)
    assert graph.ingest(jobs=0).unchanged == 1 and quads(graph) == before
    path = lake({"t.csv": CONTENT + b"\n61!Van!3"}) / "t.csv"
    graph.ingest(jobs=0, sep="!")
    assert list(lids.enrich("lake", "t")["şehir"][-2:]) == ["Muğla", "Van"]
    assert lids.explore_table(path, "şehir", 1, graph="lake").focus == ["şehir"]
    graph.ingest(jobs=0, header=False)
    assert graph.get_tables_info()["rows"][0] == 63
    graph.ingest(jobs=0, header="auto", sep="auto", encoding="auto")
    assert graph.query("ASK { [] data:hasReadingOptions [] }")["answer"].tolist() == [False]


@pytest.mark.parametrize("bad", [{"sep": ";;"}, {"encoding": "klingon"}, {"header": 0}])
def test_bad_options_are_explained(lake, bad):
    with pytest.raises(lids.LidsError, match=next(iter(bad))):
        lids.read_table(lake({"t.csv": CONTENT}) / "t.csv", **bad)
    with pytest.raises(TypeError, match="separator"):
        lids.read_table("t.csv", separator=";")


def test_describing_a_file_again_keeps_what_was_saved(graph_of, tmp_path, monkeypatch):
    graph, path = graph_of({"t.csv": CONTENT}, **OPTIONS), tmp_path / "lake/t.csv"
    lids.explore_table(path, "size", 2, graph="lake").record("lake")
    lids.recommend_cleaning_operations(path, graph=graph, save=True)
    lids.confirm_key("lake", "t", "id")
    before = quads(graph)
    monkeypatch.setattr("lids.ingest.run.DESCRIPTION_VERSION", 99)
    assert graph.ingest(jobs=0).read == 1
    assert quads(graph) == before


def test_a_models_folder_may_lack_any_model(tmp_path, lake):
    (tmp_path / "models/sind").mkdir(parents=True)
    path = lake({"t.csv": CONTENT}) / "t.csv"
    with pytest.raises(lids.LidsError, match="holds no models"):
        lids.recommend_cleaning_operations(path, models=tmp_path / "models", **OPTIONS)
    (tmp_path / "models/sind/CARD.md").touch()
    assert len(lids.recommend_cleaning_operations(path, models=tmp_path / "models", **OPTIONS))
