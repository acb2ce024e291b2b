from types import SimpleNamespace

import pytest

from lids.api.features import fit
from tests.features.shop import make_shop, rows_at, write_database


@pytest.fixture(scope="session")
def _planned(tmp_path_factory):
    folder, tables = tmp_path_factory.mktemp("shop"), make_shop()
    path = write_database(folder / "shop.sqlite", tables)
    rows = rows_at("2024-05-01", "2024-06-15 13:00", "2024-09-01")
    with pytest.MonkeyPatch.context() as patch, pytest.warns(UserWarning) as caught:
        patch.setenv("LIDS_HOME", str(folder / "home"))
        plan, features = fit(path, "customers", rows, "at", None, (), 400, {"jobs": 0})
    warned = " ".join(str(each.message) for each in caught)
    return SimpleNamespace(**locals())


@pytest.fixture
def shop(_planned, lids_home, monkeypatch):
    """The shop's tables, file, rows, plan and features, with its graph already built."""
    monkeypatch.setenv("LIDS_HOME", str(_planned.folder / "home"))
    return _planned
