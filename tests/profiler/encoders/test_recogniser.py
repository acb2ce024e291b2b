"""The numpy recogniser against spaCy, which trained it."""

import random

import numpy as np
import pytest

from lids.models import SHIPPED
from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.entities import tidy_cell
from lids.profiler.encoders.recogniser import Recogniser
from lids.profiler.encoders.recogniser.token_features import TABLES

spacy = pytest.importorskip("spacy")

PIPELINE = SHIPPED / "entities" / "pipeline"
CELLS = [
    *[
        "Braund, Mr. Owen Harris",
        "O'Neil's Bar & Grill (N.Y.)",
        "St.Louis-on-Sea",
        "Müller—Lüdenscheidt",
        "東京都",
        "Санкт-Петербург",
        "“Heat” (1995)…",
        "plan-b.",
        "25°C.",
        "10km",
        "US$5",
        "C++ :-)",
        "www.example.org/a-b",
        "a/b=c",
        "1-2+3",
        "((x))",
        "...",
        "X",
        "ORG",
        "agent",
        "Aaaaaaaaaaaaaaaaaaah!",
        "İstanbul",
        "😀 ok",
        "½",
        "",
    ],
    *TABLES["norms"],
    *TABLES["symbols"],
]


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(PIPELINE)


@pytest.fixture(scope="module")
def texts():
    rng, words = random.Random(0), load_encoders().words.vocabulary.words[:30_000]
    styles, joints = [str, str.title, str.title, str.upper], [*"    -/.&", ", ", ". ", " (", ") "]

    def phrase():
        parts = [rng.choice(styles)(word) for word in rng.sample(words, rng.randint(1, 7))]
        return "".join(rng.choice(joints) + part for part in parts)[1:]

    return [tidy_cell(cell) for cell in [*CELLS, *(phrase() for _ in range(600))]]


def test_tokens_and_their_vectors_are_spacys(nlp, texts):
    recogniser, docs = Recogniser(PIPELINE), [nlp.make_doc(text) for text in texts]
    tokens = [recogniser.tokenizer.split(text) for text in texts]
    assert tokens == [[token.text for token in doc] for doc in docs]
    expected = nlp.get_pipe("ner").model.get_ref("tok2vec").predict([doc for doc in docs if doc])
    np.testing.assert_allclose(recogniser.encode(tokens), expected, atol=1e-3)


def test_entities_are_spacys(nlp, texts):
    expected = [[(each.text, each.label_) for each in doc.ents] for doc in nlp.pipe(texts)]
    found = Recogniser(PIPELINE).find_entities(texts)
    assert len({label for entities in expected for _, label in entities}) >= 4
    # Another processor may round a tie between two transitions the other way.
    assert sum(ours != theirs for ours, theirs in zip(found, expected, strict=True)) <= 1


def test_the_copied_tables_are_spacys():
    from spacy.lang.norm_exceptions import BASE_NORMS
    from spacy.symbols import IDS

    assert TABLES["norms"] == BASE_NORMS
    # A norm is in lower case, and a suffix has three characters.
    possible = {text for text in IDS if text.islower() or 0 < len(text) <= 3}
    assert TABLES["symbols"] == {text: IDS[text] for text in possible}


@pytest.mark.parametrize("texts", [[], [""], ["", ""]])
def test_no_tokens_give_no_entities(texts):
    assert Recogniser(PIPELINE).find_entities(texts) == [[] for _ in texts]
