"""Make up a database. The shares here are guesses at what is common, not measurements."""

from dataclasses import dataclass
from random import Random

from . import values, vocabulary
from .labelled import Cells, Labelled, Reference, Rows, length
from .naming import abbreviate, in_any_case, plural
from .values import log_uniform

# The least and the most rows of a table: in a textbook, a small firm and a larger one.
_SCALES = [(4, 16), (5, 30), (10, 300), (30, 1500)]
_MOST_ROWS = 2500


def make_database(draw: Random) -> Labelled:
    return in_any_case(_Designer(draw).design(), draw)


def make_unrelated_tables(draw: Random, count: int) -> Labelled:
    """Tables of observations, as a statistician keeps them. Some number their rows or subjects."""
    database = Labelled()
    for subject in draw.sample(sorted(vocabulary.SUBJECTS), count):
        size, kind = log_uniform(draw, 12, 1200), draw.random()
        name = draw.choice(
            [subject, values.word(draw), f"{subject} {draw.choice(vocabulary.EVENTS)}"]
        )
        key, rows = draw.choice(["id", "id", "subject", "case", "no", f"{subject} id"]), Rows()
        database.primary[name] = ()
        if kind < 0.3:
            rows[key] = [*values.integer_ids(draw, size, counted=0.85)]
            database.primary[name] = (key,)
        elif kind < 0.5:  # each subject is measured several times
            times, visit = draw.randint(2, 8), draw.choice(["time", "visit", "wave", "trial"])
            rows[key] = [str(1 + row // times) for row in range(size)]
            rows[visit] = [str(1 + row % times) for row in range(size)]
            database.primary[name] = (key, visit)
        elif kind < 0.65:  # a time series, or a panel of several
            dates, units = values.periods(draw, size), draw.choice([1, 1, 5])
            time = draw.choice(["date", "time", "period", "t", "year"])
            rows[time] = [dates[row // units] for row in range(size)]
            if units > 1:
                rows[key] = [str(1 + row % units) for row in range(size)]
            database.primary[name] = tuple(rows)
        elif kind < 0.72:
            rows[subject] = [*values.texts(draw, size)]
            database.primary[name] = (subject,)
        for _ in range(draw.randint(3, 9)):
            column, cells = values.attribute(draw, size, [subject])
            rows.setdefault(draw.choice([column, column, values.word(draw)[:5]]), cells)
        database.tables[name] = rows
        if not database.primary[name] and _has_unique_text(rows):
            del database.primary[name]
    return in_any_case(database, draw)


@dataclass(frozen=True)
class _Parent:
    subject: str
    table: str
    key: tuple[str, ...]
    called: tuple[str, ...]  # what other tables usually call its key


class _Designer:
    """Draws one set of conventions, and mostly keeps to them."""

    def __init__(self, draw: Random) -> None:
        self._draw, self._database = draw, Labelled()
        self._parents: list[_Parent] = []
        self._linked: list[_Parent] = []  # by the last junction table
        self._subjects = draw.sample(sorted(vocabulary.SUBJECTS), 20)
        self._scale, self._marker = draw.choice(_SCALES), draw.choice(vocabulary.MARKERS)
        self._pattern = draw.choices(
            ["{subject} {marker}", "{marker}", "{marker} {subject}", "{short} {marker}"],
            [50, 28, 8, 14],
        )[0]
        self._is_star, self._is_plural = draw.random() < 0.25, draw.random() < 0.5
        self._prefix = draw.choice(["", "", "", "", "", "tbl ", "app ", f"{values.word(draw)} "])
        self._marks_dimensions = self._is_star and draw.random() < 0.4
        self._counted = draw.choice([1, 1, 0.8, 0.5, 0.1])  # the share of ids that start at 1
        self._coded = draw.choice([0, 0, 0.1, 0.3, 0.9])  # the share of keys that are text
        self._careless = draw.choice([0, 0, 0.05, 0.15, 0.4])  # the share of unconventional names

    def design(self) -> Labelled:
        draw = self._draw
        for _ in range(draw.randint(0, 3)):
            self._add_lookup()
        for _ in range(log_uniform(draw, 1, 7)):
            self._add_entity()
        if draw.random() < (0.7 if self._is_star else 0.05):
            self._add_calendar()
        if draw.random() < 0.12:
            self._add_scoped()
        others = [self._add_events, self._add_junction, self._add_details, self._add_subtype]
        weights = [8, 3, 0.5, 0.5] if self._is_star else [3, 4, 2, 1.5]
        for add in draw.choices(others, weights, k=log_uniform(draw, 1, 6)):
            add()
        return self._database

    def _add_lookup(self) -> None:
        draw = self._draw
        if draw.random() < 0.3:  # other tables spell out its values
            subject = draw.choice(vocabulary.CATEGORIES)
            labels, name = values.category_values(subject), draw.choice([subject, "name"])
            rows: Rows = {name: [*labels]}
            if draw.random() < 0.4:
                rows = {self._marker: [str(n + 1) for n in range(len(labels))], **rows}
            if table := self._add_table(subject, rows, tuple(rows)[:1], [], attributes=2):
                self._parents.append(_Parent(subject, table, (name,), (subject,)))
            return
        subject = draw.choice(["{1}", "{0} {1}"]).format(
            draw.choice(self._subjects[-4:]), draw.choice(vocabulary.LOOKUPS)
        )
        self._add_entity(subject, draw.randint(2, 12))

    def _add_entity(self, lookup: str = "", size: int = 0) -> None:
        draw, subject = self._draw, lookup or self._subjects.pop()
        size = size or log_uniform(draw, *self._scale)
        key, called, ids = self._make_key(subject, size)
        rows: Rows = {key: ids}
        if draw.random() < 0.85:
            label = draw.choice(["name", f"{subject} name", subject, "title", "description"])
            rows.setdefault(label, [*values.texts(draw, size)])
        count = 0 if lookup else draw.choice([0, 0, 0, 1] if self._is_star else [0, 1, 1, 2, 3])
        links = self._refer(rows, size, self._some_parents(count), optional=True)
        if draw.random() < 0.12:
            links += self._refer_to_itself(rows, key, subject)
        if table := self._add_table(subject, rows, (key,), links, attributes=1 if lookup else 7):
            self._parents.append(_Parent(subject, table, (key,), (called,)))

    def _add_scoped(self) -> None:
        """A code that is unique only within a scope, as a room's number is within its building."""
        draw, subject = self._draw, self._subjects.pop()
        scopes = values.codes(draw, draw.randint(2, 6))
        name, _, ids = self._make_key(subject, log_uniform(draw, *self._scale))
        pairs = [(scope, id_) for scope in scopes for id_ in ids if draw.random() < 0.6]
        key = draw.choice(["source", "tenant", "site code", "scheme", "edition"]), name
        rows: Rows = {part: [pair[at] for pair in pairs] for at, part in enumerate(key)}
        if table := self._add_table(subject, rows, key, [], attributes=5):
            called = tuple(f"{subject} {part}" for part in key) if name == self._marker else key
            self._parents.append(_Parent(subject, table, key, called))

    def _add_calendar(self) -> None:
        draw = self._draw
        as_numbers, size = draw.random() < 0.3, log_uniform(draw, 60, 2500)
        key = f"date {self._marker}" if as_numbers else "date"
        rows: Rows = {key: [*values.days(draw.randrange(900), size, as_numbers=as_numbers)]}
        for name, days, cycle in (("month", 30, 12), ("day", 1, 30), ("week", 7, 52)):
            rows[name] = [str(1 + day // days % cycle) for day in range(size)]
        if table := self._add_table(draw.choice(["calendar", "date", "time"]), rows, (key,), [], 0):
            called = draw.choice([key, f"{draw.choice(vocabulary.EVENTS)} {key}"])
            self._parents.append(_Parent("date", table, (key,), (called,)))

    def _add_events(self) -> None:
        draw, size = self._draw, self._child_size()
        subject, rows = draw.choice(vocabulary.EVENTS), Rows()
        if draw.random() < 0.3:
            subject = f"{self._parents[-1].subject} {subject}"
        called = ""
        if draw.random() < (0.35 if self._is_star else 0.75):
            name, called, rows[name] = self._make_key(subject, size)
        key = tuple(rows)
        parents = self._some_parents(draw.randint(2, 7) if self._is_star else draw.randint(1, 3))
        if subject.startswith(self._parents[-1].subject) and self._parents[-1] not in parents:
            parents.append(self._parents[-1])
        links = self._refer(rows, size, parents, optional=True)
        table = self._add_table(subject, rows, key, links, attributes=6, kind="fact ")
        if table and key:
            self._parents.append(_Parent(subject, table, key, (called,)))

    def _add_junction(self) -> None:
        """Several may link the same parents, and one may hold nearly every pair of them."""
        draw, rows = self._draw, Rows()
        parents = self._linked if self._linked and draw.random() < 0.35 else self._some_parents(2)
        size = self._child_size() * draw.choice([1, 1, 5])
        links, self._linked = self._refer(rows, min(size, _MOST_ROWS), (parents * 2)[:2]), parents
        places = {cells: at for at, cells in enumerate(zip(*rows.values(), strict=True))}
        rows = {name: [cells[at] for at in places.values()] for name, cells in rows.items()}
        subject, event = " ".join(p.subject for p in parents), draw.choice(vocabulary.EVENTS)
        subject = draw.choice([subject, subject, event, f"{parents[0].subject} {event}"])
        key = called = tuple(rows)
        if draw.random() < 0.25:
            name, usual, ids = self._make_key(subject, len(places))
            if name not in rows:
                rows, key, called = {name: ids} | rows, (name,), (usual,)
        if draw.random() < 0.25:
            others = [other for other in self._some_parents(3) if other not in parents]
            links += self._refer(rows, len(places), others[:1])
        table = self._add_table(subject, rows, key, links, attributes=3, kind="fact ")
        if table and draw.random() < 0.3:
            self._parents.append(_Parent(subject, table, key, called))

    def _add_details(self) -> None:
        """Rows that are numbered or dated within their parent, as the lines of an order are."""
        draw, (parent,), rows = self._draw, self._some_parents(1), Rows()
        links = self._refer(rows, size := self._child_size(), [parent])
        is_dated, seen = draw.random() < 0.3, dict[tuple[str | None, ...], int]()
        labels = values.days(0, size) if is_dated else [str(n + 1) for n in range(size)]
        numbers = Cells()
        for owner in zip(*rows.values(), strict=True):
            seen[owner] = seen.get(owner, -1) + 1
            numbers.append(labels[seen[owner]])
        rows[draw.choice(vocabulary.TIMES if is_dated else vocabulary.ORDINALS)] = numbers
        key, subject = tuple(rows), f"{parent.subject} {draw.choice(vocabulary.DETAILS)}"
        others = [other for other in self._some_parents(draw.randint(0, 2)) if other != parent]
        links += self._refer(rows, size, others)
        if table := self._add_table(subject, rows, key, links, attributes=4, kind="fact "):
            self._parents.append(_Parent(subject, table, key, key))

    def _add_subtype(self) -> None:
        """A table that shares its parent's key: more about each row, or a special kind of them."""
        draw, (parent,) = self._draw, self._some_parents(1)
        above, is_kind = self._database.tables[parent.table], draw.random() < 0.5
        share = draw.uniform(0.1, 0.7) if is_kind else draw.choice([1, 1, 0.9, 0.5])
        places = sorted(draw.sample(range(length(above)), max(2, round(share * length(above)))))
        subject, key = f"{parent.subject} {draw.choice(vocabulary.EXTENSIONS)}", parent.called
        if is_kind:
            subject = draw.choice(vocabulary.SUBJECTS.get(parent.subject, self._subjects))
            if len(key) == 1 and draw.random() < 0.3:
                key = (f"{subject} {self._marker}",)
        rows = {
            name: [above[column][at] for at in places]
            for name, column in zip(key, parent.key, strict=True)
        }
        table = self._add_table(
            subject, rows, key, [Reference("", key, parent.table, parent.key)], 5
        )
        if table and is_kind:
            self._parents.append(_Parent(subject, table, key, key))

    def _make_key(self, subject: str, size: int) -> tuple[str, str, Cells]:
        """Return a key's name, what other tables call it, and its cells."""
        draw, marker = self._draw, self._marker
        if draw.random() >= self._coded:
            ids = values.integer_ids(draw, size, counted=self._counted)
        elif draw.random() < 0.3:
            name = draw.choice([subject, "name", f"{subject} name"])
            return name, subject if name == "name" else name, [*values.texts(draw, size)]
        else:
            ids, marker = values.codes(draw, size), draw.choice([marker, "code"])
        pattern = self._pattern
        if draw.random() < self._careless / 2:
            pattern = draw.choice(["{marker}", "{subject} {marker}", "{subject}"])
        name = pattern.format(subject=subject, marker=marker, short=abbreviate(draw, subject))
        return name, f"{subject} {marker}" if name == marker else name, [*ids]

    def _child_size(self) -> int:
        low, high = self._scale
        return min(log_uniform(self._draw, 1.5 * low, high * (1 + high / 100)), _MOST_ROWS)

    def _some_parents(self, count: int) -> list[_Parent]:
        """Those that nothing refers to yet come first, since most databases hang together."""
        used = self._database.parents()
        ranked = sorted(self._parents, key=lambda p: self._draw.random() + 0.6 * (p.table in used))
        return ranked[:count]

    def _refer(
        self, rows: Rows, size: int, parents: list[_Parent], *, optional: bool = False
    ) -> list[Reference]:
        """Add to `rows` the columns that refer to each parent, now and then in two roles."""
        draw, links = self._draw, []
        for parent in parents:
            above = self._database.tables[parent.table]
            is_twice = optional and draw.random() < 0.1
            for role in draw.sample(vocabulary.ROLES, 2) if is_twice else [""]:
                names = parent.called if len(parent.key) > 1 else (self._call(parent),)
                if not role and not rows.keys().isdisjoint(names):
                    role = draw.choice(vocabulary.ROLES)
                names = tuple(f"{role} {name}".strip() for name in names)
                if not rows.keys().isdisjoint(names):
                    continue
                places = values.referring(draw, length(above), size)
                for name, column in zip(names, parent.key, strict=True):
                    cells = [above[column][at] for at in places]
                    rows[name] = values.with_missing(draw, cells, 0.15 * optional / len(names))
                links.append(Reference("", names, parent.table, parent.key))
                if len(names) > 1 and draw.random() < 0.5:
                    links += self._inherited(parent, names)
        return links

    def _inherited(self, parent: _Parent, names: tuple[str, ...]) -> list[Reference]:
        """Some schemas also declare where the parts of a composite reference lead in the end."""
        own = dict(zip(parent.key, names, strict=True))
        return [
            Reference("", (own[key.columns[0]],), key.parent, key.referenced)
            for key in self._database.foreign
            if key.table == parent.table and len(key.columns) == 1 and key.columns[0] in own
        ]

    def _call(self, parent: _Parent) -> str:
        draw, subject = self._draw, parent.subject
        if draw.random() < 0.06:
            return f"{draw.choice(vocabulary.ROLES)} {parent.called[0]}"
        if parent.called[0].startswith(subject) and draw.random() < 0.25:
            return parent.called[0].removeprefix(subject.rpartition(" ")[0]).strip()  # `type id`
        if draw.random() >= self._careless:
            return parent.called[0]
        other = draw.choice(vocabulary.SUBJECTS.get(subject, subject.split()[-1:]))
        marked = [subject, other, other, abbreviate(draw, subject), draw.choice(vocabulary.ROLES)]
        plain = [subject, subject, subject, other]
        if subject in vocabulary.PEOPLE:
            plain += draw.sample(vocabulary.AGENT_ROLES, 2)
        return draw.choice([*(f"{name} {self._marker}" for name in marked), *plain])

    def _refer_to_itself(self, rows: Rows, key: str, subject: str) -> list[Reference]:
        draw, ids = self._draw, rows[key]
        role = draw.choice([*vocabulary.SELF_ROLES, *vocabulary.SUBJECTS.get(subject, [])])
        name = draw.choice([role, f"{role} {self._marker}", f"{role} {key}"])
        if name in rows:
            return []
        order = draw.sample(ids, len(ids)) if draw.random() < 0.4 else ids
        roots, fan = max(1, int(len(ids) * draw.choice([0, 0, 0.1, 0.6]))), draw.randint(1, 8)
        above = {
            id_: order[draw.randint(0, (at - 1) // fan)]
            for at, id_ in enumerate(order)
            if at >= roots
        }
        rows[name] = [above.get(id_) for id_ in ids]
        return [Reference("", (name,), "", (key,))]

    def _add_table(
        self,
        subject: str,
        rows: Rows,
        key: tuple[str, ...],
        links: list[Reference],
        attributes: int,
        kind: str = "dim ",
    ) -> str | None:
        """Return the table's name, or None if it is taken or the table is too short."""
        draw, database = self._draw, self._database
        prefix = kind if self._marks_dimensions else self._prefix
        table = prefix + (plural(subject) if self._is_plural else subject)
        if table in database.tables or not rows or length(rows) < 2:
            return None
        subjects = [parent.subject for parent in self._parents] + self._subjects[-3:]
        sizes = [length(other) for other in database.tables.values()]
        # An attribute that shares its values with a lookup table would be a key to that.
        listed = {parent.subject for parent in self._parents} | {subject}
        for _ in range(draw.randint(attributes // 3, attributes)):
            name, cells = values.attribute(draw, length(rows), subjects, sizes)
            if name not in listed and not (name in vocabulary.TIMES and "date" in listed):
                rows.setdefault(draw.choice([name, name, name, f"{subject} {name}"]), cells)
        names = list(rows)
        fixed = len(key) * (draw.random() > (0.4 if self._is_star else 0.06))
        if draw.random() < 0.5:
            names[fixed:] = draw.sample(names[fixed:], len(names) - fixed)
        database.tables[table] = {name: rows[name] for name in names}
        if key or not _has_unique_text(rows):
            database.primary[table] = key
        database.foreign += [k._replace(table=table, parent=k.parent or table) for k in links]
        return table


def _has_unique_text(rows: Rows) -> bool:
    """Nobody could say whether such a column is meant as a key."""
    return any(
        len(set(cells)) == len(cells) and (cells[0] or "")[:1].isalpha() for cells in rows.values()
    )
