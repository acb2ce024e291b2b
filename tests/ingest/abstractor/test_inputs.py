import pytest

from lids.ingest.abstractor import Input, abstract

HEAD = "import glob, os, sqlite3, kagglehub, numpy as np, pandas as pd\nfrom pathlib import Path\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("root = 'd/'\npd.read_csv(root + 'a.csv')", ["d/a.csv"]),
        ("n = 7\npd.read_table(f'd/{n:02d}_{input()}.tsv')", ["d/07_*.tsv"]),
        ("pd.read_json('%s/%d.json' % ('d', 3))", ["d/3.json"]),
        ("pd.read_parquet('{}/{x}.pq'.format('d', x='a'))", ["d/a.pq"]),
        ("pd.read_csv(os.path.join(os.getcwd(), 'd', 'a.csv'))", ["*/d/a.csv"]),
        ("pd.read_csv((Path('d') / 'e').parent.joinpath('a.csv'))", ["d/a.csv"]),
        (r"pd.read_csv(filepath_or_buffer=r'C:\d\a.csv')", [r"C:\d\a.csv"]),
        ("def load(n, d='d'): return pd.read_csv(f'{d}/{n}.csv')\nload('a')", ["d/a.csv"]),
        ("def never_called(): pd.read_csv('a.csv')", ["a.csv"]),
        ("for n in ('a', 'b'): pd.read_csv(n + '.csv')", ["a.csv", "b.csv"]),
        ("[pd.read_csv(f) for f in glob.glob('d/*.csv')]", ["d/*.csv"]),
        ("class Config: path = 'a.csv'\npd.read_csv(Config.path)", ["a.csv"]),
        ("paths = {'a': 'a.csv', 'b': 'b.csv'}\npd.read_csv(paths['b'])", ["b.csv"]),
        ("with open('a.csv') as f: pd.read_csv(f)", ["a.csv"]),
        ("import csv\ncsv.DictReader(open('a.csv'))", ["a.csv"]),
        ("np.genfromtxt('a.txt')", ["a.txt"]),
        ("import polars\npolars.scan_csv('a.csv')", ["a.csv"]),
        (
            "from pyspark.sql import SparkSession\n"
            "s = SparkSession.builder.appName('x').getOrCreate()\n"
            "s.read.option('header', True).csv('a.csv')",
            ["a.csv"],
        ),
        ("pd.read_excel('a.xlsx', 'Sales')", [("a.xlsx", "Sales")]),
        ("pd.ExcelFile('a.xlsx').parse(1)", [("a.xlsx", "1")]),
        (
            "pd.read_sql('select * from a join \"b c\" using (k)', sqlite3.connect('s.db'))",
            [("s.db", "a", ""), ("s.db", "b c", "")],
        ),
        (
            "pd.read_csv(kagglehub.dataset_download('o/s/versions/2') + '/a.csv')",
            ["/kaggle/input/datasets/o/s/a.csv"],
        ),
        (
            "pd.read_csv(kagglehub.competition_download('s', path='a.csv'))",
            ["/kaggle/input/competitions/s/a.csv"],
        ),
        ("kagglehub.dataset_load(1, 'o/s', 'a.csv')", ["/kaggle/input/datasets/o/s/a.csv"]),
        (
            "kagglehub.dataset_load(1, 'o/s', 'a.db', sql_query='select * from t')",
            [("/kaggle/input/datasets/o/s/a.db", "t", "")],
        ),
        (
            "kagglehub.dataset_load(1, 'o/s', 'a.xlsx', pandas_kwargs={'sheet_name': 'b'})",
            [("/kaggle/input/datasets/o/s/a.xlsx", "b")],
        ),
        ("spark.read.format('csv').option('path', 'a.csv').load()", ["a.csv"]),
        ("spark.read.table('main.shop.t')", [("*", "t", "shop")]),
        ("import sklearn.datasets as d\nd.load_iris()", ["builtin:sklearn/iris"]),
        ("import sklearn.datasets as d\nd.fetch_openml('adult')", ["builtin:sklearn/adult"]),
        ("import seaborn\nseaborn.load_dataset('tips')", ["builtin:seaborn/tips"]),
        ("import plotly.express as px\npx.data.gapminder()", ["builtin:plotly/gapminder"]),
        ("import statsmodels.api as s\ns.datasets.co2.load()", ["builtin:statsmodels/co2"]),
        ("from keras.datasets import mnist\nmnist.load_data()", ["builtin:keras/mnist"]),
        ("import sklearn.datasets as d\nd.make_blobs()", []),
        ("pd.read_csv(input())", []),
        ("import io\npd.read_csv(io.StringIO('a,b'))", []),
        ("import io\nup = upload()\npd.read_csv(io.BytesIO(up['a.csv']))", ["a.csv"]),
    ],
)
def test_inputs(code, expected):
    inputs = [Input(item) if isinstance(item, str) else Input(*item) for item in expected]
    notebook = abstract((HEAD + code).encode(), ".py")
    assert list(notebook.inputs) == inputs
    assert {i for s in notebook.statements for i in s.reads} == set(range(len(inputs)))
