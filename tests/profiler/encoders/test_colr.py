import random

import numpy as np
import pytest

from lids.errors import LidsError
from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.colr import ColumnEncoder
from lids.profiler.encoders.column_features import describe_sample
from lids.training.noise import with_typo


def choose(text):
    return lambda r: r.choice(text.split("|"))


# Per type, how to draw a value of one column and of an unrelated one.
COLUMNS = {
    "int": (lambda r: r.randint(18, 80), lambda r: r.randint(1990, 2020)),
    "float": (lambda r: r.random(), lambda r: round(r.lognormvariate(4, 1), 2)),
    "date": (lambda r: 86400 * r.randint(0, 9000), lambda r: 1.7e9 + r.randint(0, 10**7)),
    "named_entity": (choose("Paris|Rome|Oslo|Lima|Cairo"), choose("Ann Lee|Bob King|Eve Stone")),
    "natural_language_text": (choose("married|single|divorced"), choose("diesel|petrol|electric")),
    "string": (lambda r: f"AB-{r.randint(100, 999)}", lambda r: f"u{r.random():.3f}@example.org"),
}


def draw(value, size, seed):
    rng = random.Random(seed)
    return [value(rng) for _ in range(size)]


@pytest.mark.parametrize("column_type", COLUMNS)
def test_samples_of_one_column_lie_close_and_others_far(column_type):
    own, unrelated = COLUMNS[column_type]
    small = draw(own, 80, seed=1)
    if isinstance(small[0], str):
        small[:8] = [with_typo(cell, random.Random(at)) for at, cell in enumerate(small[:8])]
    first, second, other = (
        load_encoders().embed_column(column_type, sample)
        for sample in (draw(own, 256, seed=0), small, draw(unrelated, 256, seed=2))
    )
    assert (first.shape, first.dtype) == ((300,), np.float32)
    assert np.linalg.norm(first) == pytest.approx(1, abs=1e-5)
    assert first @ second > 0.85
    assert first @ other < 0.5


@pytest.mark.parametrize("column_type", COLUMNS)
def test_numpy_agrees_with_torch(column_type):
    from lids.training.colr_network import ColrNetwork

    encoders = load_encoders()
    sample = draw(COLUMNS[column_type][0], 100, seed=0)
    weights = ColumnEncoder(encoders.folders["colr"], encoders.words).weights[column_type]
    features = describe_sample(column_type, sample, encoders.words)
    by_torch = ColrNetwork.from_weights(weights).embed(features[None])[0]
    np.testing.assert_allclose(encoders.embed_column(column_type, sample), by_torch, atol=1e-5)


@pytest.mark.parametrize("column_type", COLUMNS)
def test_the_order_of_rows_does_not_matter(column_type):
    sample = draw(COLUMNS[column_type][1], 100, seed=0)
    forwards, backwards = (
        load_encoders().embed_column(column_type, s) for s in (sample, sample[::-1])
    )
    np.testing.assert_allclose(forwards, backwards, atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("column_type", "sample"),
    [
        ("float", [1.7e308, -1.7e308, 5e-324, np.inf]),
        ("int", [7]),
        ("date", [-6e10, 2.5e11]),
        ("string", [""]),
        ("natural_language_text", ["\ud800\n", "é" * 10_000]),
    ],
)
def test_extreme_samples_get_unit_vectors(column_type, sample):
    vector = load_encoders().embed_column(column_type, sample)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("column_type", "sample"),
    [("boolean", [0, 1]), ("int", []), ("float", [np.inf]), ("string", ())],
)
def test_nothing_to_embed(column_type, sample):
    assert load_encoders().embed_column(column_type, sample) is None


def test_an_unknown_type_is_refused():
    with pytest.raises(LidsError, match="'money' is not"):
        load_encoders().embed_column("money", [1.0])
