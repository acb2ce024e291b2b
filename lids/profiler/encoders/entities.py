"""Find named entities in cells with a spaCy pipeline."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lids.errors import LidsError

from .versions import combine_versions, hash_files

# The shipped pipeline uses each kind's first label. The rest are OntoNotes's and WikiNER's.
# Dates, amounts, nationalities and languages are entities there, but are not proper names.
LABELS_OF_KIND = {
    "person": ("PERSON", "PER"),
    "place": ("LOC", "GPE", "FAC"),
    "organisation": ("ORG",),
    "product": ("PRODUCT",),
    "work": ("WORK_OF_ART", "LAW"),
    "event": ("EVENT",),
    "other": ("MISC",),
}
_KIND_OF_LABEL = {label: kind for kind, labels in LABELS_OF_KIND.items() for label in labels}
_LONGEST_CELL = 80
_PLUGINS_THAT_NEED_TORCH = ("spacy_transformers", "spacy_curated_transformers", "spacy_stanza")


class EntityFinder:
    """Loads `pipeline`, a package name or a folder, when it is first asked."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline

    def find_kinds(self, cells: Sequence[str]) -> list[str | None]:
        """Return for each cell the kind of entity that makes up most of it, if any does."""
        return [_main_kind(doc) for doc in self._nlp.pipe(map(tidy_cell, cells))]

    @cached_property
    def _nlp(self) -> Any:
        with _torch_hidden():
            import spacy
        try:
            nlp = spacy.load(
                Path(self._pipeline).expanduser() if _is_folder(self._pipeline) else self._pipeline
            )
        except (OSError, ValueError, ImportError) as error:
            raise LidsError(f"Cannot load the spaCy pipeline {self._pipeline}: {error}") from error
        if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise LidsError(f"The spaCy pipeline {self._pipeline} does not find entities.")
        return nlp


def tidy_cell(cell: str) -> str:
    """Return a cell's start, with single spaces between its words."""
    text = cell[:_LONGEST_CELL].replace("_", " ").encode(errors="replace").decode()
    return " ".join(text.split())


def pipeline_version(pipeline: str) -> str:
    """Identify another spaCy pipeline without importing spaCy."""
    if _is_folder(pipeline):
        return hash_files(Path(pipeline).expanduser())
    spec = find_spec(pipeline) if pipeline.isidentifier() else None
    if spec and spec.origin and (meta := Path(spec.origin).with_name("meta.json")).is_file():
        return combine_versions(meta.read_text("utf-8"))
    raise LidsError(
        f"{pipeline!r} is neither an installed spaCy pipeline nor a folder that holds one."
    )


def _is_folder(pipeline: str) -> bool:
    return Path(pipeline, "config.cfg").expanduser().is_file()


def _main_kind(doc: Any) -> str | None:
    names = [entity for entity in doc.ents if entity.label_ in _KIND_OF_LABEL]
    if not names or 2 * sum(len(name.text) for name in names) < len(doc.text):
        return None
    return _KIND_OF_LABEL[max(names, key=lambda name: len(name.text)).label_]


@contextmanager
def _torch_hidden() -> Iterator[None]:
    """Keep this thread from importing torch, which would double the time to import spaCy.

    spaCy treats torch as optional. It stays importable afterwards, and in other threads.
    """
    if any(find_spec(plugin) for plugin in _PLUGINS_THAT_NEED_TORCH):
        yield
        return
    thread = threading.get_ident()

    class Refusal:
        def find_spec(self, name: str, path: object = None, target: object = None) -> None:
            if name == "torch" and threading.get_ident() == thread:
                raise ModuleNotFoundError("torch is not needed here", name=name)

    refusal = Refusal()
    sys.meta_path.insert(0, refusal)
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
