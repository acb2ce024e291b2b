"""The front page: what the graph holds, what in it needs attention, and search."""

from .finding import find
from .listings import CONCERNS, CONTENTS, TITLES
from .reading import Given, Page, Pager, Reader, Row

_PREVIEW, _PER_PAGE, _LONGEST = 8, 50, 200
_SEARCHED = "tables", "columns", "notebooks", "datasets"
_OVERVIEW = "datasets", "tables", *CONCERNS, "notebooks"


def page(reader: Reader, given: Given) -> Page:
    text = " ".join(given.get("q", "")[:_LONGEST].split())
    chosen = given.get("kind") if given.get("kind") in TITLES else None
    groups = []
    for kind in [chosen] if chosen else _SEARCHED if text else _OVERVIEW:
        pager = Pager(given if chosen else {}, _PER_PAGE if chosen else _PREVIEW)
        entries, pager.total = find(reader, kind, text, pager.window)
        if pager.total:
            groups.append(Row(kind=kind, title=TITLES[kind], entries=entries, pager=pager))
    counts = {kind: len(reader.keep(listing)) for kind, listing in CONTENTS.items()}
    return "search", {"text": text, "chosen": chosen, "groups": groups, "counts": counts}
