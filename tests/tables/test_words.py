import pytest

from lids.tables.words import split_words


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("cust_nm", ["cust", "nm"]),
        ("CustomerName", ["customer", "name"]),
        ("HTTPStatus-code2", ["http", "status", "code", "2"]),
        ("userIDs", ["user", "ids"]),
        ("  Petal length (cm) ", ["petal", "length", "cm"]),
        ("AñoDeNacimiento", ["año", "de", "nacimiento"]),
        ("cafe\u0301Name", ["café", "name"]),
        ("ДатаРождения", ["дата", "рождения"]),
        ("고객ID_2", ["고객", "id", "2"]),
        ("जन्म_तिथि", ["जन्म", "तिथि"]),
        ("%", []),
        ("", []),
    ],
)
def test_split_words(label, words):
    assert split_words(label) == words
