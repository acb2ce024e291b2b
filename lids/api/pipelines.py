"""KGLiDS's calls about pipelines, and the libraries, models and parameters in them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode

from ..errors import LidsError
from ..graph import Rows
from ..ontology import iris
from .inventory import Inventory, fields_of
from .tasks import MODELS, TASKS, TRANSFORMERS, Task, find_task

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = ["pipeline", "dataset", "author", "date", "votes", "score", "path"]


class Pipelines(Inventory):
    """A result that lists pipelines has one row for each pipeline and dataset of it."""

    def get_pipelines_info(self, author: str = "", show_query: bool = False) -> "pd.DataFrame":
        """List the pipelines, of one author or of all, those with most votes first."""
        found = self._pipelines(show_query)
        return _shown(
            found[found["author"].map(str).str.lower() == author.lower()] if author else found
        )

    def get_most_recent_pipeline(
        self, dataset: str = "", show_query: bool = False
    ) -> "pd.DataFrame":
        dated = self._pipelines(show_query, dataset).dropna(subset="date")
        return _shown(dated.sort_values("date", ascending=False, kind="stable").head(1))

    def get_top_k_scoring_pipelines_for_dataset(
        self, dataset: str = "", k: int | None = None, show_query: bool = False
    ) -> "pd.DataFrame":
        """List the pipelines that have a score, best first, also where lower is better."""
        found = _by_score(self._pipelines(show_query, dataset).dropna(subset="score"))
        return _shown(found if k is None else found.head(_checked(k)))

    def get_pipelines_calling_libraries(
        self, components: Iterable[str], show_query: bool = False
    ) -> "pd.DataFrame":
        """List the pipelines that use all of the APIs named, such as `pandas.read_csv`."""
        found = self._pipelines(show_query)
        for name in [components] if isinstance(components, str) else components:
            users = self._rows("library_uses", show_query, libraries=[iris.api(name)])
            users = users or self._rows("callers", show_query, apis=self._apis(name))
            found = found[found["iri"].isin([row[0] for row in users])]
        return _shown(found)

    def get_pipelines_for_deep_learning(self, show_query: bool = False) -> "pd.DataFrame":
        """List the pipelines that are tagged so, or that use a deep learning library."""
        found = self._pipelines(show_query)
        return _shown(found[found["iri"].isin(self._taking_on(TASKS["deep learning"], show_query))])

    def get_pipelines_by_tags(self, tag: str = "", show_query: bool = False) -> "pd.DataFrame":
        """Count the pipelines of each tag, or of those tags that contain `tag`."""
        counts = self._rows("tags", show_query)
        return Rows(counts.columns, [r for r in counts if tag.lower() in r[0].lower()]).to_frame()

    def show_pipeline_usage_by_task(self, show_query: bool = False) -> "pd.DataFrame":
        counts = [(name, len(self._taking_on(task, show_query))) for name, task in TASKS.items()]
        return Rows(["task", "pipelines"], sorted(counts, key=lambda row: -row[1])).to_frame()

    def search_classifier(self, dataset: str = "", show_query: bool = False) -> "pd.DataFrame":
        """List each use of a classifier, in the best-scoring pipelines first."""
        uses = self._class_uses(TASKS["classification"].classes, show_query, dataset)
        return _shown(_by_score(uses).rename(columns={"name": "classifier"}), "classifier")

    def get_top_scoring_ml_model(
        self, dataset: str = "", show_query: bool = False
    ) -> "pd.DataFrame":
        """List the models in the best-scoring pipeline of a dataset, or of each dataset."""
        uses = _by_score(self._class_uses(MODELS, show_query, dataset).dropna(subset="score"))
        best = uses.groupby("dataset_iri", dropna=False)["iri"].transform("first")
        return _shown(uses[uses["iri"] == best].rename(columns={"name": "model"}), "model")

    def get_hyperparameters(self, classifier: Any, show_query: bool = False) -> "pd.DataFrame":
        """Give the parameters of one row of `search_classifier`, with their values as code."""
        row, pipelines = fields_of(classifier), self._pipelines(show_query=False)
        key, name = "path" if "path" in row else "pipeline", row.get("classifier", row.get("model"))
        if key not in row or name is None:
            raise LidsError("Give a row of search_classifier, which names a pipeline and a model.")
        chosen = map(NamedNode, pipelines.loc[pipelines[key] == row[key], "iri"].unique())
        return self._rows(
            "hyperparameters", show_query, pipelines=chosen, api=iris.api(name)
        ).to_frame()

    def get_most_popular_parameters(
        self, library: str, parameters: str | Iterable[str] = "all", show_query: bool = False
    ) -> "pd.DataFrame":
        """Count the pipelines that pass each value to a class, a function or a module's members."""
        found = self._rows("popular_parameters", show_query, apis=self._apis(library)).to_frame()
        is_named = (found["api"] == library) | found["api"].map(str).str.endswith(f".{library}")
        found = found[is_named] if is_named.any() else found  # a class, without its methods
        if parameters != "all":
            wanted = [parameters] if isinstance(parameters, str) else list(parameters)
            found = found[found["parameter"].isin(wanted)]
        order = ["pipelines", "api", "parameter", "value"]
        return found.sort_values(order, ascending=[False, True, True, True], ignore_index=True)

    def get_top_k_library_used(
        self, dataset: str = "", k: int = 5, show_query: bool = False
    ) -> "pd.DataFrame":
        """Count the pipelines that use each library."""
        if not dataset:
            return self._rows("library_counts", show_query).to_frame().head(_checked(k))
        datasets = map(NamedNode, self._find_datasets(dataset))
        counts = self._rows("library_counts_of_datasets", show_query, datasets=datasets)
        return counts.to_frame().head(_checked(k))

    def get_top_used_libraries(
        self, k: int = 5, task: str = "classification", show_query: bool = False
    ) -> "pd.DataFrame":
        """List the uses of the `k` libraries that most pipelines take for a task."""
        uses = self._task_uses(task, show_query).to_frame().rename(columns={"name": "module"})
        uses["library"] = [name.partition(".")[0] for name in uses["module"]]
        uses["users"] = uses.groupby("library")["iri"].transform("nunique")
        uses = self._pipelines(show_query).merge(uses, on="iri")
        uses = uses.sort_values(["users", "library", "module"], ascending=[False, True, True])
        top = uses["library"].unique()[: _checked(k)]
        return _shown(uses[uses["library"].isin(top)], "library", "module")

    def show_top_k_models_by_task(
        self, task: str = "classification", k: int = 5, show_query: bool = False
    ) -> "pd.DataFrame":
        uses = self._task_uses(task, show_query).to_frame()
        counts = uses.groupby("name").size().sort_values(ascending=False, kind="stable")
        return counts.head(_checked(k)).rename_axis("model").reset_index(name="pipelines")

    def recommend_transformations(self, show_query: bool = False) -> "pd.DataFrame":
        """List each use of a preprocessing class, the commonest classes first."""
        uses = self._class_uses(TRANSFORMERS, show_query).rename(columns={"name": "transformation"})
        uses["users"] = uses.groupby("transformation")["iri"].transform("nunique")
        uses = uses.sort_values(["users", "transformation"], ascending=[False, True])
        return _shown(uses, "transformation")

    def _rows(self, name: str, show_query: bool, /, **bindings: Any) -> Rows:
        return self.run_stored(f"inventory/{name}", show_query=show_query, **bindings)

    def _pipelines(self, show_query: bool, dataset: str = "") -> "pd.DataFrame":
        found = self._rows("pipelines", show_query).to_frame()
        datasets = self._rows("dataset_labels", False).to_frame().set_index("iri")
        found["dataset"] = found["dataset_iri"].map(datasets["dataset"])
        found["lower_is_better"] = found["dataset_iri"].map(datasets["lower_is_better"]).eq(True)
        found = found.astype({"votes": "Int64", "score": float})
        if dataset:
            found = found[found["dataset_iri"].isin(self._find_datasets(dataset))]
        return found.sort_values(["votes", "path", "dataset_iri"], ascending=[False, True, True])

    def _class_uses(self, pattern: str, show_query: bool, dataset: str = "") -> "pd.DataFrame":
        uses = self._rows("class_uses", show_query, pattern=pattern).to_frame().sort_values("name")
        return self._pipelines(show_query, dataset).merge(uses, on="iri")

    def _task_uses(self, name: str, show_query: bool) -> Rows:
        task = find_task(name)
        if task.libraries:
            return self._rows("library_uses", show_query, libraries=task.libraries)
        return self._rows("class_uses", show_query, pattern=task.classes)

    def _taking_on(self, task: Task, show_query: bool) -> list[str]:
        signs = {"tags": task.tags, "pattern": task.classes, "libraries": task.libraries}
        return [iri for (iri,) in self._rows("task_pipelines", show_query, **signs)]

    def _apis(self, name: str) -> list[NamedNode]:
        return [NamedNode(api) for (api,) in self._rows("apis", False, name=name)]


def _by_score(pipelines: "pd.DataFrame") -> "pd.DataFrame":
    merit = pipelines["score"].where(pipelines["lower_is_better"], -pipelines["score"])
    return pipelines.assign(merit=merit).sort_values("merit", kind="stable")


def _shown(pipelines: "pd.DataFrame", *first: str) -> "pd.DataFrame":
    return pipelines[[*first, *_SHOWN]].reset_index(drop=True)


def _checked(k: int) -> int:
    if k < 1:
        raise LidsError("k must be 1 or more.")
    return k
