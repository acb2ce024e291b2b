"""Which operation reached which columns of which table."""

import pytest

from lids.ingest.abstractor import abstract
from lids.ingest.abstractor.selection import select

COLUMNS = [("id", True), ("age", True), ("fare", True), ("town", False), ("y", True)]
ALL = "id age fare town y"
HEAD = """
import math, numpy as np, pandas as pd, polars as pl
from sklearn.compose import *
from sklearn.impute import *
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import *
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import *
df = pd.read_csv("a.csv")
"""


def operations(code, families=("cleaning", "scaling", "unary")):
    notebook = abstract((HEAD + code).encode(), ".py")
    assert not notebook.unparsed_cells
    found = {}
    for statement in notebook.statements:
        for operation in (each for each in statement.operations if each.family in families):
            key = notebook.inputs[operation.columns.input].path, operation.name
            found.setdefault(key, set()).update(select(operation.columns, COLUMNS))
    return {key: " ".join(n for n, _ in COLUMNS if n in names) for key, names in found.items()}


@pytest.mark.parametrize(
    ("code", "operation", "columns"),
    [
        ("df.fillna(0)", "Fillna", ALL),
        ("pd.get_dummies(df, columns=['town']).iloc[:, 3].fillna(0)", "Fillna", "y"),
        ("pd.read_excel('a.csv', usecols='E, B:C').iloc[:, 1:].fillna(0)", "Fillna", "fare y"),
        ("df.age.fillna(df.fare.mean(), inplace=True)", "Fillna", "age"),
        ("df.fillna({'age': 0, 'town': '?'})", "Fillna", "age town"),
        ("df.copy().dropna(subset=['y'])[['age']].ffill()", "Fillna", "age"),
        ("df[df.age.isnull()].fillna(0)", "Fillna", ALL),
        ("df.age.replace(np.nan, 0)", "Fillna", "age"),
        ("df.loc[df.y > 0, 'age':'town'].bfill()", "Fillna", "age fare town"),
        ("df.loc[:, ~df.columns.isin(['id', 'y'])].fillna(0)", "Fillna", "age fare town"),
        ("df.groupby('town').age.transform(lambda s: s.fillna(s.mean()))", "Fillna", "age"),
        ("df.pivot(index='id', columns='town', values='y').fillna(0)", "Fillna", ""),
        ("for c in ['age', 'fare']:\n df[c] = df[c].fillna(0)", "Fillna", "age fare"),
        ("c = ['age', 'y']\nfor i in range(len(c)): df[c[i]].fillna(0)", "Fillna", "age y"),
        ("for c in df:\n if df[c].dtype == object: df[c].fillna('')", "Fillna", "town"),
        ("for c in df:\n if c == 'id': continue\n df[c].fillna(0)", "Fillna", "age fare town y"),
        ("for c in df:\n if df[c].isna().sum() > 0: df[c].fillna(0)", "Fillna", ALL),
        ("df.set_index('id').interpolate()", "Interpolate", "age fare town y"),
        ("df.rename(columns={'fare': 'price'}).price.fillna(0)", "Fillna", "fare"),
        ("df.columns = ['a', 'b', 'c', 'd', 'e']\nnp.log(df[['b', 'e']])", "Log", "age y"),
        ("df['copy'] = df['age']\ndf['copy'].fillna(0)", "Fillna", "age"),
        ("del df['id']\ny = df.pop('y')\ndf.fillna(0)", "Fillna", "age fare town"),
        ("df = unseen(df)\ndf.age.fillna(0)", "Fillna", "age"),
        ("df.fillna(df[['age', 'fare']].median())", "Fillna", "age fare"),
        ("def f(d, c): d[c].ffill()\ndf.pipe(f, c='age')", "Fillna", "age"),
        ("df[input()].fillna(0)", "Fillna", ""),
        ("np.log(df.fare + 1)", "Log", "fare"),
        ("df.fare.apply(np.log1p)", "Log", "fare"),
        ("df.apply(lambda row: math.sqrt(row['age']), axis=1)", "Sqrt", "age"),
        ("[math.log(v) for v in df['fare']]", "Log", "fare"),
        ("df.age ** 0.5", "Sqrt", "age"),
        ("df.assign(z=lambda d: np.log(d.y))", "Log", "y"),
        ("s = df.skew()\nnp.log1p(df[s[s > 1].index])", "Log", ""),
        ("StandardScaler().fit_transform(df.iloc[:, 1:3].values)", "StandardScaler", "age fare"),
        ("scale(df.drop('id', axis=1).values[:, :-1][:, 1:])", "StandardScaler", "fare town"),
        ("MinMaxScaler().fit(df.select_dtypes('number'))", "MinMaxScaler", "id age fare y"),
        ("KNNImputer().fit(df.drop(df.columns[[0, 3]], axis=1))", "KNNImputer", "age fare y"),
        (
            "cols = [c for c in df.columns if df[c].dtype != 'O' and c != 'y']\n"
            "IterativeImputer().fit_transform(df[cols])",
            "IterativeImputer",
            "id age fare",
        ),
        (
            "a, b, c, d = train_test_split(df.drop(columns=['y', 'id']), df.y)\n"
            "RobustScaler().fit_transform(b)",
            "RobustScaler",
            "age fare town",
        ),
        (
            "def fix(d, c, how='fill'):\n"
            " if how == 'fill': return d[c].fillna(0)\n"
            " else: return d[c].interpolate()\n"
            "fix(df, 'age')",
            "Fillna",
            "age",
        ),
        (
            "class Fix:\n"
            " def __init__(self, c): self.c = c\n"
            " def transform(self, X): return np.log(X[self.c])\n"
            "make_pipeline(Fix('fare'), Ridge()).fit(df, df.y)",
            "Log",
            "fare",
        ),
        (
            "cross_val_score(make_pipeline(MinMaxScaler(), Ridge()), df[['age']], df.y)",
            "MinMaxScaler",
            "age",
        ),
        (
            "ColumnTransformer([('a', 'drop', ['id', 'town'])], remainder=RobustScaler()).fit(df)",
            "RobustScaler",
            "age fare y",
        ),
        ("pl.read_csv('a.csv').with_columns(pl.col('age').fill_null(0))", "Fillna", "age"),
        ("pd.read_csv('a.csv', index_col=0).iloc[:, 0].fillna(0)", "Fillna", "age"),
        ("pd.read_csv('a.csv', names=['p', 'q', 'r']).r.fillna(0)", "Fillna", "fare"),
    ],
)
def test_one_operation(code, operation, columns):
    assert operations(code) == {("a.csv", operation): columns}


@pytest.mark.parametrize(
    "code",
    [
        "np.sqrt(mean_squared_error(np.log(df.y), Ridge().predict(df)))",
        "np.sqrt(np.mean((df.y - Ridge().predict(df)) ** 2))",
        "np.log(Ridge().fit(df, df.y).predict(df))",
        "np.sqrt(len(df)); np.log(df.age.mean())",
        "np.sqrt(df.age**2 + df.fare**2)",
        "df.age.replace(0, np.nan)",
        "scaler = StandardScaler()",
        "def unused():\n df.fillna(0)",
        "df = pd.DataFrame({'age': [1]})\ndf.fillna(0)",
    ],
)
def test_no_operation(code):
    assert operations(code) == {}


def test_column_transformer_inside_a_search():
    code = """
numbers = Pipeline([("fill", KNNImputer()), ("scale", StandardScaler())])
text = make_column_selector(dtype_include=object)
prepare = make_column_transformer((numbers, ["age", "fare"]), (SimpleImputer(), text))
GridSearchCV(Pipeline(steps=[("p", prepare), ("m", Ridge())]), {}).fit(df, df.y)
"""
    assert operations(code) == {
        ("a.csv", "KNNImputer"): "age fare",
        ("a.csv", "StandardScaler"): "age fare",
        ("a.csv", "SimpleImputer"): "town",
    }


@pytest.mark.parametrize(
    "code",
    [
        "pd.concat([df, test]).age.fillna(0)",
        "for part in (df, test): part['age'].fillna(0, inplace=True)",
        "def fix(d): d.age = d.age.fillna(0)\nfix(df); fix(test)",
        "(df if input() else test)['age'].fillna(0)",
    ],
)
def test_one_operation_per_input(code):
    found = operations(f"test = pd.read_csv('b.csv')\n{code}")
    assert found == {("a.csv", "Fillna"): "age", ("b.csv", "Fillna"): "age"}


def test_merged_column_belongs_to_the_input_that_holds_it():
    code = "df[['id', 'age']].merge(pd.read_csv('b.csv')[['id', 'fare']]).fare.fillna(0)"
    assert operations(code) == {("b.csv", "Fillna"): "fare"}


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [
        ("df.merge(b).iloc[:, 1]", "age", ""),
        ("df.merge(b).drop(columns='id').iloc[:, -1]", "", ""),
        ("pd.concat([df, b], axis=1).iloc[:, :2]", "id age", ""),
        ("pd.concat([df, b]).iloc[:, -1]", "y", "y"),
    ],
)
def test_a_position_beside_another_table_names_no_wrong_column(code, first, second):
    found = operations(f"b = pd.read_csv('b.csv')\n{code}.fillna(0)")
    assert [found.get((name, "Fillna"), "") for name in ("a.csv", "b.csv")] == [first, second]


def test_formula_names_its_target():
    code = "import statsmodels.formula.api as smf\nsmf.ols('np.log(y) ~ age', data=df)"
    fit = abstract((HEAD + code).encode(), ".py").statements[-1]
    assert [select(target, COLUMNS) for target in fit.targets] == [["y"]]


def test_targets_and_named_columns():
    code = "X = df[['age']].values\nRidge().fit(X, np.log(df.iloc[:, -1]))"
    *_, pick, fit = abstract((HEAD + code).encode(), ".py").statements
    assert pick.columns == ((0, "age"),)
    assert [select(target, COLUMNS) for target in fit.targets] == [["y"]]


@pytest.mark.parametrize(
    ("code", "operation", "columns"),
    [
        ("pd.get_dummies(df)", "OneHotEncoder", "town"),
        ("pd.get_dummies(df.y, prefix='y')", "OneHotEncoder", "y"),
        ("ColumnTransformer([('c', OneHotEncoder(), ['town'])]).fit(df)", "OneHotEncoder", "town"),
        ("df.town = LabelEncoder().fit_transform(df.town)", "OrdinalEncoder", "town"),
        ("df.town.astype('category').cat.codes", "OrdinalEncoder", "town"),
        ("df.town.map({'a': 0, 'b': 1})", "OrdinalEncoder", "town"),
        ("codes, _ = pd.factorize(df.town)", "OrdinalEncoder", "town"),
        ("TargetEncoder().fit_transform(df[['town']], df.y)", "TargetEncoder", "town"),
        ("df.drop(['id', 'y'], axis=1, inplace=True)", "DropColumns", "id y"),
        ("del df['id']", "DropColumns", "id"),
        ("pl.read_csv('a.csv').drop('id', 'y')", "DropColumns", "id y"),
        ("df.dropna()", "DropMissing", ALL),
        ("spark.read.csv('a.csv').na.drop(subset=['age'])", "DropMissing", "age"),
        ("df.drop_duplicates('id')", "DropDuplicates", "id"),
        ("df[['age', 'fare']].replace(0, np.nan)", "Replace", "age fare"),
        ("df.replace({'town': {'?': 'none'}})", "Replace", "town"),
        ("df.replace({'age': 0}, 30)", "Replace", "age"),
        ("df.replace('?', np.nan)", "Replace", ALL),
    ],
)
def test_encoding_dropping_and_replacing(code, operation, columns):
    families = ("encoding", "dropping", "replacing")
    assert operations(code, families) == {("a.csv", operation): columns}


@pytest.mark.parametrize(
    "code", ["df.drop(0)", "df.drop(index=[1])", "df.town.str.replace('a', '')"]
)
def test_dropping_by_label_and_editing_text_are_no_operations(code):
    assert operations(code, ("encoding", "dropping", "replacing")) == {}


@pytest.mark.parametrize(
    "code",
    [
        "df.assign(age=np.log(pd.col('age')))",
        "import pyspark.sql.functions as F\nspark.read.csv('a.csv').withColumn('b', F.log('age'))",
        "pl.read_csv('a.csv').with_columns(pl.col('age').log() + pl.col('fare'))",
        "import duckdb\nnp.log(duckdb.sql('select age as a, fare + 1 as b from df').df())",
    ],
)
def test_an_operation_inside_an_expression_or_after_a_query(code):
    assert operations(code) == {("a.csv", "Log"): "age"}


def test_a_built_in_dataset_is_followed():
    code = "from sklearn.datasets import load_wine\nscale(load_wine().data)"
    assert list(operations(code)) == [("builtin:sklearn/wine", "StandardScaler")]
