"""One database as files, on two database servers and in a bucket gives the same answers."""

import pandas as pd
import pytest

import lids
from tests.servers import PASSWORD
from tests.support import run_lids
from tests.tables.sources.shop import FILES, SCHEMA, SQL


@pytest.fixture(params=["postgresql", "mariadb", "s3"])
def remote(request):
    """The database's URL, and a function from a table's name to its URL."""
    server = request.getfixturevalue(request.param)
    if request.param == "s3":
        url = (
            f"s3://{server.create({f'a/shop/{name}': text for name, text in FILES.items()})}/a/shop"
        )
        return url, f"{url}/{{}}.csv".format
    url = server.url(server.create(SQL))
    return url, f"{url}/{{}}".format


def same(left, right):
    """Only a file has a suffix."""
    left, right = (each.replace(r"\.csv\b", "", regex=True) for each in (left, right))
    assert len(left)
    pd.testing.assert_frame_equal(left, right)


def test_rows_and_profiles(remote, lake):
    folder, (_, table) = lake(FILES), remote
    for name in SCHEMA:
        for call in (lids.read_table, lids.profile):
            same(call(table(name)), call(folder / f"{name}.csv"))


def test_keys_and_what_follows_from_them(remote, lake):
    folder, (url, _) = lake(FILES), remote
    for call in (lids.get_sIND, lids.get_primary_keys, lids.get_foreign_keys):
        same(call(url), call(folder))
    assert len(lids.get_foreign_keys(url)) == 2
    same(lids.enrich(url, "orders"), lids.enrich(folder, "orders"))
    same(lids.build_features(url, "customers"), lids.build_features(folder, "customers"))
    same(lids.check(url).issues, lids.check(folder).issues)


@pytest.mark.parametrize("remote", ["postgresql", "s3"], indirect=True)
def test_preparing_and_exploring_leave_no_password(remote, lake, tmp_path, lids_home):
    folder, (url, table), out = lake(FILES), remote, tmp_path / "out"
    here, there = folder / "products.csv", table("products")
    same(lids.recommend_cleaning_operations(there), lids.recommend_cleaning_operations(here))
    graph = lids.KnowledgeGraph("g")
    graph.ingest(url, jobs=0)
    tour = lids.explore_table(table("orders"), steps=3)
    assert (
        tour.to_dict()["steps"]
        == lids.explore_table(folder / "orders.csv", steps=3).to_dict()["steps"]
        != []
    )
    tour.save(out)
    tour.record("g")
    lids.check(there, graph="g")
    graph.label_column("customers", "city", "personal")
    graph.export(out / "graph.nq", backup=True)
    done = run_lids("prepare", there, "--out", out / "p.csv", "--code", out / "p.py")
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(out / "p.csv")["weight"].notna().all()
    written = [path for top in (out, lids_home) for path in top.rglob("*") if path.is_file()]
    assert [path for path in written if PASSWORD[:9].encode() in path.read_bytes()] == []
    assert all(path.stat().st_mode & 0o077 == 0 for path in out.iterdir())
