"""The notebook corpus's lists of names, and misses made from them. See joins_fit.py."""

import random
import sys
from pathlib import Path

import pandas as pd

from lids.training.names.examples import ROWS_READ, as_names, inject_typo, is_copy

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def read_corpus_names(corpus):
    """Return the corpus's columns of names, without copies of each other or of scoring data."""
    sys.path.insert(0, str(ROOT / "scripts"))
    from corpus_tables import choose_tables

    lists = []
    for path in choose_tables(corpus, SHARED / "data", set()):
        try:
            table = pd.read_csv(path, dtype=str, nrows=ROWS_READ, on_bad_lines="skip")
        except ValueError:
            continue
        for _, cells in table.items():
            if (names := as_names(cells)) and not is_copy(names, lists):
                lists.append(names)
    return lists


def make_misses(names, seed):
    """Return a parent, as many typos of its values as real names that it lacks, and their sources.

    The source of a real name is None. One typo in five has several edits.
    """
    draw = random.Random(seed)
    names = draw.sample(names, min(len(names), draw.choice([300, 1000, 6000])))
    names = list(dict.fromkeys(name.lower() for name in names))
    size = min(len(names) // 3, 1000)
    parent, misses = names[size:], dict.fromkeys(names[:size])
    for source in draw.sample(parent, size):
        text = source
        for _ in range(draw.choices([1, 2, 3], [80, 15, 5])[0]):
            text = inject_typo(text, draw)
        misses.setdefault(text, source)
    held = set(parent)
    misses = {text: source for text, source in misses.items() if text not in held}
    return parent, list(misses), list(misses.values())
