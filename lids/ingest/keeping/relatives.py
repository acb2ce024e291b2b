"""What a user said of a file holds in the graph of a folder above or below, and where it moves."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath

from ...catalog.decisions import key_tables, load_decisions, rename_graph, write_graph
from ...catalog.settings import Settings
from ...errors import LidsError
from ...graph import GraphFolder, Writer
from ...graph.ledger import Ledger
from ...tables.location import is_within
from ...tables.sources import Place
from ..scan import Entry, ScanCache, Source, scan
from .moves import History, has_gone, path_of, renames
from .outlines import stored_graphs


def are_nested(ours: Iterable[str], theirs: Collection[str]) -> bool:
    """Two graphs of the very same folder are not: a user named them to keep them apart."""
    return any(a != b and (is_within(a, b) or is_within(b, a)) for a in ours for b in theirs)


def inherit(
    writer: Writer, settings: Settings, found: Mapping[str, Entry], newcomers: Collection[str]
) -> Settings:
    """Copy what other graphs were told of `newcomers`, and return the settings with it."""
    arrivals = {path: found[path] for path in newcomers}
    for graph, outline in stored_graphs(but=writer.graph.name) if newcomers else ():
        if not outline.was_told or not (history := open_history(graph)):
            continue
        theirs = history.settings
        is_nested = are_nested(settings.paths, theirs.paths)
        same = {path: history.file_at(path) for path in found} if is_nested else {}
        moves = {path: old for path, old in same.items() if old and not old.moved_to}
        moves |= {path: old for path in newcomers if (old := history.heir_of(found[path]))}
        moves |= history.find_moves({p: e for p, e in arrivals.items() if p not in moves}, has_gone)
        moves = {path: old for path, old in moves.items() if found[path].kind == "tables"}
        new = {path: old for path, old in moves.items() if path in arrivals}
        renamed, fresh = renames(moves, found), renames(new, found)
        settings = settings.following(theirs, new, found, fresh)
        writer.flush()
        for quads in load_decisions(history.view.store).values():
            tables = key_tables(quads)
            if tables <= renamed.keys() and not tables.isdisjoint(fresh):
                name, moved = rename_graph(quads, renamed)
                if not writer.store.contains_named_graph(name):
                    write_graph(writer, name, moved)
    return settings


def graph_moved_to(path: Place) -> str | None:
    """Return the graph whose source is now at `path`, if one's has moved there."""
    found: dict[str, Entry] | None = None
    for graph, outline in stored_graphs():
        if str(path) in outline.paths and (own := open_history(graph)) and _has_followed(own, path):
            return graph.name
        for source in filter(has_gone, outline.paths):
            if found is None:
                top = Source(path.name or "root", path if path.is_dir() else path.parent)
                entries = scan({path: top}, ScanCache())
                found = {path_of(each): each for each in entries if each.kind == "tables"}
            could_be = not outline.sizes.isdisjoint(each.size for each in found.values())
            if could_be and (own := open_history(graph)) and _is_moved(own, source, found):
                return graph.name
    return None


def open_history(graph: GraphFolder) -> History | None:
    """Another graph's damage is no reason for this one to fail."""
    with suppress(LidsError):
        view = graph.view()
        return History(view, Ledger.from_graph(view), Settings.from_graph(view))
    return None


def _has_followed(history: History, path: Place) -> bool:
    return any(
        is_within(old.moved_to, str(path))
        and not any(is_within(old.path, p) for p in history.settings.paths)
        for old in history.ledger.departed.values()
    )


def _is_moved(history: History, source: str, found: Mapping[str, Entry]) -> bool:
    """Half of the tables on either side must match, and none may merely have another's name."""
    moves = history.find_moves(found, lambda path: is_within(path, source))
    records = history.ledger.files.values()
    tables = {each.path for each in records if each.tables and is_within(each.path, source)}
    left = tables - {old.path for old in moves.values()}
    others = found.keys() - moves.keys()
    namesakes = {PurePath(path).name for path in left} & {PurePath(path).name for path in others}
    return bool(moves) and max(len(left), len(others)) <= len(moves) and not namesakes
