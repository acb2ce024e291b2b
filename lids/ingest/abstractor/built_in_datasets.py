"""The datasets that come with libraries, such as `load_iris()` and `sns.load_dataset("tips")`."""

import re

from .model import BUILT_IN
from .trace import Invocation
from .values import ARRAY, FRAME, SERIES, FrameValue, Instance, Value, as_names

_BUNCH = "sklearn.utils.Bunch"
_TARGET = "target"
# The dataset's name is in the function's, or else is its first argument.
_LOADERS = re.compile(
    r"sklearn\.datasets\.(?:\w+\.)?(?:fetch_openml|(?:load|fetch)_(?!files|svmlight|sample)(\w+))"
    r"|(?:tensorflow\.)?keras\.datasets\.(\w+)\.load_data"
    r"|plotly\.(?:express\.)?data\.(\w+)|vega_datasets\.data\.(\w+)"
    r"|statsmodels\.(?:api\.)?datasets\.(?:get_rdataset|(\w+)\.load(?:_pandas)?)"
    r"|(?:seaborn|datasets)\.load_dataset|pydataset\.data|pycaret\.datasets\.get_data"
    r"|tensorflow_datasets\.load"
)
_GIVE_FRAMES = ("seaborn", "plotly", "vega_datasets", "pydataset", "pycaret")
_FILE_FORMATS = ("csv", "json", "parquet", "text")  # Hugging Face's names for the user's own files


def load(full_name: str, call: Invocation) -> Value:
    """Record the dataset that the call loads, if it loads one, and return it."""
    if "data" not in full_name or not (found := _LOADERS.fullmatch(full_name)):
        return None
    names = list(filter(None, found.groups())) or as_names(call.get(0, "name", "dataname", "path"))
    if not names or names[0] in _FILE_FORMATS:
        return None
    library = full_name.removeprefix("tensorflow.").partition(".")[0]
    if not (view := call.trace.read(f"{BUILT_IN}{library}/{names[0]}")):
        return None
    whole = call.trace.frame_of([view], FRAME)
    if library in _GIVE_FRAMES:
        return whole
    if library == "statsmodels":
        return Instance(_BUNCH, keywords={"data": whole})
    if library != "sklearn":
        return None
    is_frame = call.keywords.get("as_frame") is True or call.name == "fetch_openml"
    data = call.trace.frame_of([view.drop([_TARGET])], FRAME if is_frame else ARRAY)
    target = FrameValue((view.pick([_TARGET]),), SERIES if is_frame else ARRAY)
    if call.keywords.get("return_X_y") is True:
        return [data, target]
    return Instance(_BUNCH, keywords={"data": data, "target": target, "frame": whole})


def member(bunch: Instance, name: Value) -> Value:
    """Return `bunch.data` or `bunch["data"]`."""
    return bunch.keywords.get(name) if bunch.type == _BUNCH and isinstance(name, str) else None
