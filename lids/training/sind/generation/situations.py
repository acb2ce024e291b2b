"""What happens to a clean database on its way into someone's folder.

Each function returns another database, with the keys that then hold. The chances are guesses,
raised for what is rare so that the models see enough of it.
"""

from collections.abc import Callable
from random import Random

from ....tables.words import split_words
from . import naming, values, vocabulary
from .labelled import Labelled, Reference, length, take_rows
from .schemas import make_database, make_unrelated_tables

Situation = Callable[[Labelled, Random], Labelled]

_MOST_TABLES, _MOST_COLUMNS = 12, 16  # of a sample, which bounds the time that it takes


def vary(database: Labelled, draw: Random) -> Labelled:
    """Apply some changes to the tables, at most one to the names, and one to the folders."""
    database = _some_tables(database, draw)
    for change, chance in _CHANGES.items():
        if draw.random() < chance:
            database = change(database.only(database.tables), draw)
    for choices in (_NAMES, _FOLDERS):
        database = draw.choices(list(choices), list(choices.values()))[0](database, draw)
    return with_counters(database, draw) if draw.random() < 0.2 else database


def unrelated_tables(draw: Random) -> Labelled:
    database = make_unrelated_tables(draw, values.log_uniform(draw, 2, 25))
    return with_counters(database, draw) if draw.random() < 0.6 else database


def _some_tables(database: Labelled, draw: Random) -> Labelled:
    """Grow a sample along the keys. Its edge refers to tables that are not there."""
    chosen = [draw.choice(sorted(database.tables))]
    while len(chosen) < min(len(database.tables), _MOST_TABLES):
        above = [key.parent for key in database.foreign if key.table in chosen]
        below = [key.table for key in database.foreign if key.parent in chosen]
        near = [path for path in above * 4 + below if path not in chosen]
        chosen.append(draw.choice(near or sorted(database.tables.keys() - set(chosen))))
    sample = database.only(chosen)
    for path, rows in sample.tables.items():
        others = sorted(rows.keys() - database.key_columns(path))
        for name in draw.sample(others, min(max(len(rows) - _MOST_COLUMNS, 0), len(others))):
            del rows[name]
    return sample


def without_a_parent(database: Labelled, draw: Random) -> Labelled:
    """A table was not exported. References to it lead on to its own parent, if it has one."""
    if len(database.tables) < 3 or not database.foreign:
        return database
    gone = draw.choice(database.parents())
    onward = {key.columns: key for key in database.foreign if key.table == gone}
    database.foreign += [
        Reference(key.table, key.columns, *onward[key.referenced][2:])
        for key in database.foreign
        if key.parent == gone and key.referenced in onward
    ]
    return database.only(database.tables.keys() - {gone})


def with_orphans(database: Labelled, draw: Random) -> Labelled:
    """Parents lack some real values: the newest, or any."""
    for path in database.parents():
        size = length(rows := database.tables[path])
        if size >= 10 and draw.random() < 0.4:
            kept = round(size * draw.choice([0.99, 0.95, 0.9, 0.8]))
            places = range(kept) if draw.random() < 0.5 else sorted(draw.sample(range(size), kept))
            database.tables[path] = take_rows(rows, places)
    return database


def with_repeated_rows(database: Labelled, draw: Random) -> Labelled:
    for path, rows in database.tables.items():
        if (size := length(rows)) >= 50 and draw.random() < 0.25:
            again = draw.sample(range(size), 1 + int(size * draw.uniform(0, 0.02)))
            database.tables[path] = take_rows(rows, [*range(size), *again])
    return database


def _links(database: Labelled) -> list[Reference]:
    return [key for key in database.foreign if len(key.columns) == 1 and key.table != key.parent]


def with_alternate_keys(database: Labelled, draw: Random) -> Labelled:
    """A child refers to a unique column that is not its parent's primary key."""
    for key in _links(database):
        (column,), (referenced,) = key.columns, key.referenced
        child, parent = database.tables[key.table], database.tables[key.parent]
        is_shared = sum(column in k.columns for k in database.foreign if k.table == key.table) > 1
        is_shared |= any(column in k.referenced for k in database.foreign if k.parent == key.table)
        word, subject = draw.choice(vocabulary.ALTERNATE_KEYS), key.parent.removesuffix("s")
        other = draw.choice([word, f"{subject}_{word}"])
        own = draw.choice([other, other, f"{subject}_{word}"])
        if is_shared or other in parent or own in child or draw.random() > 0.3:
            continue
        size = length(parent)
        made = values.texts(draw, size) if word == "name" else values.codes(draw, size)
        if word in ("number", "barcode"):
            made = values.integer_ids(draw, size, counted=0)
        parent[other], of = [*made], dict(zip(parent[referenced], made, strict=True))
        child[column] = [of.get(cell) if cell else None for cell in child[column]]
        database.foreign[database.foreign.index(key)] = key._replace(referenced=(other,))
        renames = {(key.table, column): own}
        return database.renamed(str, lambda *name: renames.get(name, name[1]))  # noqa: B023
    return database


def with_copied_columns(database: Labelled, draw: Random) -> Labelled:
    """Children repeat columns of their parents' rows, as the export of a join does."""
    for key in _links(database):
        child, parent = database.tables[key.table], database.tables[key.parent]
        others = [name for name in parent if name not in database.key_columns(key.parent)]
        if draw.random() < 0.5:
            row_of = {cell: row for row, cell in enumerate(parent[key.referenced[0]]) if cell}
            rows = [row_of.get(cell or "") for cell in child[key.columns[0]]]
            role = split_words(key.columns[0])[:-1]
            for name in others[: draw.randint(1, 3)]:
                words = "_".join(dict.fromkeys([*role, *split_words(name)]))
                cells = [None if row is None else parent[name][row] for row in rows]
                child.setdefault(draw.choice([name, words or name]), cells)
    return database


def with_ids_as_decimals(database: Labelled, draw: Random) -> Labelled:
    """pandas and spreadsheets save 7 as 7.0."""
    for path, rows in database.tables.items():
        for name in sorted(database.key_columns(path)):
            if draw.random() < 0.4 and all(cell.isdigit() for cell in rows[name] if cell):
                rows[name] = [cell and f"{cell}.0" for cell in rows[name]]
    return database


def with_counters(database: Labelled, draw: Random) -> Labelled:
    """The program that saved the tables numbered their rows. That is never a key."""
    database = database.only(database.tables)
    name, share = draw.choice(vocabulary.COUNTERS), draw.choice([1, 1, 0.5])
    first = 0 if name in ("Unnamed: 0", "index") and draw.random() < 0.7 else 1
    for path, rows in database.tables.items():
        if draw.random() < share and name not in rows:
            size = length(rows)
            # Rows that were filtered keep the numbers that they had.
            numbers = range(first, first + size * draw.choice([1, 1, 1, 1, 2]))
            counter = [str(number) for number in sorted(draw.sample(numbers, size))]
            database.tables[path] = {name: [*counter], **rows}
    return database


def _resampled(database: Labelled, draw: Random) -> Labelled:
    """The same tables at another time or place: most keys are in both, and some in one alone."""
    other = database.only(database.tables)
    for path, rows in other.tables.items():
        size = length(rows)
        kept = max(round(size * draw.choice([1, 1, 0.95, 0.8])), 1)
        other.tables[path] = take_rows(rows, range(kept))
    return other


def in_branches(database: Labelled, draw: Random) -> Labelled:
    """Two folders have the same tables, and each refers to its own."""
    database = _at_most(database, 6)
    first, second = draw.sample(vocabulary.FOLDERS, 2)
    branch = _resampled(database, draw)
    if draw.random() < 0.3:
        branch = without_a_parent(branch, draw)
    return _resampled(database, draw).within(first) | branch.within(second)


def with_an_archive(database: Labelled, draw: Random) -> Labelled:
    """Old copies of some tables lie in a folder below, or beside the live ones."""
    count = min(len(database.tables), draw.choice([1, 1, 2, 4]))
    chosen = draw.sample(sorted(database.tables), count) + database.parents()[:1]
    old, label = _resampled(database, draw).only(chosen), draw.choice(vocabulary.ARCHIVES)
    pattern = draw.choice([f"{label}/{{}}", f"{label}/{{}}", f"{{}}_{label.replace('/', '_')}"])
    archived = old.renamed(pattern.format)
    archived.foreign += [
        key._replace(table=pattern.format(key.table))
        for key in database.foreign
        if key.table in old.tables and key.parent not in old.tables
    ]
    return (_resampled(database, draw) if draw.random() < 0.3 else database) | archived


def with_partitions(database: Labelled, draw: Random) -> Labelled:
    """The rows of a table are also there in parts, as a training set and a test set are."""
    path = draw.choice(
        sorted(database.tables.keys() - set(database.parents())) or [*database.tables]
    )
    rows, result = database.tables[path], database.only(database.tables)
    places = draw.sample(range(length(rows)), length(rows))
    for half, label in enumerate(draw.choice([("train", "test"), ("2023", "2024"), ("1", "2")])):
        part = f"{path} {label}"
        result.tables[part] = take_rows(rows, sorted(places[half::2] or places))
        result.foreign += [
            k._replace(table=part) for k in database.foreign if k.table == path != k.parent
        ]
    return result


def with_level_parents(database: Labelled, draw: Random) -> Labelled:
    """A parent is there twice, and nothing says which is meant."""
    if not database.foreign:
        return database
    path = draw.choice(database.parents())
    pattern = draw.choice(["{0}/{1}", "{1}_{0}"])
    meant, other = (pattern.format(label, path) for label in draw.sample(vocabulary.FOLDERS, 2))
    twin = database.renamed(lambda each: other if each == path else each)
    twin.foreign = [key for key in twin.foreign if key.table == other]
    return database.renamed(lambda each: meant if each == path else each) | twin


def spread_over_folders(database: Labelled, draw: Random) -> Labelled:
    """One database has a folder for each table, or one for its parents and one for the rest."""
    parents, (first, second) = database.parents(), draw.sample(vocabulary.FOLDERS, 2)
    if draw.random() < 0.35:
        return database.renamed(lambda path: f"{path}/{path}")
    leaves = draw.choice([f"{second}/", ""])
    return database.renamed(lambda path: f"{first}/{path}" if path in parents else leaves + path)


def beside_another_database(database: Labelled, draw: Random) -> Labelled:
    """Unrelated databases with the same kinds of ids, mostly in folders of their own."""
    other, (first, second) = make_database(draw), draw.sample(vocabulary.FOLDERS, 2)
    if draw.random() < 0.3 and database.tables.keys().isdisjoint(other.tables):
        return database | other
    if database.foreign and draw.random() < 0.6:
        # The other has a table of the same name, which this one may lack.
        path, namesake = draw.choice(database.parents()), draw.choice(other.parents() or [""])
        if namesake and path not in other.tables:
            key = next(key for key in database.foreign if key.parent == path)
            renames = {
                (end, columns[0]): name
                for k in other.foreign
                if k.parent == namesake
                for end, columns, name in ((*k[:2], key.columns[0]), (*k[2:], key.referenced[0]))
            }
            other = other.renamed(
                lambda each: path if each == namesake else each,
                lambda *name: renames.get(name, name[1]),
            )
            if draw.random() < 0.6 and len(database.tables) > 1:
                database = database.only(database.tables.keys() - {path})
    return database.within(first) | other.within(second)


def among_unrelated_tables(database: Labelled, draw: Random) -> Labelled:
    others = make_unrelated_tables(draw, draw.randint(1, 6))
    others = others.only(others.tables.keys() - database.tables.keys())
    return database | (
        others.within(draw.choice(vocabulary.FOLDERS)) if draw.random() < 0.5 else others
    )


def _at_most(database: Labelled, tables: int) -> Labelled:
    linked = [path for key in database.foreign for path in (key.table, key.parent)]
    return database.only(list(dict.fromkeys([*linked, *database.tables]))[:tables])


def _as_it_is(database: Labelled, _: Random) -> Labelled:
    return database


_CHANGES: dict[Situation, float] = {
    without_a_parent: 0.3,
    with_alternate_keys: 0.25,
    with_copied_columns: 0.2,
    with_orphans: 0.25,
    with_repeated_rows: 0.08,
    with_ids_as_decimals: 0.08,
}
_NAMES: dict[Situation, float] = {
    _as_it_is: 0.66,
    naming.with_unknown_markers: 0.11,
    naming.in_another_language: 0.13,
    naming.with_opaque_names: 0.06,
    naming.with_table_prefixes: 0.04,
}
_FOLDERS: dict[Situation, float] = {
    _as_it_is: 0.47,
    with_partitions: 0.05,
    in_branches: 0.1,
    with_an_archive: 0.1,
    with_level_parents: 0.04,
    spread_over_folders: 0.08,
    beside_another_database: 0.1,
    among_unrelated_tables: 0.06,
}
