"""Train the chosen encoders in the order in which they depend on each other."""

import logging
import shutil
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lids.errors import LidsError
from lids.profiler.encoders import Encoders, load_encoders
from lids.profiler.encoders.bundle import MODELS
from lids.profiler.encoders.colr import ColumnEncoder
from lids.profiler.encoders.versions import VERSION_FILE

from ..privacy.masking import mask
from .columns import TrainingColumn
from .open_data import OpenData
from .teacher import Embed, load_teacher

_log = logging.getLogger(__name__)


def train_encoders(
    tables: Iterable[Path],
    out: Path,
    *,
    models: Collection[str] = MODELS,
    seed: int = 0,
    withheld: Collection[tuple[Path, str]] = (),
    open_data: Path | None = None,
    teacher: str | None = None,
    teacher_cache: Path | None = None,
) -> dict[str, Path]:
    """Write each of `models` to its own folder under `out`, and return the paths of their cards.

    By default the shipped models are adapted to `tables`, offline. With `open_data`, the folder
    that `scripts/gather_open_data.py` writes, they are trained from nothing; the word vectors
    then need `teacher`, the name of a sentence-transformers model.

    A vocabulary lists the words of cells, so `withheld` columns, by path and name, are left out.
    """
    from .lake import read_columns

    out = Path(out)
    _check(out, models, seed)
    if (teacher is not None) != (open_data is not None and "words" in models):
        raise LidsError("Training word vectors from nothing takes both open data and a teacher.")
    trainer = Trainer(
        out,
        seed,
        None if open_data is None else OpenData.from_folder(open_data),
        None if teacher is None else load_teacher(teacher, teacher_cache),
    )
    columns = [
        replace(column, texts=tuple(mask(text, keeps_random=True) for text in column.texts))
        for column in read_columns(tables)
        if (column.path, column.name) not in withheld
    ]
    if not columns:
        raise LidsError("There is no readable table to train on.")
    return {model: trainer.train(model, columns) for model in MODELS if model in models}


@dataclass(frozen=True)
class Trainer:
    out: Path
    seed: int
    open_data: OpenData | None
    teacher: Embed | None

    def train(self, model: str, columns: Sequence[TrainingColumn]) -> Path:
        """Replace `model` in `out` once it is complete, and return the path of its card."""
        _log.info("Training %s", model)
        train = {"words": self._words, "entities": self._entities, "colr": self._colr}[model]
        target = self.out / model
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.out, prefix=".training-") as scratch:
                folder = Path(scratch, model)
                folder.mkdir()
                train(columns, folder)
                if target.exists():
                    shutil.move(target, Path(scratch, "previous"))
                folder.rename(target)
        except OSError as error:
            raise LidsError(f"Cannot write the {model} model to {self.out}: {error}") from error
        load_encoders.cache_clear()
        return target / "CARD.md"

    def _words(self, columns: Sequence[TrainingColumn], folder: Path) -> None:
        from .words import distil_words, extend_words

        if self.open_data and self.teacher:
            distil_words(columns, folder, self.open_data, self.teacher, self.seed)
        else:
            extend_words(columns, folder, Encoders().words, self.seed)

    def _entities(self, columns: Sequence[TrainingColumn], folder: Path) -> None:
        from .entities import adapt_entities, train_entities

        words = Encoders(self.out).words
        if self.open_data:
            train_entities(columns, folder, words, self.open_data, self.seed)
        else:
            adapt_entities(columns, folder, words, Encoders(), self.seed)

    def _colr(self, columns: Sequence[TrainingColumn], folder: Path) -> None:
        from .colr import train_colr

        current = Encoders(self.out)
        retyped = [
            replace(c, type=current.classify_text(c.name, c.texts)[0]) if c.texts else c
            for c in columns
        ]
        base = None if self.open_data else ColumnEncoder(Encoders().folders["colr"], current.words)
        train_colr(retyped, folder, current.words, base, self.seed)


def _check(out: Path, models: Collection[str], seed: int) -> None:
    if not models or not set(models) <= set(MODELS):
        raise LidsError(f"Choose the models to train from {', '.join(MODELS)}, not {models!r}.")
    if not 0 <= seed < 2**31:
        raise LidsError(f"The seed must lie between 0 and {2**31 - 1}.")
    for model in models:
        if (out / model).exists() and not (out / model / VERSION_FILE).is_file():
            raise LidsError(f"{out / model} exists and is no model, so it is not replaced.")
