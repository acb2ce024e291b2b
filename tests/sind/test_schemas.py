"""Shapes of schema that inherited databases often have, each in its smallest form."""

import random

import pandas as pd
import pytest

from lids.api import sind


@pytest.fixture
def keys_of(folder_of):
    """Return the primary keys by table, and each foreign key as `table.columns>parent`."""

    def find(**tables):
        folder = folder_of({name: pd.DataFrame(rows) for name, rows in tables.items()})
        primary = sind.get_primary_keys(folder, jobs=0).set_index("table")["columns"].to_dict()
        return primary, {
            f"{key.dependent_table.iloc[0]}.{'+'.join(key.dependent_column)}"
            f">{key.referenced_table.iloc[0]}"
            for _, key in sind.get_foreign_keys(folder).groupby("key")
        }

    return find


@pytest.fixture
def draw():
    return random.Random(0)


def words(draw, count):
    return ["".join(draw.choices("abcdefghiklmnoprstuvw", k=9)) for _ in range(count)]


def test_typos_that_outnumber_the_values_of_one_column(keys_of, draw, tmp_path):
    dishes = words(draw, 30)
    sold = draw.choices(dishes, k=20_000)
    for row in range(0, len(sold), 33):
        at = draw.randrange(9)
        sold[row] = sold[row][:at] + draw.choice("jqxyz") + sold[row][at + 1 :]
    sales = {"receipt": [row // 2 for row in range(len(sold))], "food": sold}
    primary, foreign = keys_of(menu={"name": dishes, "spice": range(5, 95, 3)}, sales=sales)
    assert (primary, foreign) == ({"menu": ["name"]}, {"sales.food>menu"})
    found = sind.get_sIND(tmp_path / "db").set_index("dependent_column").loc["food"]
    assert (found.exact, found.approximate) == pytest.approx((0.97, 0.03), abs=0.001)


def test_measurements_and_nearly_unique_sets_are_no_keys(keys_of, draw):
    rows = range(500)
    trial = {
        "arm": [draw.choice("ab") for _ in rows],
        "dose": [draw.random() for _ in rows],
        "income": draw.sample(range(10**6), 500),
    }
    visits = {
        "town": [f"t{min(n, 495) % 25}" for n in rows],
        "hall": [f"h{min(n, 495) // 25}" for n in rows],
    }
    assert keys_of(trial=trial, visits=visits) == ({}, set())


def test_junctions_single_values_and_quantities(keys_of, draw):
    primary, foreign = keys_of(
        dim_film={"film_id": range(1, 201), "title": words(draw, 200), "language_id": 1},
        dim_genre={"genre_id": range(1, 13), "label": words(draw, 12)},
        dim_language={"language_id": range(1, 7), "label": words(draw, 6)},
        film_genre={"film_id": range(1, 201), "genre_id": draw.choices(range(1, 13), k=200)},
        review={"review_id": range(1, 301), "film_count": draw.choices(range(1, 9), k=300)},
    )
    assert primary["film_genre"] == ["film_id", "genre_id"]
    assert foreign == {
        "dim_film.language_id>dim_language",
        "film_genre.film_id>dim_film",
        "film_genre.genre_id>dim_genre",
    }


def test_the_smallest_table_that_shares_an_id_is_the_parent(keys_of, draw):
    staff = draw.sample(range(1, 2001), 60)
    _, foreign = keys_of(
        person={"person_id": range(1, 2001), "name": words(draw, 2000)},
        staff={"person_id": staff, "role": draw.choices(words(draw, 4), k=60)},
        wages={
            "person_id": draw.choices(staff[:45], k=200),
            "paid": [draw.random() for _ in range(200)],
        },
    )
    assert foreign == {"staff.person_id>person", "wages.person_id>staff"}


def test_a_reference_that_leads_back_needs_no_name(keys_of, draw):
    clubs = words(draw, 40)
    of_player = [*draw.choices(clubs, k=760), *clubs]
    draw.shuffle(of_player)
    _, foreign = keys_of(
        club={"code": clubs, "captain": [of_player.index(club) + 1 for club in clubs]},
        player={"id": range(1, 801), "club": of_player},
    )
    assert foreign == {"player.club>club", "club.captain>player"}


def test_a_composite_key_with_some_absent_rows(keys_of, draw):
    sites, hours = words(draw, 3), pd.date_range("2024-01-01", periods=300, freq="h")
    pairs = [(site, hour) for site in sites for hour in hours]
    trips = pd.DataFrame(draw.choices(pairs, k=5000), columns=["site", "hour"])
    weather = pd.DataFrame(pairs[5:], columns=["site", "hour"]).assign(rain=0.5)
    primary, foreign = keys_of(trips=trips, weather=weather)
    assert (primary, foreign) == ({"weather": ["site", "hour"]}, {"trips.site+hour>weather"})
