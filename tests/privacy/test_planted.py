import tomllib
from pathlib import Path

import pytest

from lids.ingest.abstractor import abstract
from tests.support import notebook

ROUNDS = tomllib.loads(
    (Path(__file__).parents[2] / "benchmarks/planted_secrets.toml").read_text("utf-8")
)


@pytest.mark.parametrize("word", ["marmalade", "marmalade7"])
def test_no_shape_of_code_gives_its_password_away(word):
    shapes = [code for each in ROUNDS.values() for code in each["code"]]
    found = [abstract(notebook(code.replace("¤", word)).encode(), ".ipynb") for code in shapes]
    assert [code for code, each in zip(shapes, found, strict=True) if word in repr(each)] == []
    assert not any(each.unparsed_cells for each in found)
