"""Score column lineage against model-made labels, beside two baselines.

python benchmarks/lineage.py FOLDER

FOLDER holds `tpch`, with the query templates 1.sql to 22.sql of the TPC-H kit, and checkouts of
dbt-labs' `jaffle-shop` (7be2c58) and `mrr-playbook` (f7921cf). Each is ingested as a user would.
"""

import argparse
import logging
import os
import re
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

import sqlglot
import sqlglot.lineage
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

import lids

LABELS = Path(__file__).with_name("lineage_labels.toml")
TPCH_TABLES = {
    "part p": "partkey name mfgr brand type size container retailprice comment",
    "supplier s": "suppkey name address nationkey phone acctbal comment",
    "partsupp ps": "partkey suppkey availqty supplycost comment",
    "customer c": "custkey name address nationkey phone acctbal mktsegment comment",
    "orders o": "orderkey custkey orderstatus totalprice orderdate orderpriority clerk "
    "shippriority comment",
    "lineitem l": "orderkey partkey suppkey linenumber quantity extendedprice discount tax "
    "returnflag linestatus shipdate commitdate receiptdate shipinstruct shipmode comment",
    "nation n": "nationkey name regionkey comment",
    "region r": "regionkey name comment",
}

Edge = tuple[str, str, str]  # a table, its column, and the source as table.column


def write_tpch(templates: Path, folder: Path) -> Path:
    """Fill the templates' parameters in, and give each table a file of one row."""
    folder.mkdir()
    for number in range(1, 23):
        text = re.sub(r"(?m)^:[xon].*", "", (templates / f"{number}.sql").read_text())
        (folder / f"q{number}.sql").write_text(re.sub(r":(\d+)", r"\1", text.replace(":s", "0")))
    for key, names in TPCH_TABLES.items():
        table, prefix = key.split()
        header = [f"{prefix}_{name}" for name in names.split()]
        (folder / f"{table}.csv").write_text(f"{','.join(header)}\n{','.join('1' * len(header))}\n")
    return folder


def by_lids(folder: Path, tables: list[str]) -> set[Edge]:
    graph = lids.KnowledgeGraph(folder.name)
    graph.ingest(folder, jobs=0, progress=False)
    rows = (row for table in tables for row in graph.get_lineage(table).itertuples())
    return {(r.table, r.column, f"{r.source_table}.{r.source_column}") for r in rows if r.column}


def plain_queries(folder: Path) -> dict[str, exp.Query]:
    """Parse each model, with `ref` and `source` replaced by names and other Jinja by NULL."""
    found = {}
    for path in sorted(folder.rglob("*.sql")):
        text = re.sub(r"\{\{ *(?:ref|source)\(.*?'(\w+)'\) *\}\}", r"\1", path.read_text())
        try:
            trees = sqlglot.parse(re.sub(r"(?s)\{\{.*?\}\}", "null", text), "snowflake")
        except sqlglot.errors.SqlglotError:
            continue
        for tree in trees:
            if isinstance(tree, exp.Create):
                query, names = tree.expression, [each.name for each in tree.this.expressions]
                query.set("expressions", list(map(exp.alias_, query.expressions, names)))
                found[tree.this.this.name] = query
            elif isinstance(tree, exp.Query):
                found[path.stem] = tree
    return found


def by_baselines(folder: Path) -> dict[str, set[Edge]]:
    """Both get each table's columns from the files, and each model's from sqlglot."""
    headers = {p.stem: p.read_text().partition("\n")[0].split(",") for p in folder.rglob("*.csv")}
    schema = {table: dict.fromkeys(names, "text") for table, names in headers.items()}
    queries = plain_queries(folder)
    schema["util_months"] = {"date_month": "text"}  # a macro makes it whole
    for _ in range(6):  # the depth of the deepest model
        for name, query in queries.items():
            with suppress(sqlglot.errors.OptimizeError):  # until its sources are known
                whole = qualify(query.copy(), schema=schema, validate_qualify_columns=False)
                schema[name] = dict.fromkeys(whole.named_selects, "text")
    same_name, traced = set(), set()
    for name, query in queries.items():
        for column in schema.get(name, {}).keys() - {"*"}:
            read = {table.name for table in query.find_all(exp.Table)} - {name}
            same_name |= {
                (name, column, f"{t}.{column}") for t in read if column in schema.get(t, ())
            }
            traced |= {
                (name, column.replace("_col_", "_col"), f"{n.source.name}.{n.name.split('.')[-1]}")
                for n in sqlglot.lineage.lineage(column, query, schema).walk()
                if isinstance(n.source, exp.Table)
            }
    return {"same name": same_name, "sqlglot.lineage": traced}


def show(title: str, expected: set[Edge], found: set[Edge]) -> None:
    right = len(expected & found)
    print(
        f"{title}: {len(expected)} labelled, {len(found)} found, {right} right; "
        f"F1 {2 * right / (len(expected) + len(found)):.3f}"
    )
    for sign, wrong in (("missed", expected - found), ("extra", found - expected)):
        for edge in sorted(wrong) if title.endswith("LiDS") else ():
            print(f"  {sign}", *edge)


def main(root: Path, scratch: Path) -> None:
    for project, tables in tomllib.loads(LABELS.read_text("utf-8")).items():
        folder = (
            write_tpch(root / project, scratch / project) if project == "tpch" else root / project
        )
        expected = {
            (table, column, source)
            for table, columns in tables.items()
            for column, sources in columns.items()
            for source in sources.split()
        }
        show(f"{project}, LiDS", expected, by_lids(folder, list(tables)))
        for method, found in by_baselines(folder).items():
            show(f"{project}, {method}", expected, found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    logging.getLogger("sqlglot").disabled = True
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["LIDS_HOME"] = f"{temporary}/home"
        main(parser.parse_args().folder, Path(temporary))
