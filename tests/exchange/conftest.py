import pytest

import lids
from tests.support import kaggle_dump, notebook

CITIES = ["Berlin", "Paris", "Madrid", "Lisbon", "Vienna", "Prague", "Warsaw", "Dublin"]


def shop():
    cities = "".join(f"{city},{n * 7}\n" for n, city in enumerate(CITIES))
    orders = "".join(
        f"{n},{CITIES[n % 8]},note {n},{n % 5 + 30 * (n % 8 == 0) if n % 70 else ''}\n"
        for n in range(1, 160)
    )
    return {
        "shop/cities.csv": f"city,size\n{cities}",
        "shop/orders.csv": f"order_id,city,note,wait\n{orders}160,Berlni,RARE-CELL,3\n",
        "shop/fill.ipynb": notebook(
            "import pandas as pd\nAPI_KEY = 'PLANTED-SECRET'\n"
            "pd.read_csv('orders.csv')['city'].fillna('x')\npd.read_csv('../private/towns.csv')"
        ),
        "private/towns.csv": f"city,salary\n{cities}",
        "private/model.py": "import xgboost\nimport pandas as pd\npd.read_csv('towns.csv')",
        "odd/<a & b>.csv": '"x""<y>\n  z", \u00e9 \U0001f600\n1,inf\n',
        "odd/bad.csv": "",
    }


@pytest.fixture
def graph(graph_of, tmp_path):
    """A graph with some of everything, saved results too."""
    built = graph_of(kaggle_dump() | shop())
    with pytest.warns(lids.LidsWarning, match="bad.csv is left out"):
        lids.get_sIND("lake", dataset="shop", jobs=0)
        lids.confirm_key("lake", "orders", "city", "towns", "city", jobs=0)
    orders = tmp_path / "lake/shop/orders.csv"
    lids.recommend_cleaning_operations(orders, graph=built, save=True)
    lids.explore_table(orders, focus="wait", steps=4).record("lake")
    assert built.query("ASK { [] a kglids:Finding . [] a pipeline:Recommendation }")["answer"][0]
    return built
