"""Work out, before anything is read, which known file each file of a scan continues."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Self

from ...tables.location import is_within
from ..scan import Entry
from .moves import History, Moves, has_gone


@dataclass(frozen=True)
class Succession:
    moves: Moves  # the work of these files passes on
    copies: Moves  # and that of these is shared, with the file that it was taken from

    @classmethod
    def of_arrivals(
        cls, history: History, arrivals: Mapping[str, Entry], is_gone: Callable[[str], bool]
    ) -> Self:
        """`arrivals` are at paths for which the graph holds no table or notebook."""
        moves: Moves = {}
        copies: Moves = {}
        for path, entry in arrivals.items():
            if heir := history.heir_of(entry):
                (moves if is_gone(heir.path) else copies)[path] = heir
            elif (old := history.file_at(path)) and not old.moved_to and entry.kind == "tables":
                moves[path] = old
        settled = moves.keys() | copies.keys()
        rest = {path: each for path, each in arrivals.items() if path not in settled}
        taken = {old.path for old in moves.values()}
        moves |= history.find_moves(rest, lambda path: path not in taken and is_gone(path))
        return cls(moves, copies)

    def vacated(self, history: History, scopes: Collection[str]) -> list[str]:
        """Return the sources that moved: all their tables did, or half and the folder itself."""
        new_paths = {old.path: path for path, old in self.moves.items()}
        records = history.ledger.files.values()
        vacated = []
        for source in filter(has_gone, history.settings.paths if new_paths else ()):
            held = [each for each in records if each.is_read and is_within(each.path, source)]
            moved = {each.path for each in held} & new_paths.keys()
            is_whole = all(each.path in moved for each in held if each.tables)
            is_seen = any(
                is_within(new_paths[path].removesuffix(path.removeprefix(source)), scope)
                for path in moved
                for scope in scopes
            )
            if moved and (is_whole or (is_seen and 2 * len(moved) >= len(held))):
                vacated.append(source)
        return vacated
