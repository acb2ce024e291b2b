"""Follow a table into scikit-learn's transformers and models, and those built like them."""

import re
from dataclasses import dataclass

from . import fitted_models, labels
from .indexing import columns, narrow, remove
from .trace import Invocation
from .values import ARRAY, FRAME, FrameValue, Instance, Marker, Object, Value, as_table, leaves
from .views import View

_MAX_STEPS = 300
OPERATION_CLASSES = {
    "SimpleImputer": "SimpleImputer",
    "Imputer": "SimpleImputer",
    "CategoricalImputer": "SimpleImputer",
    "MeanMedianImputer": "SimpleImputer",
    "KNNImputer": "KNNImputer",
    "KNN": "KNNImputer",
    "IterativeImputer": "IterativeImputer",
    "MICE": "IterativeImputer",
    "StandardScaler": "StandardScaler",
    "MinMaxScaler": "MinMaxScaler",
    "RobustScaler": "RobustScaler",
    **dict.fromkeys(("OneHotEncoder", "LabelBinarizer", "MultiLabelBinarizer"), "OneHotEncoder"),
    **dict.fromkeys(("OrdinalEncoder", "LabelEncoder", "StringIndexer"), "OrdinalEncoder"),
    **dict.fromkeys(("TargetEncoder", "MeanEncoder", "CatBoostEncoder"), "TargetEncoder"),
}
_FITS = frozenset({"fit", "partial_fit"})
_TRANSFORMS = frozenset({"transform", "fit_transform", "inverse_transform", "complete"})
_RESAMPLES = frozenset({"fit_resample", "fit_sample"})
_PREDICTS = frozenset(
    {"predict", "predict_proba", "predict_log_proba", "decision_function", "fit_predict"}
    | {"forecast", "predict_classes", "cross_val_predict"}
)
METHODS = _FITS | _TRANSFORMS | _RESAMPLES | _PREDICTS | {"score"}
VALIDATORS = frozenset(
    {"cross_val_score", "cross_validate", "cross_val_predict", "learning_curve"}
    | {"validation_curve", "permutation_test_score"}
)
# Where each of these takes what a model is to predict.
TARGET_TAKERS: dict[str, tuple[int, str]] = {
    **dict.fromkeys(("OLS", "GLM", "WLS", "Logit", "Probit", "MNLogit"), (0, "endog")),
    **dict.fromkeys(("DMatrix", "Dataset", "Pool"), (1, "label")),
}
_UNSUPERVISED = ("Scaler", "Imputer", "Encoder", "Vectorizer", "Binarizer", "PCA", "Transformer")
_NEW_COLUMNS = (
    "PCA",
    "SVD",
    "TSNE",
    "UMAP",
    "NMF",
    "ICA",
    "Vectorizer",
    "Analysis",
    "Select",
    "RFE",
)


def class_of(value: Value) -> str:
    return value.type.rpartition(".")[2] if isinstance(value, Instance) else ""


def method(estimator: Value, call: Invocation) -> Value:
    """Model `fit`, `transform`, `predict` and their kin, even on an unknown receiver."""
    name = call.name
    data, target = call.table(0, "X", "x"), call.get(1, "y")
    if name == "inverse_transform":
        return Marker.PREDICTION if call.get(0) is Marker.PREDICTION else data
    if name in _FITS or name == "fit_predict":
        fitted_models.record(estimator, call)
    if data is not None:
        data = _Flow(call, target).through(estimator, data)
    if name in _FITS:
        if not class_of(estimator).endswith(_UNSUPERVISED):
            call.trace.predict(target)
        return estimator
    if name in _RESAMPLES:
        return [call.table(0, "X"), as_table(target)]
    if name in _PREDICTS:
        return Marker.PREDICTION
    return as_table(data, ARRAY) if name in _TRANSFORMS else None


def validate(call: Invocation) -> Value:
    """Model `cross_val_score(estimator, X, y)` and the like."""
    target = call.get(2, "y")
    fitted_models.record(call.get(0, "estimator"), call)
    if data := call.table(1, "X"):
        _Flow(call, target).through(call.get(0, "estimator"), data)
    call.trace.predict(target)
    return Marker.PREDICTION if call.name in _PREDICTS else None


def formula(call: Invocation) -> Value:
    """Model `ols("y ~ x", data)`, which names its target, and patsy's matrices."""
    text, data = call.get(0, "formula", "formula_like"), call.table(1, "data")
    if data is None or not isinstance(text, str) or "~" not in text:
        return None
    names = re.findall(r"(?<!\w)\w++(?!\()", text.partition("~")[0])
    target = columns(data, names, call.trace)
    call.trace.predict(target)
    return [target, data.derive(View.blur)] if call.name == "dmatrices" else None


@dataclass
class _Flow:
    call: Invocation
    target: Value
    steps_left: int = _MAX_STEPS  # estimators can contain themselves

    def through(self, estimator: Value, data: FrameValue) -> FrameValue:
        self.steps_left -= 1
        if self.steps_left < 0:
            return data
        if isinstance(estimator, list):
            for step in _estimators(estimator):
                data = self.through(step, data)
            return data
        if isinstance(estimator, Object):
            return self._custom(estimator, data)
        if not isinstance(estimator, Instance):
            return data
        name, trace = class_of(estimator), self.call.trace
        made = Invocation(name, estimator.args, estimator.keywords, trace)
        if "<or>" in made.keywords:
            return self._side_by_side(_estimators(made.keywords["<or>"]), data)
        if name in OPERATION_CLASSES and (name != "KNN" or "impute" in estimator.type):
            only = made.get(None, "variables", "inputCols", "inputCol", "cols")
            views = narrow(data.views, only, trace) if only else data.views
            trace.operate(OPERATION_CLASSES[name], FrameValue(views))
            is_widened = OPERATION_CLASSES[name] == "OneHotEncoder"
            return data.derive(lambda view: view) if is_widened else data
        match name:
            case "Pipeline":
                return self.through([made.args, made.get(None, "steps", "stages")], data)
            case "ColumnTransformer" | "DataFrameMapper":
                return self._by_column(made, data)
            case "FunctionTransformer":
                return as_table(made.apply(made.get(0, "func"), [data.derive()])) or data
            case "TransformedTargetRegressor" if target := as_table(self.target):
                made.apply(made.get(None, "func"), [target])
                self.through(made.get(None, "transformer"), target)
                return self.through(made.get(0, "regressor"), data)
        # Searches, ensembles and unions hand the same data to each estimator that they hold.
        data = self._side_by_side(_estimators([made.args, made.keywords]), data)
        return data.derive(View.blur) if any(part in name for part in _NEW_COLUMNS) else data

    def _side_by_side(self, estimators: list[Value], data: FrameValue) -> FrameValue:
        return as_table([self.through(estimator, data) for estimator in estimators]) or data

    def _custom(self, estimator: Object, data: FrameValue) -> FrameValue:
        for name in ("fit_transform", "transform"):
            if bound := estimator.find(name):
                if name == "transform" and self.call.name not in ("transform", *_PREDICTS):
                    self.call.apply(estimator.find("fit"), [data.derive(), self.target])
                return as_table(self.call.apply(bound, [data.derive()])) or data
        return data

    def _by_column(self, made: Invocation, data: FrameValue) -> FrameValue:
        parts = made.get(0, "transformers", "features")
        trace, rest, outputs = made.trace, data.views, []
        for part in parts if isinstance(parts, list) else ():
            if not isinstance(part, list) or len(part) < 2:
                continue
            transformer, key = part[1::-1] if made.name == "DataFrameMapper" else part[-2:]
            if isinstance(key, Instance) and class_of(key) == "make_column_selector":
                include, exclude = (key.keywords.get(f"dtype_{w}clude") for w in ("in", "ex"))
                views = labels.by_dtype(data.views, include, exclude)
                rest = labels.by_dtype(rest, None, include)
            else:
                views = narrow(data.views, key, trace)
                rest = remove(rest, key, trace)
            if transformer == "drop":
                trace.operate("DropColumns", FrameValue(views))
            elif key != []:
                outputs.append(self.through(transformer, FrameValue(views, FRAME)))
        remainder = made.get(None, "remainder")
        if remainder == "passthrough" or isinstance(remainder, Instance):
            outputs.append(self.through(remainder, FrameValue(rest, FRAME)))
        return as_table(outputs) or data.derive(View.blur)


def _estimators(value: Value) -> list[Value]:
    return [item for item in leaves(value) if isinstance(item, Instance | Object)]
