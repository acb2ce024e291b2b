import random

import numpy as np
import pytest

from lids.profiler.encoders import load_encoders
from lids.sind.typos.edit_distance import find_nearest
from lids.sind.typos.posterior import LEAST_PROBABILITY, Parent, typo_probabilities

OTHERS = ["wholesale bakery", "north harbour", "quentin marlowe", "kyoto", "violin strings"]


def probability(text, source, *, rows=1, uses=20, others=OTHERS):
    pool = [source, *others]
    parent, nearest = Parent(pool, load_encoders().words.vocabulary), find_nearest([text], pool)
    assert nearest.place[0] == 0
    return typo_probabilities([text], np.array([rows]), nearest, np.array([uses]), parent)[0]


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("switzerlnad", "switzerland"),
        ("philadelpia", "philadelphia"),
        ("ibuprofen tabelts 200 mg", "ibuprofen tablets 200 mg"),
        ("margaret thornbuury", "margaret thornbury"),
        ("stainless stel pan", "stainless steel pan"),
        ("amst3rdam", "amsterdam"),
        ("sao paulo", "são paulo"),
        ("newyork", "new york"),
        ("obrien and sons", "o'brien and sons"),
    ],
)
def test_a_plain_typo_is_followed(text, source):
    assert probability(text, source) >= LEAST_PROBABILITY


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("guyana", "ghana"),
        ("julia fairweather", "julio fairweather"),
        ("green paint", "green print"),
        ("ibuprofen 400 mg", "ibuprofen 200 mg"),
        ("cable 1.5 m", "cable 15 m"),
        ("tablets 5 mcg", "tablets 5 mg"),
        ("henry viii of england", "henry vii of england"),
        ("hepatitis b vaccine", "hepatitis a vaccine"),
        ("springfield, mo", "springfield, ma"),
        ("robert downing jr", "robert downing"),
        ("programming in c++", "programming in c"),
        ("blood group ab-", "blood group ab"),
        ("freezer at -20", "freezer at 20"),
        ("kxqv-tv", "kxqw-tv"),
        ("bsmith@example.org", "jsmith@example.org"),
        ("j.smith@example.org", "jsmith@example.org"),
        ("湖南省人民医院", "湖北省人民医院"),
        ("ирак", "иран"),
        ("исландия", "ирландия"),
        ("islande", "irlande"),
        ("anna kowalska", "anna kowalski"),
    ],
)
def test_another_thing_is_not(text, source):
    assert probability(text, source) < 0.5


def test_a_value_that_recurs_is_less_likely_a_typo():
    once, often = (probability("valdoren", "valdorven", rows=rows) for rows in (1, 20))
    assert once >= LEAST_PROBABILITY > often


def test_a_crowded_parent_leaves_more_doubt():
    draw = random.Random(0)
    stems = ["".join(draw.choices("bdgkmprstaeiou", k=8)) for _ in range(50)]
    crowded = [stem + ending for stem in stems for ending in "lnr"]
    sparse, dense = (probability("valdoren", "valdorven", others=o) for o in (stems, crowded))
    assert dense < sparse


def test_the_typo_may_be_the_parents():
    others = ["france", "brazil", "canada", "japan", "mexico", "sweden", "kenya", "egypt"]
    assert probability("germany", "germnay", rows=30, uses=0, others=others) >= LEAST_PROBABILITY
    assert probability("hungary", "hunqary", rows=30, uses=0, others=others) >= LEAST_PROBABILITY
    assert probability("hungary", "hunqary", rows=30, uses=30, others=others) == 0


@pytest.mark.parametrize(
    ("text", "rows", "with_typos", "absent", "is_followed"),
    [
        ("tin cp opener", 2, True, 0, True),
        ("tin cp opener", 2, False, 0, False),
        ("tin cp opener", 150, True, 0, False),
        ("tin cp opener", 2, True, 200, False),
        ("tin can opener", 2, True, 0, False),
        ("tin clap opener", 2, True, 0, False),
    ],
)
def test_a_short_word_is_judged_by_the_columns_other_misses(
    text, rows, with_typos, absent, is_followed
):
    things = ("bakery", "kettle", "bicycle", "teapot", "blanket", "lantern")
    pool = [f"{kind} {thing}" for kind in ("big", "old", "new", "wet", "dry") for thing in things]
    misses = {text: rows} | {f"item {number}": 1 for number in range(absent)}
    if with_typos:
        misses |= {name[:at] + name[at - 1 :]: 2 for name in pool for at in (1, 6, 7, 8, 9)}
    pool.append("tin cap opener")
    texts, parent = list(misses), Parent(pool, load_encoders().words.vocabulary)
    counts, uses = np.array(list(misses.values())), np.full(len(misses), 500)
    found = typo_probabilities(texts, counts, find_nearest(texts, pool), uses, parent)
    assert (found[0] >= LEAST_PROBABILITY) == is_followed
