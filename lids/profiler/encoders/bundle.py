"""Find the three models on disk, and offer them behind one object."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

from ...errors import LidsError
from ...models import find_model
from .arrays import Floats
from .colr import ColumnEncoder
from .column_features import Sample
from .entities import Entities, EntityFinder
from .recogniser import Recogniser
from .spacy_pipeline import SpacyPipeline
from .text_types import TextClassifier
from .versions import combine_versions, read_version
from .word_vectors import WordVectors

MODELS = ("words", "entities", "colr")

_Model = TypeVar("_Model")


class Encoders:
    """Use `load_encoders` to get one.

    `versions` names the content of each model. Results are comparable only between equal versions.
    """

    def __init__(self, folder: str | Path | None = None, spacy_pipeline: str | None = None) -> None:
        self.folders = {model: find_model(model, folder) for model in MODELS}
        self._other_pipeline = None if spacy_pipeline is None else SpacyPipeline(spacy_pipeline)
        words, entities, colr = (self._read(model, read_version) for model in MODELS)
        other_pipeline = self._other_pipeline.version if self._other_pipeline else ""
        # The other two models read word vectors, so their results change with those.
        self.versions = {
            "words": words,
            "entities": combine_versions(entities, words, other_pipeline),
            "colr": combine_versions(colr, words),
        }

    def embed_label(self, label: str) -> Floats:
        """Return the unit vector of a column's or table's name."""
        return self.words.embed(label)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Return one unit row per short text, in the same space as `embed_label`."""
        return self.words.embed_all(texts)

    def classify_text(self, label: str, values: Sequence[str]) -> tuple[str, str | None]:
        """Return a text column's type, and the kind of entity if it holds names.

        `values` are distinct cells in random order; only the first few are read.
        """
        return self._text_classifier.classify(label, values)

    def embed_column(self, column_type: str, sample: Sample) -> Floats | None:
        """Return 300 numbers of unit length, or None for a boolean column or an empty sample.

        Dates are seconds since 1970. Only embeddings of the same type can be compared.
        """
        return self._column_encoder.embed(column_type, sample)

    @cached_property
    def words(self) -> WordVectors:
        return self._read("words", WordVectors)

    @cached_property
    def _text_classifier(self) -> TextClassifier:
        finder = EntityFinder(self._find_entities)
        return self._read("entities", lambda folder: TextClassifier(folder, self.words, finder))

    @cached_property
    def _recogniser(self) -> Recogniser:
        return self._read("entities", lambda folder: Recogniser(folder / "pipeline"))

    def _find_entities(self, texts: Sequence[str]) -> list[Entities]:
        return (self._other_pipeline or self._recogniser).find_entities(texts)

    @cached_property
    def _column_encoder(self) -> ColumnEncoder:
        return self._read("colr", lambda folder: ColumnEncoder(folder, self.words))

    def _read(self, model: str, read: Callable[[Path], _Model]) -> _Model:
        try:
            return read(self.folders[model])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise LidsError(
                f"The {model} model in {self.folders[model]} is damaged ({error}). "
                "Rebuild it with `lids train`, or reinstall LiDS."
            ) from error


@cache
def load_encoders(folder: str | None = None, spacy_pipeline: str | None = None) -> Encoders:
    """Return the shipped models, or those that `lids train` wrote to `folder`.

    A model that `folder` lacks is the shipped one. `spacy_pipeline` is the name or path of a
    spaCy pipeline that finds entities in place of the shipped one; it needs the extra `spacy`.
    """
    return Encoders(folder, spacy_pipeline)
