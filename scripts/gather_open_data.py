"""Gather the inputs of the shipped encoders into one folder. See docs/models.md."""

import argparse
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpus_tables import choose_tables
from open_sources import invent_cells, read_diagnoses, read_places, read_wordnet, wordnet_cells
from transformers import AutoTokenizer

from lids.profiler.encoders.vocabulary import lookup_words
from lids.training.columns import is_held_out
from lids.training.lake import read_columns
from lids.training.open_data import OpenData

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
PERMISSIVE = ("MIT", "BSD-2-Clause")
# The benchmark's columns all have held-out headers, so they only score the model's card.
LABEL_FILES = (
    Path(__file__).with_name("text_column_labels.csv"),
    Path(__file__).parents[1] / "benchmarks" / "column_types.csv",
)


def notebook_prose(repository: Path) -> Iterator[str]:
    """Yield the English sentences of a repository's Markdown cells."""
    for path in sorted(repository.rglob("*.ipynb")):
        try:
            cells = json.loads(path.read_bytes()).get("cells", [])
        except (OSError, ValueError):
            continue
        for cell in cells:
            if cell.get("cell_type") == "markdown":
                for line in "".join(cell.get("source", [])).splitlines():
                    line = re.sub(r"<.*?>|\$.*?\$|\S*(https?:|base64|@)\S*|\S{30,}", " ", line)
                    if line.isascii() and len(line.split()) >= 5:
                        yield " ".join(line.split())


def column_labels(corpus: Path) -> Iterator[str]:
    for path in LABEL_FILES:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row["column"].isprintable():
                    yield f"{corpus / row['path']}\t{row['column'].strip()}\t{row['label']}"


def teacher_words() -> list[str]:
    """Return the whole words of the teacher's vocabulary, which are the commonest in English."""
    return sorted(filter(str.isalpha, AutoTokenizer.from_pretrained(TEACHER).get_vocab()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder of repositories, named OWNER+NAME")
    parser.add_argument("licences", type=Path, help="CSV file with the columns repo and licence")
    parser.add_argument("scoring", type=Path, help="folder of tables that must not be learnt")
    parser.add_argument("out", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    arguments = parser.parse_args()
    corpus, out = arguments.corpus, arguments.out
    with arguments.licences.open(encoding="utf-8") as file:
        rows = csv.DictReader(file)
        permissive = {row["repo"].replace("/", "+") for row in rows if row["licence"] in PERMISSIVE}

    tables = choose_tables(corpus, arguments.scoring, permissive)
    open_tables = [path for path in tables if path.relative_to(corpus).parts[0] in permissive]
    columns = [column for column in read_columns(open_tables) if not is_held_out(column.header)]
    # Text that is rare in its column may be personal, so it stays out even under an open licence.
    table_phrases = [column.name for column in columns] * 2 + [
        cell for c in columns if c.texts for cell, uses in Counter(c.sample).items() if uses > 1
    ]

    synsets, diagnoses, places = (
        list(read_wordnet(arguments.wordnet)),
        read_diagnoses(),
        read_places(),
    )
    dictionary = [f"{', '.join(synset.lemmas)}: {synset.gloss}" for synset in synsets]
    uses = Counter(word for line in dictionary for word in lookup_words(line))
    cells = [
        *wordnet_cells(synsets, {word for word, count in uses.items() if count >= 8}),
        *invent_cells(1_500, seed=0),
        *(("place", place) for place in places),
        *(("none", term) for term in diagnoses[::20]),
    ]
    phrases = [
        *dict.fromkeys(lemma for synset in synsets for lemma in synset.lemmas),
        *(term for term in diagnoses if len(term.split()) <= 6),
        *places,
        *dict.fromkeys(cell for kind, cell in cells if kind == "person" and cell.isascii()),
        *teacher_words() * 4,
        *table_phrases,
    ]
    prose = dict.fromkeys(
        line for name in sorted(permissive) for line in notebook_prose(corpus / name)
    )
    out.mkdir(parents=True, exist_ok=True)
    OpenData(
        dictionary=dictionary + diagnoses,
        prose=list(prose),
        phrases=[" ".join(phrase.split()) for phrase in phrases],
        cells=[f"{kind}\t{' '.join(cell.split())}" for kind, cell in cells],
        labels=list(column_labels(corpus)),
    ).save(out)
    (out / "tables.txt").write_text("".join(f"{path}\n" for path in tables), "utf-8")


if __name__ == "__main__":
    main()
