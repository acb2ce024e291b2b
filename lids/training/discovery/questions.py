"""Make a lake of small databases, and questions about their tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...catalog.settings import Settings
from ...discovery.links.index import Index
from ...discovery.links.records import Described, describe
from ...discovery.search.cells import Cells
from ...discovery.search.collection import Collection
from ...discovery.search.fields import Document, Label
from ...discovery.search.question import REQUEST_WORDS, STOP_WORDS, parse_question
from ...profiler.encoders.vocabulary import lookup_words
from ..noise import with_typo
from .fitting import Example
from .pieces import Family, renamed
from .rewriting import Rewriter

QUESTIONS_OF_A_TABLE = 3
_PILES = 3
_DULL_NAMES = ["train", "data", "export", "Sheet1", "final", "raw"]
_FILLERS = sorted(STOP_WORDS | REQUEST_WORDS)


@dataclass(frozen=True)
class _Table:
    described: Described
    name: str
    subject: str  # the name of its source
    dataset: str
    database: int
    family: Family
    values: list[str]


def make_questions(
    families: Sequence[Family], split: str, rewriter: Rewriter, settings: Settings
) -> Iterator[Example]:
    """Ask about one split's tables, in a lake of all. Candidates are all the tables found."""
    # Each source gives two databases, as two firms of one trade have tables of the same names.
    twice = enumerate(family for family in families for _ in range(2))
    tables = [table for n, each in twice for table in _database(n, each, rewriter, settings)]
    cells = Cells(Index.of([table.described for table in tables]))
    collection = Collection(list(map(_document, tables)), settings.encoders().words, cells)
    names = [name for table in tables for name in table.described.entry.columns]
    for number, table in enumerate(tables):
        kin = [
            n for n, other in enumerate(tables) if other.database == table.database and n != number
        ]
        for _ in range(QUESTIONS_OF_A_TABLE * (table.family.source.split == split)):
            wanted = [
                number,
                *rewriter.draw.sample(kin, bool(kin) and rewriter.draw.random() < 0.4),
            ]
            text = _ask([tables[n] for n in wanted], names, rewriter)
            signals = collection.signals(collection.look_up(parse_question(text)))
            found = np.flatnonzero(signals.pop("found"))
            yield Example({n: s[found] for n, s in signals.items()}, np.isin(found, wanted))


def _database(number: int, family: Family, rewriter: Rewriter, settings: Settings) -> list[_Table]:
    """Split a table as normalising would: each part is named after a column, and has keys."""
    draw, piece, subject = rewriter.draw, family.samples[1], family.source.name
    columns = draw.sample(piece.columns, len(piece.columns) * 2 // 3)
    count = draw.randint(1, max(1, len(columns) // 2))
    groups = [sorted(columns[at::count], key=lambda c: not c.is_text) for at in range(count)]
    names = [draw.choice([subject, subject, subject, draw.choice(_DULL_NAMES)])]
    for group in groups[1:]:
        own = lookup_words(group[0].name)[:2] or ["item"]
        names.append("_".join([*lookup_words(draw.choice(names))[: draw.random() < 0.3], *own]))
    # Many tables lie in a folder of unrelated ones.
    folders = [subject, f"folder{number}", f"pile{draw.randrange(_PILES)}"]
    dataset, tables = draw.choice(folders), []
    for at, (name, group) in enumerate(zip(names, groups, strict=True)):
        headers = rewriter.rename([column.name for column in group], name, 0.3)
        if at:
            headers[0] = draw.choice(["name", "title", "description", f"{name}_name"])
        linked = [other for other in names if count > 1 and draw.random() < 0.5]
        keys = [draw.choice([f"{other}_id", "id" if other == name else other]) for other in linked]
        blank = replace(group[0], word_sketch=None, stored_sketch=None)
        table = replace(piece.table, iri=f"{number:06d}/{at}")
        described = describe(table, renamed(group + [blank] * len(keys), headers + keys, settings))
        values = [cell for c in group if c.is_text for cell in c.examples[:20] if len(cell) < 30]
        tables.append(_Table(described, name, subject, dataset, number, family, values))
    return tables


def _document(table: _Table) -> Document:
    entry = table.described.entry
    return Document(
        *(entry.iri, table.name, table.dataset, "", "", table.dataset),
        title=[Label(table.name, "", "")],
        parts=[Label(name, "", "") for name in entry.columns],
        context=[Label(table.dataset, "", "")],
    )


def _ask(wanted: list[_Table], all_names: list[str], rewriter: Rewriter) -> str:
    """Name some of what the tables have, not always in their words, and something they lack."""
    draw, mentions, values = rewriter.draw, [], []
    for table in wanted:
        columns = table.described.entry.columns
        own = [table.name] * (table.name not in _DULL_NAMES and draw.random() < 0.7)
        value = draw.sample(table.values, bool(table.values) and draw.random() < 0.3)
        count = max(draw.choice([0, 1, 1, 2, 3]), not (own or value))
        mentions += own + draw.sample(columns, min(count, len(columns)))
        values += value
    mentions += [wanted[0].subject] * (draw.random() < 0.3)
    mentions += [draw.choice(lookup_words(draw.choice(all_names)) or [""])] * (draw.random() < 0.3)

    def say(word: str) -> str:
        ways = [word, f"{word}s", rewriter.synonym(word), with_typo(word, draw), ""]
        return draw.choices(ways, [66, 10, 12, 2, 10])[0]

    phrases = [" ".join(map(say, lookup_words(mention))) for mention in mentions] + values
    phrases += draw.sample(rewriter.words[:3000], draw.random() < 0.3)
    return " ".join(
        f"{draw.choice(_FILLERS)} {each}" for each in draw.sample(phrases, len(phrases))
    )
