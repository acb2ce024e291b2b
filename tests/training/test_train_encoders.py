import csv
import random
import zlib

import numpy as np
import pytest

from lids.errors import LidsError
from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.vocabulary import Vocabulary
from lids.profiler.encoders.word_vectors import WordVectors
from lids.training import train_encoders, words
from lids.training.columns import header_key
from lids.training.lake import read_columns
from lids.training.open_data import OpenData
from lids.training.retrieval import mean_reciprocal_rank

CITIES = ["Toronto", "Lisbon", "Nairobi", "Osaka", "Madrid", "Denver"]
FRUIT = ["apple", "pear", "plum", "zorblefruit"]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    rng = random.Random(0)
    for table in range(12):
        with (folder / f"{table}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["city", "fruit", *(f"count_{table}_{n}" for n in range(5))])
            tops = [rng.randint(5, 10 ** rng.randint(1, 6)) for _ in range(5)]
            for _ in range(60):
                writer.writerow([rng.choice(CITIES), rng.choice(FRUIT), *map(rng.randrange, tops)])
    (folder / "broken.parquet").write_text("not a table")
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def trained(lake, tmp_path_factory):
    out = tmp_path_factory.mktemp("models")
    return out, train_encoders(lake, out)


def test_a_small_lake_gives_three_working_models(trained):
    out, cards = trained
    encoders, shipped = load_encoders(str(out)), load_encoders()
    assert sorted(path.name for path in out.iterdir()) == sorted(cards) == sorted(shipped.versions)
    assert not set(encoders.versions.values()) & set(shipped.versions.values())
    assert "zorblefruit" in encoders.words.vocabulary.row_of
    assert encoders.embed_label("salary") @ shipped.embed_label("salary") > 0.99
    assert encoders.classify_text("city", CITIES) == ("named_entity", "place")
    odd, even, large = (
        encoders.embed_column("int", np.arange(*r)) for r in [(1, 99, 2), (1, 99), (900, 999)]
    )
    assert odd @ even > odd @ large + 0.3
    assert "| int, the same column" in cards["colr"].read_text()
    assert "Nairobi" not in (out / "entities/pipeline/vocab/strings.json").read_text()


def test_the_seed_alone_decides_the_result(lake, trained, tmp_path):
    train_encoders(reversed(lake), tmp_path)
    versions = load_encoders(str(trained[0])).versions
    assert load_encoders(str(tmp_path)).versions == versions
    train_encoders(lake, tmp_path, models=["colr"], seed=1)
    assert load_encoders(str(tmp_path)).versions["colr"] != versions["colr"]


def test_a_vocabulary_lists_no_word_of_a_withheld_column(lake, tmp_path):
    train_encoders(lake, tmp_path, models=["words"], withheld={(path, "fruit") for path in lake})
    assert "zorblefruit" not in (tmp_path / "words/vocabulary.txt").read_text("utf-8")


def test_one_tiny_table_is_enough(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,4\n")
    cards = train_encoders([tmp_path / "t.csv"], tmp_path / "out")
    assert all("Not measured" in card.read_text() for card in cards.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["colour"]}, "Choose the models"),
        ({"seed": -1}, "seed must"),
        ({"teacher": "any"}, "both open data and a teacher"),
        ({}, "no readable table"),
    ],
)
def test_bad_calls_are_refused(tmp_path, options, message):
    with pytest.raises(LidsError, match=message):
        train_encoders([tmp_path / "missing.csv"], tmp_path, **options)


def test_a_folder_that_is_no_model_is_kept(lake, tmp_path):
    (tmp_path / "words").mkdir()
    with pytest.raises(LidsError, match="is no model"):
        train_encoders(lake, tmp_path)


def test_distilled_words_follow_the_teacher_and_list_no_cell(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(words, "_BUCKETS", 500)
    monkeypatch.setattr(words, "_DIMENSIONS", 32)

    def teacher(texts):
        def vector(word):
            seed = zlib.crc32(word.replace("wage", "salary").encode())
            return np.random.default_rng(seed).normal(size=64)

        return np.array([sum(map(vector, text.split())) for text in texts], np.float32)

    dictionary = ["salary: what work pays", "wage: what work pays", "river: water that flows"] * 3
    data = OpenData(dictionary, prose=[], phrases=["river water"], cells=[], labels=[])
    words.distil_words(read_columns(lake), tmp_path, data, teacher, seed=0)
    vectors = WordVectors(tmp_path)
    salary, wage, river = vectors.embed_all(["salary", "wage", "river"])
    assert salary @ wage > 0.9
    assert salary @ river < 0.5
    assert "zorblefruit" not in vectors.vocabulary.row_of


def test_subwords_are_hashed_as_fasttext_hashes_them(tmp_path):
    import fasttext

    (tmp_path / "text").write_text("one two\n" * 9)
    model = fasttext.train_unsupervised(
        str(tmp_path / "text"), dim=2, minn=3, maxn=5, bucket=999, epoch=1, thread=1, verbose=0
    )
    for word in ("salary", "größe", "年龄"):
        rows, _ = Vocabulary(model.words, 999).subword_rows(word)
        assert sorted(rows) == sorted(model.get_subwords(word)[1])


def test_restyled_copies_of_a_table_share_a_header():
    assert header_key(["Unnamed: 0", "SepalLength", "class"]) == header_key(
        ["class", "sepal_length"]
    )


def test_ties_share_their_ranks():
    assert mean_reciprocal_rank(np.array([[1, 0, 0], [1, 1, 1], [1, 1, 0]])) == pytest.approx(
        (1 + 1 / 2 + 1 / 3) / 3
    )
