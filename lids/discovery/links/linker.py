"""Link each column to the few that are most like it in name, in content and in values."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...catalog.settings import Settings
from ...graph import Writer
from ...graph.ledger import Ledger
from ...progress import progress_bar
from .best import Best, least_score
from .forest import link_nearest
from .index import Change, Index
from .overlap import link_overlaps
from .shard import FOLDER, load_array, save_array
from .triples import KINDS, Kind, write_links

_STATE = f"{FOLDER}/linked.json"


class _Linked(msgspec.Struct):
    """What has links in the graph. It outlasts an index that is of no more use."""

    least: dict[str, int] = {}  # the thresholds
    tables: list[str] = []


def link_columns(writer: Writer, ledger: Ledger, settings: Settings, *, progress: bool) -> None:
    """Rewrite the links of the columns that changed, and of those that they come close to."""
    path, stamps = writer.file(_STATE), ledger.stamps("tables")
    linked = msgspec.json.decode(path.read_bytes(), type=_Linked) if path else _Linked()
    least = {kind.name: least_score(_threshold(kind, settings)) for kind in KINDS}
    before = Index.load(writer)
    is_same = stamps == before.manifest.stamps and len(before.tables) == len(linked.tables)
    if is_same and (least == linked.least or not stamps):
        return
    unread = len(stamps.items() - before.manifest.stamps.items())
    with progress_bar("Linking columns", 4 * unread + 1, shown=progress) as bar:
        index, change = before.updated(writer, stamps, bar.update)
        changes = []
        for kind in KINDS:
            earlier = None
            if linked.least.get(kind.name) == least[kind.name] and len(before):
                earlier = load_array(writer, kind.name)
            best, is_changed = relink(kind.name, least[kind.name], index, before, change, earlier)
            save_array(writer, kind.name, np.stack([best.targets, best.scores]).astype(np.int32))
            changes.append((kind, best, is_changed))
            bar.update(unread / 2)
        tables = [table.iri for table in index.tables]
        for table in set(linked.tables).difference(tables):
            for kind in KINDS:
                writer.replace(kind.graph(table))
        write_links(writer, index, changes)
    index.save(writer, before)
    writer.write_file(_STATE, msgspec.json.encode(_Linked(least, tables)))


def adopt_column_links(writer: Writer, ledger: Ledger) -> None:
    before = Index.load(writer)
    index, _ = before.updated(writer, ledger.stamps("tables"))
    index.save(writer, before)
    linked = _Linked(tables=[table.iri for table in index.tables])
    writer.write_file(_STATE, msgspec.json.encode(linked))


def relink(
    kind: str,
    least: int,
    index: Index,
    before: Index,
    change: Change,
    earlier: NDArray[np.int32] | None,
) -> tuple[Best, NDArray[np.bool_]]:
    """Return the links of one kind, and mark the columns whose links are not the `earlier` ones."""
    best, is_new, has_lost = Best(len(index)), np.ones(len(index), bool), np.zeros(len(index), bool)
    if earlier is not None:
        rows = change.moved[change.moved >= 0]
        targets, scores = earlier[:, change.moved >= 0]
        best.targets[rows] = np.where(targets < 0, -1, change.moved[targets])
        best.scores[rows] = scores
        is_new[rows] = False
        has_lost |= ((best.targets < 0) & (best.scores >= 0)).any(axis=1)
    targets, scores = best.targets.copy(), best.scores.copy()
    if kind == "overlap":
        link_overlaps(best, index, least, is_new, before, change)
    else:
        trees = [] if earlier is None else [change.moved[tree] for tree in before.trees(kind)]
        link_nearest(best, index.vectors(kind), least, trees, has_lost)
    return best, is_new | ((best.targets != targets) | (best.scores != scores)).any(axis=1)


def _threshold(kind: Kind, settings: Settings) -> float:
    chosen = getattr(settings, f"{kind.name}_threshold")
    return kind.default_threshold if chosen is None else chosen
