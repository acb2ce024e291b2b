"""Statements, their flow and their calls."""

import subprocess
import sys

import pytest

from lids.ingest.abstractor import Call, abstract


def statements(code):
    return abstract(code.encode(), ".py").statements


def test_every_statement_is_kept_in_order():
    code = """
import os  # a comment
@cache
class A(B):
    def f(self):  # another
        while x:
            with a as b: pass
        return
        unreachable()
try:
    é = [1,  # one
         2]
except E as e:
    match e:
        case [1, z] if z: raise
finally:
    if a: b
    elif c: d
"""
    function = ("userDefinedFunction",)
    assert [(s.text, s.control) for s in statements(code)] == [
        ("import os", ("import",)),
        ("@cache\nclass A(B):", ()),
        ("def f(self):", function),
        ("while x:", (*function, "loop")),
        ("with a as b:", (*function, "loop")),
        ("pass", (*function, "loop")),
        ("return", function),
        ("unreachable()", function),
        ("try:", ()),
        ("é = [1,\n         2]", ()),
        *(
            (text, ("conditional",))
            for text in ("except E as e:", "match e:", "case [1, z] if z:", "raise")
        ),
        *((text, ("conditional",)) for text in ("if a:", "b", "elif c:", "d")),
    ]


def test_data_flow():
    code = "a = []\nb = 1\nif b:\n b = 2\na.append(b)\ndef f(x):\n return x\nc = f(a)"
    flows = [s.flows_from for s in statements(code)]
    assert flows == [(), (), (1,), (), (0, 1, 3), (), (5,), (4, 5, 6)]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("from a.b import c as d, e", "a.b.c a.b.e"),
        ("import a.b as m\nf = m.Model\nf().train()", "a.b.Model a.b.Model.train"),
        ("from numpy import *\nfrom mine import *\nzeros(own())", "mine.own numpy.zeros"),
        (
            "from sklearn.svm import SVC\nSVC().fit().score()",
            "sklearn.svm.SVC sklearn.svm.SVC.fit sklearn.svm.SVC.score",
        ),
        ("from pandas.core.frame import DataFrame", "pandas.DataFrame"),
        ("d = pd.read_csv('a')\nd.isna().sum()", "pandas.DataFrame.isna pandas.DataFrame.sum"),
        ("d = pd.read_csv('a')\nd.x.str.lower()", "pandas.Series.str.lower"),
        ("d = pd.read_csv('a').x.value_counts()\nd.plot.bar()", "pandas.Series.plot.bar"),
        ("d = pd.read_csv('a').describe()\nd.round()", "pandas.DataFrame.round"),
        ("fig, ax = plt.subplots()\nax.set_title('x')", "matplotlib.axes.Axes.set_title"),
        ("a = np.zeros(3)\nprint(a.sum())", "numpy.ndarray.sum builtin.print"),
        ("def print(x): pass\nprint(unknown.method())", ""),
        ("def never_called():\n len(1)", "builtin.len"),
    ],
)
def test_call_names(code, names):
    assert [call.name for call in statements(code)[-1].calls] == names.split()


def test_parameters_and_api_kinds():
    code = "import xgboost, mine.tools\nfrom sklearn import svm\nsvm.SVC(1.0, kernel='rbf')\n"
    notebook = abstract(f"{code}mine.tools.run(1, *a, **b)\npd.read_csv('a')".encode(), ".py")
    assert [s.calls[0] for s in notebook.statements[2:]] == [
        Call("sklearn.svm.SVC", (("C", "1.0"), ("kernel", "'rbf'"))),
        Call("mine.tools.run", (("0", "1"), ("1", "*a"), ("**", "b"))),
        Call("pandas.read_csv", (("filepath_or_buffer", "'a'"),)),
    ]
    assert notebook.apis == {
        **dict.fromkeys(("mine", "pandas", "sklearn", "xgboost"), "Library"),
        **dict.fromkeys(("mine.tools", "sklearn.svm"), "Package"),
        **dict.fromkeys(("mine.tools.run", "pandas.read_csv"), "Function"),
        "sklearn.svm.SVC": "Class",
    }


@pytest.mark.parametrize(
    "code",
    [
        "def f(x): return f(x) + f(x)\nf(1)",
        "".join(f"def f{n}(x): {f'f{n + 1}(x); ' * 30}\n" for n in range(12)) + "f0(1)",
        "v = [" + "'a', " * 90 + "]\n[[[[a for a in v] for b in v] for c in v] for d in v]",
        "a = [1]\na.append(a)\npd.concat(a)\n" + "a = a + [a, a]\n" * 200 + "np.log(a)",
        "s = 'ab'\n" + "s = s + s\n" * 200 + "pd.read_csv(s)",
        "x = " + "1 + " * 900 + "1",
        "x = a" + ".b()" * 400,
        "if a: pass\n" + "elif a: print(1)\n" * 400,
        "x = " + "lambda: " * 200 + "1",
        "d = pd.read_csv('a')\n"
        + "d = d.iloc[:, 1:].drop(d.columns[0], axis=1)\n" * 300
        + "d.ffill()",
        "s = []\np = Pipeline(s)\ns.extend([p, p])\np.fit(pd.read_csv('a'))",
    ],
    ids=range(11),
)
def test_runaway_code_ends(code):
    assert len(statements(code)) > code.count("\n")


def test_import_is_light_and_result_is_independent_of_the_hash_seed():
    program = (
        "import sys; from lids.ingest.abstractor import abstract\n"
        'print(abstract(b\'d = pd.read_csv("a")\\nfor c in {"p", "q"}: d[c].ffill()\', \'.py\'))\n'
        "assert not {'pandas', 'numpy', 'IPython'} & set(sys.modules)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"names=('p', 'q')" in outputs.pop()
