"""Shapes of schema that are rare, and that only the rows give away. The chances are guesses."""

from random import Random

from . import values, vocabulary
from .labelled import Labelled, Reference, Rows, length

_CHANCE = 0.13  # of each shape; enough for some fifty keys of its kind
_FEWEST_ROWS = 8


def with_rare_shapes(database: Labelled, draw: Random) -> Labelled:
    for add in (_add_round_trip, _add_panel):
        if draw.random() < _CHANCE:
            add(database, draw)
    return database


def _add_round_trip(database: Labelled, draw: Random) -> None:
    """A parent singles out one of its own children, as a club does its captain."""
    links = [
        key
        for key in database.foreign
        if len(key.columns) == 1 == len(database.primary.get(key.table, ()))
        and key.columns != database.primary[key.table]
        and key.table != key.parent
    ]
    for key in sorted(links, key=lambda key: -length(database.tables[key.parent]))[:2]:
        child, parent = database.tables[key.table], database.tables[key.parent]
        (own,) = database.primary[key.table]
        members = list(zip(child[key.columns[0]], child[own], strict=True))
        chosen = dict(draw.sample(members, len(members)))
        name = draw.choice(vocabulary.CHOSEN_ROLES) + draw.choice(["", "", "_id"])
        if name not in parent:
            parent[name] = [chosen.get(cell) for cell in parent[key.referenced[0]]]
            database.foreign.append(Reference(key.parent, (name,), key.table, (own,)))


def _add_panel(database: Labelled, draw: Random) -> None:
    """A table has a row for nearly every place and time, as the weather does."""
    path = max(database.tables, key=lambda path: length(database.tables[path]))
    child, table = database.tables[path], draw.choice(vocabulary.PANELS)
    key = draw.choice(vocabulary.PLACES), draw.choice(vocabulary.PERIODS)
    taken = {name.lower() for name in (*child, *database.tables)}
    if length(child) < _FEWEST_ROWS or taken & {table, *key}:
        return
    places = draw.choice([values.codes, values.texts])(draw, draw.randint(2, 8))
    times = values.periods(draw, values.log_uniform(draw, 5, 300))
    grid = [(place, time) for place in places for time in times]
    asked, kept = draw.choices(grid, k=length(child)), draw.choice([1, 0.99, 0.95])
    held = [pair for pair in grid if draw.random() < kept]
    rows = Rows()
    for at, name in enumerate(key):
        child[name], rows[name] = [pair[at] for pair in asked], [pair[at] for pair in held]
    for name in draw.sample(vocabulary.AMOUNTS, draw.randint(1, 5)):
        rows[name] = [f"{draw.lognormvariate(2, 1):.1f}" for _ in held]
    database.tables[table], database.primary[table] = rows, key
    database.foreign.append(Reference(path, key, table, key))
