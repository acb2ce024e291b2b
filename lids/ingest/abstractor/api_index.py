"""Look up kinds, parameter names and return types in the shipped index of common libraries."""

import zipfile
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec

from .model import ApiKind

SELF = "Self"
# Other names of a library's modules. Calls keep the name that the notebook uses.
_MIRRORS = {
    "tensorflow.keras": "keras",
    "tensorflow.python.keras": "keras",
    "sklearn.cross_validation": "sklearn.model_selection",
    "sklearn.grid_search": "sklearn.model_selection",
    "modin.pandas": "pandas",
    "dask.dataframe": "pandas",
    "cudf": "pandas",
}


class ApiEntry(NamedTuple):
    kind: Literal["module", "class", "function", "property", "alias"]
    parameters: str = ""  # the positional ones, separated by spaces
    result: str = ""  # the class returned, or the name that an alias stands for
    bases: str = ""  # a class's ancestors, nearest first, separated by spaces


@cache
def _archive() -> zipfile.ZipFile:
    from io import BytesIO

    return zipfile.ZipFile(BytesIO((files(__package__) / "api_index.zip").read_bytes()))


@cache
def _libraries() -> frozenset[str]:
    return frozenset(name.removesuffix(".json") for name in _archive().namelist())


@cache
def _entries(library: str) -> dict[str, ApiEntry]:
    return msgspec.json.decode(_archive().read(f"{library}.json"), type=dict[str, ApiEntry])


def has_library(library: str) -> bool:
    return library in _libraries()


def _own(name: str) -> ApiEntry | None:
    library = name.partition(".")[0]
    return _entries(library).get(name) if has_library(library) else None


@lru_cache(maxsize=1 << 15)
def public_name(name: str) -> str:
    """Return the name under which a library documents `name`."""
    if name.startswith("tensorflow.keras."):
        return f"tensorflow.{public_name(name.removeprefix('tensorflow.'))}"
    entry = _own(name)
    return entry.result if entry and entry.kind == "alias" else name


@lru_cache(maxsize=1 << 15)
def lookup(name: str) -> ApiEntry | None:
    for mirror, original in _MIRRORS.items():
        if f"{name}.".startswith(f"{mirror}."):
            name = original + name.removeprefix(mirror)
    if entry := _own(public_name(name)):
        return entry
    owner, _, member = name.rpartition(".")
    owner = public_name(owner)
    if parent := _own(owner):
        for base in (owner, *parent.bases.split()):
            if entry := _own(f"{base}.{member}"):
                return entry
    return None


def is_class(name: str) -> bool:
    """Outside the index, go by the convention that classes are capitalised."""
    entry = lookup(name)
    return entry.kind == "class" if entry else name.rpartition(".")[2][:1].isupper()


def kind_of(name: str, *, called: bool, has_members: bool) -> ApiKind:
    if "." not in name:
        return "Library"
    if is_class(name):
        return "Class"
    if entry := lookup(name):
        return "Package" if entry.kind == "module" else "Function"
    if called:
        return "Function"
    return "Package" if has_members else "API"
