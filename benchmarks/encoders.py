"""Time the shipped encoders on one thread, in CPU milliseconds."""

import os
import time
from collections.abc import Callable, Sequence

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from lids.profiler.encoders import load_encoders


def report(name: str, call: Callable[..., object], inputs: Sequence[tuple] = ((),)) -> None:
    start = time.process_time()
    for arguments in inputs:
        call(*arguments)
    print(f"{name:44} {1000 * (time.process_time() - start) / len(inputs):8.3f} ms")


def main() -> None:
    rng = np.random.default_rng(0)
    encoders = load_encoders()
    report("load words and CoLR", encoders.embed_column, [("int", [1.0])])
    report(
        "first column of names, loading the recogniser",
        encoders.classify_text,
        [("city", ["Osaka"])],
    )

    # Fresh words and codes in every call, so that no cache flatters the figures.
    common = np.array(encoders.words.vocabulary.words[:20_000])
    phrases = [[" ".join(row) for row in rng.choice(common, (256, 3))] for _ in range(50)]
    sentences = [[" ".join(row) for row in rng.choice(common[:3000], (256, 15))] for _ in range(50)]
    codes = [[f"C-{number}" for number in rng.integers(10**8, size=256)] for _ in range(50)]
    names = [
        [f"{rng.choice(['Anna', 'John'])} {w.title()}" for w in rng.choice(common, 24)]
        for _ in range(50)
    ]
    numbers = rng.lognormal(size=(500, 256))
    report("embed_label, three words", encoders.embed_label, [(text,) for text in phrases[0]])
    for column_type, samples in (
        ("float", numbers),
        ("string", codes),
        ("natural_language_text", sentences),
    ):
        report(
            f"embed_column, {column_type}",
            encoders.embed_column,
            [(column_type, s) for s in samples],
        )
    for label, columns in (("code", codes), ("comment", sentences), ("name", names)):
        report(f"classify_text, {label}s", encoders.classify_text, [(label, c) for c in columns])


if __name__ == "__main__":
    main()
