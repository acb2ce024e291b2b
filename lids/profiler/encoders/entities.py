"""Tell which kind of named entity a cell is."""

from collections.abc import Callable, Sequence

Entities = list[tuple[str, str]]

# The shipped pipeline uses each kind's first label. The rest are OntoNotes's and WikiNER's.
# Dates, amounts, nationalities and languages are entities there, but are not proper names.
LABELS_OF_KIND = {
    "person": ("PERSON", "PER"),
    "place": ("LOC", "GPE", "FAC"),
    "organisation": ("ORG",),
    "product": ("PRODUCT",),
    "work": ("WORK_OF_ART", "LAW"),
    "event": ("EVENT",),
    "other": ("MISC",),
}
_KIND_OF_LABEL = {label: kind for kind, labels in LABELS_OF_KIND.items() for label in labels}
_LONGEST_CELL = 80


class EntityFinder:
    """`find_entities` gives the text and the label of each entity in each of some texts."""

    def __init__(self, find_entities: Callable[[Sequence[str]], list[Entities]]) -> None:
        self._find_entities = find_entities

    def find_kinds(self, cells: Sequence[str]) -> list[str | None]:
        """Return for each cell the kind of entity that makes up most of it, if any does."""
        texts = list(map(tidy_cell, cells))
        return list(map(_main_kind, texts, self._find_entities(texts)))


def tidy_cell(cell: str) -> str:
    """Return a cell's start, with single spaces between its words."""
    text = cell[:_LONGEST_CELL].replace("_", " ").encode(errors="replace").decode()
    return " ".join(text.split())


def _main_kind(text: str, entities: Entities) -> str | None:
    names = [(len(name), label) for name, label in entities if label in _KIND_OF_LABEL]
    if not names or 2 * sum(length for length, _ in names) < len(text):
        return None
    return _KIND_OF_LABEL[max(names, key=lambda name: name[0])[1]]
