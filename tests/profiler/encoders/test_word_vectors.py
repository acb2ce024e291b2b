import itertools

import numpy as np
import pytest

from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.arrays import unit
from lids.profiler.encoders.word_vectors import WordVectors, save_word_vectors


def cosine(first, second):
    encoders = load_encoders()
    return encoders.embed_label(first) @ encoders.embed_label(second)


@pytest.mark.parametrize(
    ("first", "second", "lowest"),
    [
        ("customer_name", "CustomerName", 0.999),
        ("año", "ANO", 0.999),
        ("%", "%", 0.999),
        ("cust_nm", "CustomerName", 0.85),
        ("dob", "birth date", 0.75),
        ("customername", "customer name", 0.85),
        ("salary", "wage", 0.6),
        ("tumour", "neoplasm", 0.5),
        ("temperatrue", "temperature", 0.55),
        ("температура", "температуры", 0.5),
    ],
)
def test_related_names_lie_close(first, second, lowest):
    assert cosine(first, second) > lowest


@pytest.mark.parametrize(
    "names",
    [
        ["salary", "latitude", "email", "tumor_grade", "order_date", "colour", "xqzvt", "%"],
        ["температура", "фамилия", "年龄", "城市", "이름", "가격", "Geburtsdatum", "precio"],
    ],
)
def test_unrelated_names_lie_apart(names):
    cosines = [cosine(*pair) for pair in itertools.combinations(names, 2)]
    assert max(cosines) < 0.4
    assert abs(np.mean(cosines)) < 0.12


def test_texts_get_unit_rows_in_the_space_of_labels():
    encoders = load_encoders()
    texts = ["New York", "", " ", "\ud800", "x" * 100_000, "12.5 %"]
    rows = encoders.embed_texts(texts)
    assert rows.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(rows[0], encoders.embed_label("new_york"))
    assert encoders.embed_texts([]).shape == (0, rows.shape[1])


def test_four_bits_keep_a_row(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(6, 256)).astype(np.float32)
    matrix *= np.arange(1, 7)[:, None]
    save_word_vectors(tmp_path, ["one", "two"], [True, False], matrix)
    rows = WordVectors(tmp_path).rows(range(6))
    assert (unit(rows) * unit(matrix)).sum(axis=1).min() > 0.99
    np.testing.assert_allclose(*(np.linalg.norm(m, axis=1) for m in (rows, matrix)), rtol=0.05)
