"""Which model a statement fits, and whether the statements add up to the code as written."""

import pytest

from lids.ingest.abstractor import abstract

HEAD = """
import pandas as pd, scipy.stats as st, xgboost as xgb
import statsmodels.api as sm, statsmodels.formula.api as smf
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.feature_selection import RFE
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.svm import SVR
from category_encoders import WOEEncoder
df = pd.read_csv("a.csv")
X, y = df[["a"]], df["y"]
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("smf.ols('y ~ a', df).fit()", "OLS"),
        ("m = smf.logit(formula=f, data=other)\nm.fit()", "Logit"),
        ("sm.GLM.from_formula('y ~ a', df).fit()", "GLM"),
        ("sm.OLS(y, X).fit()", "OLS"),
        ("m = SVR().fit(X, y)\nGridSearchCV(m, {}, cv=KFold()).fit(X, y)", "SVR"),
        ("m = SVR()\nm.fit(X, y)\ncross_val_score(m, X, y)", "SVR"),
        ("make_pipeline(RFE(Ridge()), SVR()).fit(X, y)", "SVR"),
        ("GridSearchCV(Pipeline([('m', SVR())]), {'m': [Ridge()]}).fit(X, y)", "SVR Ridge"),
        ("for m in [Ridge(), Lasso(), SVR()]:\n    m.fit(X, y)", "Ridge Lasso SVR"),
        ("for n, m in {'a': Ridge(), 'b': SVR()}.items():\n    m.fit(X, y)", "Ridge SVR"),
        (
            "ms = []\nms.append(('a', Ridge()))\nms.append(('b', SVR()))\n"
            "for n, m in ms:\n    cross_val_score(m, X, y)",
            "Ridge SVR",
        ),
        ("def run(m):\n    m.fit(X, y)\nrun(Ridge())\nrun(SVR())", "Ridge SVR"),
        ("TransformedTargetRegressor(regressor=SVR(), transformer=PCA()).fit(X, y)", "SVR"),
        ("TransformedTargetRegressor().fit(X, y)", "TransformedTargetRegressor"),
        ("BaggingRegressor(SVR()).fit(X, y)", "BaggingRegressor"),
        ("KMeans().fit_predict(X)", "KMeans"),
        ("xgb.train({}, xgb.DMatrix(X, y))", "XGBoost"),
        ("LabelEncoder().fit(y)", ""),
        ("WOEEncoder().fit(X, y)", ""),
        ("RFE(RandomForestRegressor()).fit(X, y)", ""),
        ("make_pipeline(StandardScaler(), PCA()).fit(X)", ""),
        ("st.norm.fit(y)", ""),
    ],
)
def test_the_model_that_the_last_fit_trains(code, expected):
    statements = abstract((HEAD + code).encode(), ".py").statements
    fits = [each.models for each in statements if each.models]
    assert (fits[-1] if fits else ()) == tuple(expected.split())


CODE = """class A:
  def f(self):
    for x in y:
      if x:
        g(1,
          2)
      elif z:
        pass
      else:
        if w:
          break
    else:
      return
try:
    a = 1
except E:
    a = 2
else:
    a = 3
finally:
    match a:
        case 1:
            del a"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [(CODE, CODE), ("if a: b; c\nelse: d", "if a:\n    b\n    c\nelse:\n    d")],
)
def test_the_statements_add_up_to_the_code(code, expected):
    statements = abstract(code.encode(), ".py").statements
    assert "\n".join(each.leading_text + each.text for each in statements) == expected
