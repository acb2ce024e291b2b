"""KGLiDS's calls."""

import pytest

import lids
from tests.support import kaggle_dump

LOGISTIC = "sklearn.linear_model.LogisticRegression"
RAIN = "Rain,\nagain"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dump")
    for name, content in kaggle_dump().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", str(tmp_path_factory.mktemp("home")))
        built = lids.KnowledgeGraph("dump")
        built.ingest(folder, jobs=0)
    return built


CALLS = [
    ("show_graph_info", [], "datasets pipelines tables columns", [[7, 7, 6, 12]]),
    ("get_tables_info", ["bo/cars"], "dataset table rows columns", [["cars", "train", 2, 2]]),
    ("get_table_info", [{"Dataset": "rain", "Table": "train"}], "dataset rows", [["rain", 2]]),
    ("get_pipelines_info", ["ANN"], "pipeline dataset", [["One", "cars"], ["Two", "titanic"]]),
    ("get_most_recent_pipeline", [], "pipeline", [[RAIN]]),
    ("get_top_k_scoring_pipelines_for_dataset", ["rain"], "score", [[0.3], [0.9]]),
    ("get_top_scoring_ml_model", ["rain"], "model score", [[LOGISTIC, 0.3]]),
    ("get_pipelines_calling_libraries", [["kagglehub", "pandas.read_csv"]], "pipeline", [["pets"]]),
    ("get_pipelines_calling_libraries", [["kagglehub", "sklearn.preprocessing"]], "pipeline", []),
    ("get_pipelines_for_deep_learning", [], "pipeline", [["Houses"]]),
    ("get_pipelines_by_tags", ["learn"], "tag pipelines", [["deep learning", 1]]),
    ("search_classifier", ["rain"], "pipeline classifier", [[RAIN, LOGISTIC], ["Dry", LOGISTIC]]),
    ("search_classifier", ["titanic"], "classifier", []),
    (
        "get_hyperparameters",
        [{"Pipeline": "Dry", "Classifier": LOGISTIC}],
        "parameter value",
        [["C", "5"]],
    ),
    (
        "get_most_popular_parameters",
        ["LogisticRegression"],
        "value pipelines",
        [["2", 4], ["5", 1]],
    ),
    ("get_top_k_library_used", ["", 2], "library pipelines", [["pandas", 7], ["sklearn", 6]]),
    ("get_top_k_library_used", ["pets"], "library", [["kagglehub"], ["pandas"]]),
    ("get_top_used_libraries", [1, "regression"], "library pipeline", [["sklearn", "Two"]]),
    ("show_top_k_models_by_task", [], "model pipelines", [[LOGISTIC, 5]]),
    ("show_pipeline_usage_by_task", [], "pipelines", [[5], [1], [1], [0], [0], [0]]),
    (
        "recommend_transformations",
        [],
        "transformation",
        [["sklearn.preprocessing.StandardScaler"]] * 6,
    ),
]


@pytest.mark.parametrize(("call", "arguments", "columns", "expected"), CALLS)
def test_each_call_answers_and_shows_its_query(graph, capsys, call, arguments, columns, expected):
    found = getattr(graph, call)(*arguments, show_query=True)
    assert found[columns.split()].to_numpy().tolist() == expected
    assert "SELECT" in capsys.readouterr().out


def test_a_row_of_one_result_goes_into_the_next(graph):
    best = graph.search_classifier("rain").iloc[0]
    assert graph.get_hyperparameters(best)["value"].tolist() == ["2"]
    assert graph.get_table_info(graph.get_tables_info().iloc[0])["dataset"].tolist() == ["cars"]


def test_an_empty_graph_gives_empty_results_with_their_columns(graph_of):
    empty = graph_of({"notes.txt": "nothing"})
    for call, arguments, columns, _ in CALLS:
        if not arguments:
            assert set(columns.split()) <= set(getattr(empty, call)().columns)
    assert empty.get_tables_info().empty
    assert empty.get_top_scoring_ml_model().empty
    assert empty.get_top_used_libraries().empty


def test_an_unknown_name_gets_the_nearest(graph):
    with pytest.raises(lids.LidsError, match="nearest are: rain"):
        graph.get_tables_info("rainn")
