"""How a pipeline shows which task it takes on."""

from dataclasses import dataclass

from pyoxigraph import NamedNode

from ..errors import LidsError
from ..ontology import iris

_NOTHING = "^$"


@dataclass(frozen=True)
class Task:
    tags: str  # a pattern
    classes: str = _NOTHING  # a pattern over full names
    library_names: tuple[str, ...] = ()

    @property
    def libraries(self) -> list[NamedNode]:
        return [iris.api(name) for name in self.library_names]


TASKS = {
    "classification": Task(
        "classification",
        r"Classifier(CV)?$|\.(\w*SVC|LogisticRegression(CV)?|\w+NB|Perceptron|NearestCentroid"
        r"|\w+DiscriminantAnalysis|Logit|Probit)$",
    ),
    "regression": Task(
        "(^|linear )regression",
        r"Regressor$|\.(\w*SVR|(Linear|Isotonic|ARD|PLS)Regression|\w*(Ridge|Lasso|ElasticNet|Lars)"
        r"(CV)?|[OWG]LS)$",
    ),
    "clustering": Task(
        "clustering|k-means", r"^sklearn\.(cluster|mixture)\.|\.(\w*KMeans|H?DBSCAN|KModes)$"
    ),
    "visualization": Task(
        "visuali[sz]ation",
        library_names=("matplotlib", "seaborn", "plotly", "bokeh", "altair", "folium", "plotnine"),
    ),
    "cleaning": Task("cleaning", "Imputer$"),
    "deep learning": Task(
        "deep learning|neural network",
        library_names=("tensorflow", "keras", "torch", "flax", "fastai", "transformers"),
    ),
}
MODELS = "|".join(TASKS[task].classes for task in ("classification", "regression", "clustering"))
TRANSFORMERS = r"^(sklearn\.(preprocessing|impute)|category_encoders|feature_engine)\."


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise LidsError(f"{name!r} is no task; choose from {', '.join(TASKS)}.")
    return TASKS[name]
