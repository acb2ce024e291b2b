"""The labels of generated databases must be true, or the models learn what is not."""

from random import Random

import pytest

pytest.importorskip("sklearn")

from lids.sind.database import Database
from lids.sind.findings import Key
from lids.training.sind import samples
from lids.training.sind.generation import naming, situations
from lids.training.sind.generation.schemas import make_database


def keys_of(database, table, columns):
    return list(zip(*(database.tables[table][name] for name in columns), strict=True))


def orphans(database):
    return [
        row
        for key in database.foreign
        for row in set(keys_of(database, *key[:2])) - set(keys_of(database, *key[2:]))
        if not {None, "0", "-1"}.intersection(row)
    ]


@pytest.mark.parametrize(
    "change",
    [
        situations.without_a_parent,
        situations.with_alternate_keys,
        situations.with_copied_columns,
        situations.with_counters,
        situations.with_level_parents,
        situations.with_partitions,
        situations.spread_over_folders,
        situations.beside_another_database,
        naming.in_another_language,
        naming.with_opaque_names,
    ],
)
def test_the_keys_still_hold(change):
    labelled = 0
    for draw in map(Random, range(6)):
        database = change(make_database(draw), draw)
        assert not orphans(database)
        for table, key in database.primary.items():
            assert len(set(rows := keys_of(database, table, key))) == len(rows)
        labelled += len(database.foreign)
    assert labelled


def test_a_real_database_is_cut_down_with_its_keys(shop, monkeypatch):
    monkeypatch.setattr(samples, "_KEPT_ROWS", 50)
    schema = Database.open(shop, jobs=0).schema
    number = {(column.table.name, column.name): (column.number,) for column in schema.columns}
    keys = [
        Key(number["orders", "customer_id"], number["customers", "customer_id"]),
        Key(number["order_lines", "order_id"], number["orders", "order_id"]),
    ]
    small = samples.shrink(schema, keys)
    assert [len(keys_of(small, *key[:2])) for key in small.foreign] == [50, 50]
    assert not orphans(small)
