"""File formats, magics and cells that do not parse."""

import json

import pytest

from lids.errors import UnreadableFileError
from lids.ingest.abstractor import abstract


def ipynb(*cells, metadata=None):
    code = [{"cell_type": "code", "source": cell, "outputs": [{"text": "OUT"}]} for cell in cells]
    prose = {"cell_type": "markdown", "source": "PROSE"}
    return json.dumps({"cells": [prose, *code], "metadata": metadata or {}})


def texts(content, suffix=".ipynb"):
    content = content.encode() if isinstance(content, str) else content
    return [statement.text for statement in abstract(content, suffix).statements]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("!ls -l\n%matplotlib inline\nx = 1", ["!ls -l", "%matplotlib inline", "x = 1"]),
        ("%%time\n!ls\nx = 1", ["%%time", "!ls", "x = 1"]),
        ("%timeit -n 3 f(1)", ["%timeit", "f(1)"]),
        ("%%markdown\nPROSE", ["%%markdown"]),
        ("pip install lids", ["%pip install lids"]),
        ("  x = 1\n  y = 2", ["x = 1", "y = 2"]),
        ("if a: print 'b;', (c,\n d) # e", ["if a:", "print('b;', (c,\n d))"]),
        (["x = '\ud800\0'\r\n", "y = '\\ud800'"], ["x = '\ufffd'", "y = '\\ud800'"]),
    ],
)
def test_cell(cell, expected):
    assert texts(ipynb(cell)) == expected


def test_python_among_magics_yields_lineage(tmp_path):
    cell = f"!touch {tmp_path}/ran\n%time d = pd.read_csv('a\\ud800.csv')\nd.fillna(0)"
    notebook = abstract(ipynb(cell).encode(), ".ipynb")
    assert notebook.inputs[0].path == "a\ufffd.csv"
    assert notebook.statements[-1].operations[0].name == "Fillna"
    assert not list(tmp_path.iterdir())


def test_broken_cell_costs_only_itself():
    notebook = abstract(ipynb("a = 1", "b = (", "(" * 5000, "c = a").encode(), ".ipynb")
    assert [(s.text, s.cell) for s in notebook.statements] == [("a = 1", 1), ("c = a", 4)]
    assert notebook.unparsed_cells == (2, 3)


def test_broken_script_block_costs_only_itself():
    script = 'a = """\nb\n"""\ndef f(:\n  pass\nif a:\n  c\nelse:\n  d\n# %%\ne = 1'
    assert texts(script, ".py") == ['a = """\nb\n"""', "if a:", "c", "d", "e = 1"]


def test_nbformat_3():
    cells = [{"cell_type": "code", "language": "python", "input": ["x = ", "1"]}]
    assert texts(json.dumps({"worksheets": [{"cells": cells}]})) == ["x = 1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    code = "title = 'Les données météo de la journée'"
    assert texts(code.encode(encoding), ".py") == [code]
    assert texts(ipynb("CODE").replace("CODE", code).encode(encoding)) == [code]


def test_other_language():
    content = ipynb("x <- 1", metadata={"kernelspec": {"name": "ir", "language": "R"}})
    notebook = abstract(content.encode(), ".ipynb")
    assert (notebook.language, notebook.statements) == ("r", ())


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (b"", ".ipynb", "empty"),
        (b'{"cells": [CONTENT', ".ipynb", "not valid JSON"),
        (b'{"CONTENT": 1}', ".ipynb", "no list of cells"),
        (b'{"cells": "CONTENT"}', ".ipynb", "not laid out as a notebook"),
        (b"[" * 100_000, ".ipynb", "not laid out as a notebook"),
        (b"version https://git-lfs.github.com/spec/v1", ".ipynb", "LFS"),
        (b"CONTENT is not code at all", ".py", "no part"),
    ],
    ids=range(7),
)
def test_unreadable(content, suffix, cause):
    with pytest.raises(UnreadableFileError, match=cause) as error:
        abstract(content, suffix)
    assert "CONTENT" not in str(error.value)


def test_merge_conflict_is_read_only_if_both_sides_hold_the_same_code():
    conflict = '{"cells": [{"cell_type": "code",\n<<<<<<< a\n%s\n=======\n%s\n>>>>>>> b\n}]}'
    assert texts(conflict % ('"id": "1", "source": "x"', '"id": "2", "source": "x"')) == ["x"]
    with pytest.raises(UnreadableFileError, match="merge conflict"):
        texts(conflict % ('"source": "x"', '"source": "y"'))
