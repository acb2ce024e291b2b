import numpy as np
import pandas as pd
import pytest

from tests.support import notebook


@pytest.fixture
def team_files():
    """Tables with gaps, and notebooks with unusual habits."""
    random, files = np.random.default_rng(0), {}
    for number in range(6):
        size = random.normal(90, 20, 200)
        frame = pd.DataFrame(
            {
                "size": size,
                "price": (size * random.lognormal(7, 0.3, 200)).round(),
                f"age{number}": random.integers(0, 80, 200),
                "sold": (size + random.normal(0, 9, 200) > 90).astype(int),
            }
        )
        frame.loc[::9, "size"] = None
        files[f"homes{number}.csv"] = frame.to_csv(index=False)
        files[f"homes{number}.ipynb"] = notebook(
            "import numpy as np, pandas as pd\n"
            "from sklearn.impute import SimpleImputer\n"
            "from sklearn.linear_model import LogisticRegression\n"
            "from sklearn.preprocessing import MinMaxScaler\n"
            f"df = pd.read_csv('homes{number}.csv')\n"
            "df['price'] = np.sqrt(df['price'])\n"
            "x = SimpleImputer().fit_transform(df.drop(columns='sold'))\n"
            "LogisticRegression().fit(MinMaxScaler().fit_transform(x), df['sold'])\n"
        )
    return files


@pytest.fixture
def team(graph_of, team_files):
    return graph_of(team_files)
