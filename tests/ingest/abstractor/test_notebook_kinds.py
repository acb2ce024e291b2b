import ast
import json

import pytest

from lids.ingest.abstractor import abstract
from tests.support import notebook

FILL = "df = pd.read_csv('a.csv')\ndf['age'].fillna(0)"
MARIMO = '''import marimo
app = marimo.App()

with app.setup:
    import pandas as pd

@app.cell(hide_code=True)
def _(adults):
    adults["age"].fillna(0)
    return

@app.cell
def _(df, mo):
    adults = mo.sql(f"""select * from df where age > 17""")
    return (adults,)

@app.cell
async def _():
    import marimo as mo
    mo.md("A private remark")
    df = pd.read_csv("a.csv")
    return df, mo
'''
DATABRICKS = """# Databricks notebook source
# MAGIC %md
# MAGIC A private remark

# COMMAND ----------

spark.read.option("header", True).csv("a.csv").createOrReplaceTempView("v")

# COMMAND ----------

# DBTITLE 1,A private remark
# MAGIC %sql select age
# MAGIC from v

# COMMAND ----------

_sqldf.na.fill(0)
"""
DATABRICKS_SQL = """-- Databricks notebook source
select age from csv.`a.csv`

-- COMMAND ----------

-- MAGIC %python
-- MAGIC _sqldf.fillna(0)
"""


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (MARIMO, ".py"),
        (DATABRICKS, ".py"),
        (DATABRICKS_SQL, ".sql"),
        *((notebook(f"{magic}\n{FILL}"), ".ipynb") for magic in ("%%spark -s one", "%%pyspark")),
        *((notebook(f"{magic}\n{FILL}"), ".ipynb") for magic in ("%python", "%%my_own_magic")),
        (notebook("%%sql -q -o d\nselect age from 'a.csv'", "%%local\nd.fillna(0)"), ".ipynb"),
        (notebook("r = %sql select age from 'a.csv'\nr.DataFrame().fillna(0)"), ".ipynb"),
        (
            notebook("from 'a.csv' select age", "%python\n_sqldf.fillna(0)", language="sql"),
            ".ipynb",
        ),
    ],
)
def test_each_kind_of_notebook_yields_its_operation(content, suffix):
    found = abstract(content.encode(), suffix)
    (operation,) = (each for statement in found.statements for each in statement.operations)
    assert (found.inputs[operation.columns.input].path, operation.columns.names) == (
        "a.csv",
        ("age",),
    )
    assert "private" not in repr(found)
    assert found.unparsed_cells == found.foreign_cells == ()


def test_a_cell_in_another_language_is_reported_and_one_that_is_not_run_is_not():
    cells = ["%%spark -l scala\nval a = f(1)", f"%%writefile a.py\n{FILL}", "%r\nx <- 1"]
    found = abstract(notebook(*cells).encode(), ".ipynb")
    assert (found.foreign_cells, found.inputs) == ((0, 2), ())


@pytest.mark.parametrize(
    "line",
    [
        'print(f"{row["age"]:>{row["width"]}} is {x!r:#x}")',
        "print(f'{'\\n'.join(names)}')",
        'print(f"{", ".join(f"{n["a"]}" for n in names)}")',
        'print(f"{\n  a  # a comment\n}")',
        'print(t"{a}", rf"\\d{b["c"]}")',
        "type Pair = tuple[int, int]\ndef first[T](pair: T): pass",
    ],
)
def test_newer_syntax_keeps_its_cell(line):
    code = f'{line}\nd = {{"k": "a"}}\npd.read_csv(f"{{d["k"]}}.csv")'
    found = abstract(notebook(code).encode(), ".ipynb")
    assert (found.unparsed_cells, found.inputs[0].path) == ((), "a.csv")


def test_a_parameter_s_value_is_whole_or_absent():
    grid, text = {"depth": list(range(100))}, "word " * 80
    code = f"import m\nm.search({grid}, note={text!r}, huge={[0] * 1000})\npd.DataFrame({grid})"
    _, search, frame = abstract(code.encode(), ".py").statements
    values = [value and ast.literal_eval(value) for _, value in search.calls[0].parameters]
    assert values == [grid, text, None]
    assert frame.calls[0].parameters == (("data", None),)
    assert "..." in search.text


@pytest.mark.parametrize(
    "cell",
    [
        "%%sql postgresql://ann:¤@db/shop\nselect 1",
        "%%sql\nselect * from users where last_name = '¤'",
        "r = %sql update users set pwd = '¤'",
        "con.execute(\"select * from users where surname in ('a', '¤')\")",
        "who = '¤'\ncon.execute(f\"select * from users where surname = '{who}'\")",
        "df.to_sql('t', 'mysql://ann:¤@db/shop')",
        'print(f"{login("ann", "¤")}")',
    ],
)
def test_sql_in_a_notebook_is_masked(cell):
    assert "marmalade" not in repr(
        abstract(notebook(cell.replace("¤", "marmalade")).encode(), ".ipynb")
    )


def test_kaggle_s_data_sources_choose_among_equal_files(graph_of):
    files = {f"{n}/train.csv": "age\n1\n" for n in (7, 8)}
    files |= {f"{n}/dataset-metadata.json": json.dumps({"datasetId": n}) for n in (7, 8)}
    for n in (8, 9):
        content = json.loads(notebook(FILL.replace("a.csv", "../input/train.csv")))
        source = {"sourceType": "datasetVersion", "sourceId": 100, "datasetId": n}
        content["metadata"]["kaggle"] = {"dataSources": [source]}
        files[f"code/{n}.ipynb"] = json.dumps(content)
    found = graph_of(files).get_operations()
    assert [(n[-7:], p[-11:]) for n, p in found[["notebook", "path"]].values] == [
        ("8.ipynb", "8/train.csv")
    ]
