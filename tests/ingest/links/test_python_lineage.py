from tests.support import joins, lineage, notebook

TABLES = {"o.csv": "id,buyer,amount,tax\n1,1,5,1\n", "c.csv": "id,name,city\n1,a,x\n"}
HEAD = """import duckdb, sqlite3, numpy as np, pandas as pd, polars as pl
from pyspark.sql import functions as F
o, c = pd.read_csv('../o.csv'), pd.read_csv('../c.csv')
"""
# Each writes `out`. A column's sources follow it; `-` stands for a table as a whole.
SCRIPTS = {
    "c.drop(columns='id').rename(columns={'name': 'n'}).to_csv('out.csv')": "n:c.name city:c.city",
    "o['t'] = o.amount + o['tax']\no[['t']].to_parquet('out.pq')": "t:o.amount t:o.tax",
    "s = o.amount * o.tax\npd.DataFrame({'s': s, 'k': 1}).to_csv('out.csv')": "s:o.amount s:o.tax",
    "o['big'] = np.where(o.tax > 1, 1, 0)\no[['big']].to_csv('out.csv')": "big:o.tax",
    "def f(r):\n if r.tax: return r['amount']\no['x'] = o.apply(f, axis=1)\n"
    "o.to_csv('out.csv', columns=['x'])": "x:o.tax x:o.amount",
    "o.assign(n=lambda d: d.tax * 2, m=pd.col('n') + 1)[['m']].to_csv('out.csv')": "m:o.tax",
    "o.groupby('buyer').agg(total=('amount', 'sum')).reset_index().to_csv('out.csv')": (
        "buyer:o.buyer total:o.amount"
    ),
    "o.groupby('buyer')['tax'].sum().to_csv('out.csv')": "buyer:o.buyer tax:o.tax",
    "o.groupby('buyer', as_index=False)[['tax']].std().to_csv('out.csv', index=False)": (
        "buyer:o.buyer tax:o.tax"
    ),
    "c.set_index('id').to_csv('out.csv', index=False)": "name:c.name city:c.city",
    "o[['id', 'buyer']].merge(c, left_on='buyer', right_on='id').to_csv('out.csv')": (
        "id_x:o.id buyer:o.buyer id_y:c.id name:c.name city:c.city"
    ),
    "pd.merge(o, c, left_on='buyer', right_on='id')[['id_y', 'tax']].to_csv('out.csv')": (
        "id_y:c.id tax:o.tax"
    ),
    "pd.concat([o[['id']], c[['id']]]).to_sql('out', sqlite3.connect('x.db'))": "id:o.id id:c.id",
    "c.columns = ['a', 'b', 'z']\nc[c.a.isin(o.buyer)][['b']].to_csv('out.csv')": "b:c.name -:o",
    "c.drop(columns=['id', 'city'], axis=1).to_csv('out.csv')": "name:c.name",
    "pd.get_dummies(c[['id', 'city']]).to_csv('out.csv')": "id:c.id",
    "c.T.to_csv('out.csv')": "-:c",
    "c = hidden(c)\nc.to_csv('out.csv')": "-:c",
    "t = pd.read_csv('../c.csv')\nm = Model().fit(t[['city']])\n"
    "pd.DataFrame({'id': o.id, 'y': m.predict(o)}).to_csv('out.csv')": "id:o.id -:c",
    "duckdb.sql('select tax as t from o').df().to_csv('out.csv')": "t:o.tax",
    "d = sqlite3.connect('x.db')\nd.cursor().execute('create table out as select name from c')": (
        "name:c.name"
    ),
    "pl.scan_csv('../o.csv').group_by('buyer').agg((pl.col('tax') * pl.col('amount')).sum()"
    ".alias('s')).sink_parquet('out.parquet')": "buyer:o.buyer s:o.tax s:o.amount",
    "d = spark.table('o')\nd.withColumn('x', d.tax + F.col('amount')).select('x', d.id.alias('k'))"
    ".write.mode('overwrite').saveAsTable('out')": "x:o.tax x:o.amount k:o.id",
    "spark.sql('select * from o').groupBy('buyer').agg(F.sum('tax').alias('s'))"
    ".withColumnRenamed('s', 't').write.parquet('out')": "buyer:o.buyer t:o.tax",
}


def test_each_way_to_write_a_table(graph_of):
    names = {code: f"out{number}" for number, code in enumerate(SCRIPTS)}
    files = {f"{name}/s.py": HEAD + code.replace("out", name) for code, name in names.items()}
    graph = graph_of(TABLES | files)
    found = {code: {e.partition(".")[2] for e in lineage(graph, n)} for code, n in names.items()}
    assert found == {code: set(expected.split()) for code, expected in SCRIPTS.items()}


def test_lineage_crosses_languages_and_folders(graph_of):
    graph = graph_of(
        TABLES
        | {
            "py/clean.py": HEAD + "o['net'] = o.amount - o.tax\no.to_csv('data/clean.csv')",
            "data/clean.csv": "id,buyer,amount,tax,net\n1,1,5,1,4\n",
            "sql/sums.sql": "create view sums as select sum(net) as total from clean",
            "nb/n.ipynb": notebook(
                "%%sql\ncreate table top as select total as best from sums",
                "pd.read_sql_table('top', engine).to_excel(f'{folder}/report.xlsx')",
            ),
        }
    )
    found = graph.get_lineage("report.xlsx")
    assert found.drop(columns="path").values.tolist() == [
        ["report", "best", "top", "best", "n", 1],
        ["top", "best", "sums", "total", "n", 2],
        ["sums", "total", "clean", "net", "sums", 3],
        ["clean", "net", "o", "amount", "clean", 4],
        ["clean", "net", "o", "tax", "clean", 4],
    ]
    assert graph.get_lineage("o").empty
    assert len(graph.get_lineage("main.sums")) == 3


def test_a_file_is_told_from_the_view_that_it_was_made_from(graph_of):
    graph = graph_of({"a.sql": "create view best as select x from t; copy best to 'best.csv'"})
    found = graph.get_lineage("best.csv")
    assert found[["source_table", "hops"]].values.tolist() == [["best", 1], ["t", 2]]


def test_each_way_to_join_frames(graph_of):
    merges = {
        "o.merge(c, left_on='buyer', right_on='id')": ("c.id", "o.buyer"),
        "pd.merge(o, c)": ("c.id", "o.id"),
        "o.join(c.set_index('name'), on='tax')": ("c.name", "o.tax"),
        "o.rename(columns={'amount': 'city'}).merge(c, 'left', 'city')": ("c.city", "o.amount"),
        "a, b = spark.table('o'), spark.table('c')\na.join(b, a.tax == b.city)": (
            "c.city",
            "o.tax",
        ),
        "o['name'] = o.id + 1\no.merge(c, on='name')": None,
    }
    files = {f"code/{number}.py": HEAD + code for number, code in enumerate(merges)}
    assert joins(graph_of(TABLES | files)) == set(filter(None, merges.values()))
