"""A pretrained sentence model, whose vectors the word vectors learn to imitate."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from lids.errors import LidsError
from lids.profiler.encoders.arrays import Floats

Embed = Callable[[Sequence[str]], Floats]


def load_teacher(name: str, cache: Path | None = None) -> Embed:
    """Return the sentence-transformers model `name`. Answers are kept in `cache` between runs."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise LidsError("A teacher needs `pip install sentence-transformers`.") from error
    try:
        model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": "bfloat16"})
    except (OSError, ValueError) as error:
        raise LidsError(f"Cannot load the teacher {name!r}: {error}") from error
    model.max_seq_length = 40
    known: dict[str, Floats] = {}
    folder = cache and cache / name.replace("/", "+")
    for path in sorted(folder.glob("*.npz")) if folder else ():
        with np.load(path) as saved:
            texts = saved["texts"].tobytes().decode().split("\n")
            known.update(zip(texts, saved["vectors"], strict=True))

    def embed(texts: Sequence[str]) -> Floats:
        if new := sorted(set(texts) - known.keys()):
            vectors = np.asarray(model.encode(new, batch_size=256, normalize_embeddings=True))
            known.update(zip(new, vectors.astype(np.float16), strict=True))
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                joined = "\n".join(new).encode()
                np.savez(
                    folder / hashlib.sha256(joined).hexdigest()[:12],
                    texts=np.frombuffer(joined, np.uint8),
                    vectors=vectors.astype(np.float16),
                )
        return np.array([known[text] for text in texts], np.float32)

    return embed
