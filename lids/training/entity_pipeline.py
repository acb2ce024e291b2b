"""Train a small spaCy pipeline on cells that are either one name or none."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Span
from spacy.training import Example

from lids.profiler.encoders.entities import LABELS_OF_KIND, tidy_cell

_BATCH = 128
_RATE = 0.003
# `lids.profiler.encoders.recogniser` runs this network without spaCy, so the two change together.
_NETWORK = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 64,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 48,
            "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
            "rows": [13_000, 300, 3_000, 400],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 48,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 3,
        },
    },
}
_log = logging.getLogger(__name__)


def train_pipeline(
    cells: Sequence[tuple[str, str | None]], folder: Path, base: Path | None, seed: int
) -> None:
    """Learn each cell's kind, from nothing or starting from the pipeline in `base`."""
    spacy.util.fix_random_seed(seed)
    nlp = spacy.load(base) if base else _blank_pipeline()
    optimiser = nlp.resume_training()
    rng = random.Random(seed)
    epochs, rate = (1, _RATE / 10) if base else (3, _RATE)
    lessons = [cell for _ in range(epochs) for cell in rng.sample(cells, len(cells))]
    _log.info("entities: %d cells", len(cells))
    for start in range(0, len(lessons), _BATCH):
        optimiser.learn_rate = rate * (1 - start / len(lessons))
        texts = [
            (_restyle(cell, kind, rng), kind) for cell, kind in lessons[start : start + _BATCH]
        ]
        examples = [_example(nlp, text, kind) for text, kind in texts if text]
        nlp.update(examples, sgd=optimiser, drop=0.1)
    # spaCy saves every string that it has seen. A fresh pipeline takes the weights without them.
    clean = _blank_pipeline()
    clean.get_pipe("ner").from_bytes(
        nlp.get_pipe("ner").to_bytes(exclude=["vocab"]), exclude=["vocab"]
    )
    clean.to_disk(folder)


def _blank_pipeline() -> Any:
    nlp = spacy.blank("xx", meta={"name": "table_cells"})
    recogniser = nlp.add_pipe("ner", config={"model": _NETWORK})
    for labels in LABELS_OF_KIND.values():
        recogniser.add_label(labels[0])
    nlp.initialize()
    return nlp


def _restyle(cell: str, kind: str | None, rng: random.Random) -> str:
    """Tables capitalise categories and shout names, so case must not give the answer away."""
    styles = (
        [str] * 8 if kind else [str, str, str, str, str.title, str.title, str.title, str.capitalize]
    )
    return tidy_cell(rng.choice([*styles, str.upper, str.lower])(cell))


def _example(nlp: Any, text: str, kind: str | None) -> Any:
    doc = nlp.make_doc(text)
    answer = doc.copy()
    answer.set_ents([Span(answer, 0, len(answer), LABELS_OF_KIND[kind][0])] if kind else [])
    return Example(doc, answer)
