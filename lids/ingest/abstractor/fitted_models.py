"""Name the model that a fit trains, through the pipelines and searches around it."""

import re

from . import api_index
from .trace import Invocation
from .values import Api, Instance, Object, Value, leaves

_DEEPEST = 8  # estimators can contain themselves
# These only tune, calibrate or repeat the model that they are given.
_WRAPPER = re.compile(
    r"\w+SearchCV|CalibratedClassifierCV|TransformedTargetRegressor|One[Vv]s\w+Classifier"
    r"|MultiOutput\w+|CrossValidator|TrainValidationSplit"
)
_NO_MODEL = re.compile(
    r"^(?:scipy|category_encoders|feature_engine|fancyimpute)\."
    r"|\.(?:preprocessing|impute|compose|decomposition|manifold|feature\w*|\w+_sampling)\."
    r"|(?:Scaler|Imputer|Encoder|Vectorizer|izer|PCA|Transformer|Generator|UMAP|Union)$"
)
_FORMULA_MODELS = (
    "OLS WLS GLS GLSAR GLM GEE RLM Logit Probit MNLogit Poisson NegativeBinomial QuantReg MixedLM"
    " PHReg"
)
_BY_FORMULA_FUNCTION = {name.lower(): name for name in _FORMULA_MODELS.split()}
_BOOSTERS = {"xgboost": "XGBoost", "lightgbm": "LightGBM", "catboost": "CatBoost"}


def record(estimator: Value, call: Invocation) -> None:
    call.trace.step.models.update(dict.fromkeys(_names(estimator, _DEEPEST)))


def record_booster(full_name: str, call: Invocation) -> None:
    """Model `xgboost.train(...)` and its kin, which have no estimator."""
    if call.name in ("train", "cv") and (name := _BOOSTERS.get(full_name.partition(".")[0])):
        call.trace.step.models[name] = None


def from_formula(full_name: str) -> Instance | None:
    """Return the model that `smf.ols(...)` or `sm.GLM.from_formula(...)` makes."""
    owner, _, name = full_name.rpartition(".")
    if name == "from_formula":
        return Instance(owner)
    if owner.startswith("statsmodels.formula") and name in _BY_FORMULA_FUNCTION:
        return Instance(f"statsmodels.api.{_BY_FORMULA_FUNCTION[name]}")
    return None


def _names(estimator: Value, depth: int) -> list[str]:
    if isinstance(estimator, Object):
        bases = (Instance(base.name) for base in estimator.lineage() if isinstance(base, Api))
        return [name for base in bases if _has(base, "fit") for name in _names(base, 1)][:1]
    if not (isinstance(estimator, Instance) and depth):
        return []
    name, keywords = estimator.type.rpartition(".")[2], estimator.keywords
    inner: Value
    if "<or>" in keywords:
        inner = keywords["<or>"]
    elif name == "Pipeline":
        steps = next(iter(estimator.args), keywords.get("steps", keywords.get("stages")))
        inner = steps[-1] if isinstance(steps, list) and steps else None
    elif _WRAPPER.fullmatch(name):
        inner = [estimator.args, keywords]
        if name == "TransformedTargetRegressor" and not (estimator.args or "regressor" in keywords):
            return [name]
    else:
        only_transforms = _has(estimator, "transform") and not _has(estimator, "predict")
        is_splitter = _has(estimator, "split") or "model_selection" in estimator.type
        return [] if only_transforms or is_splitter or _NO_MODEL.search(estimator.type) else [name]
    return [found for each in leaves(inner) for found in _names(each, depth - 1)]


def _has(estimator: Instance, method: str) -> bool:
    return api_index.lookup(f"{estimator.type}.{method}") is not None
