from itertools import combinations, product

from lids.ingest.links.relevance import may_concern_code
from lids.ingest.links.resolver import KnownDataset, KnownTable, Resolver

PLAIN = KnownDataset("urn:plain", "plain", None, 0, frozenset())
CARS = [KnownDataset(f"urn:cars{n}", "cars", "ann", n, frozenset({"ann/cars"})) for n in (1, 2)]
FILES = [
    ("/lake/plain/Sales 2020.csv", PLAIN),
    ("/lake/plain/old/sales 2020.csv.gz", PLAIN),
    ("/lake/plain/cafe\u0301.csv", PLAIN),
    ("/lake/plain/pack.zip/inner.csv", PLAIN),
    ("/lake/v1/train.csv", CARS[0]),
    ("/lake/v2/other.csv", CARS[1]),
]
TABLES = [KnownTable(f"urn:{n}", f"urn:{n}", *file) for n, file in enumerate(FILES)]
PATHS = [
    *("sales 2020.csv", "old\\SALES 2020.csv.gz", "https://host/sales%202020.csv", "sal*20.csv"),
    *("café.csv", "pack.zip", "*.csv", "train.csv", "../input/cars/train.csv", "absent.csv"),
]


def resolver_of(tables):
    return Resolver(tables, {table.dataset for table in tables})


def test_a_change_is_passed_over_only_if_all_code_means_what_it_did():
    passed_over = changed = 0
    for kept, added in product(combinations(TABLES, 2), TABLES):
        if added in kept:
            continue
        both = resolver_of(kept), resolver_of([*kept, added])
        for path, declared in product(PATHS, ([], ["ann/cars"])):
            before, after = (
                (each.resolve(path, None, "/lake/plain/fit.py", declared), each.datasets(declared))
                for each in both
            )
            matters = may_concern_code(*both, (), [path, *declared])
            assert matters or before == after, (kept, added, path, declared)
            assert matters == may_concern_code(*reversed(both), (), [path, *declared])
            passed_over, changed = passed_over + (not matters), changed + (before != after)
    assert min(passed_over, changed) > 100


def test_a_table_that_is_read_again_matters_to_the_code_that_names_it():
    same = resolver_of(TABLES)
    assert may_concern_code(same, same, {"urn:4"}, ["train.csv"])
    assert not may_concern_code(same, same, {"urn:4"}, ["test.csv"])
