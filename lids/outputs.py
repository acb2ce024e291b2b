"""Write every file that LiDS hands to a user: whole, as private as its sources, and marked.

The mark is a hidden file beside the output, `.NAME.lids`, with a digest of its content. So it goes
along when the folder is moved or copied, and lapses when the user edits or renames the output.
"""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from xxhash import xxh3_128

from .errors import LidsError

Sources = Iterable[str | os.PathLike[str] | None]

MARK_BYTES = 256  # more than a mark has
# An exploration is known by its JSON record instead, which holds a digest of the notebook's cells.
EXPLORATION_SUFFIXES = ("ipynb", "html", "json", "data.parquet")
EXPLORATION_DIGEST = "notebook_digest"

_OWNER, _GROUP, _OTHERS = stat.S_IRWXU, stat.S_IRWXG, stat.S_IRWXO
_MARK_TEXT = b"LiDS wrote the file of this name, and does not ingest it while its digest is\n"


@contextmanager
def writing(path: Path, sources: Sources, *, marked: bool = True) -> Iterator[Path]:
    """Yield where to write `path`. A file that was there stays whole until the new one is.

    `sources` are the paths of what the content comes from; a frame has none. Pass `marked=False`
    only for a format that no ingest reads. An `OSError` becomes a `LidsError`.
    """
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:  # only ours
            yield (draft := Path(folder, "draft"))
            replaced = [path] if path.exists() else []
            mode = draft.stat().st_mode & allowed_mode(path, [*_files(sources), *replaced], draft)
            if marked:  # first, so that no ingest sees the output without it
                mark = Path(folder, "mark")
                mark.write_bytes(_MARK_TEXT + f"{content_digest(draft)}\n".encode())
                _put(mark, path.with_name(mark_name(path.name)), mode)
            _put(draft, path, mode)
    except OSError as error:
        raise LidsError(f"Cannot write {path}: {error.strerror or error}.") from error


def make_folder(folder: Path) -> None:
    """Create the folder of an output, and those above it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LidsError(f"Cannot write to {folder}: {error.strerror}.") from error


def mark_name(name: str) -> str:
    return f".{name}.lids"


def is_marked(path: Path) -> bool:
    """Whether LiDS wrote this file, and it is still as it was written. Raises `OSError`."""
    if not (mark := path.with_name(mark_name(path.name))).is_file():
        return False
    with path.open("rb") as content:
        return is_mark_of(mark.read_bytes(), content)


def is_mark_of(mark: bytes, content: IO[bytes]) -> bool:
    return mark.split()[-1:] == [_digest(content).encode()]


def content_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return _digest(stream)


def digest_cells(cells: Iterable[Any]) -> str:
    """Digest a notebook's code and text, which running it does not change."""
    sources = "\0".join("".join(cell["source"]) for cell in cells)
    return hashlib.sha256(sources.encode(errors="replace")).hexdigest()[:16]


def allowed_mode(path: Path, sources: Sources, draft: Path | None = None) -> int:
    """Return the permissions that open `path`, or its `draft`, to none who cannot read `sources`.

    A source is also guarded by the folders above it, save those that guard `path` as well. One
    that cannot be looked at counts as private.
    """
    group = (draft or path).stat().st_gid
    seen, mode = set(path.parent.resolve().joinpath(path.name).parents), _OWNER | _GROUP | _OTHERS
    for source in filter(None, sources):
        if mode == _OWNER:
            break
        place = Path(os.path.realpath(Path(source).expanduser()))
        while place not in seen and mode != _OWNER:
            seen.add(place)
            try:
                mode &= _admitted(place.stat(), group)
            except NotADirectoryError:
                pass  # the path goes on inside an archive, which comes next
            except OSError:
                return _OWNER
            place = place.parent
    return mode


def _files(sources: Sources) -> Iterator[Path]:
    """A table may be a folder of pieces, each with permissions of its own."""
    for source in (Path(each).expanduser() for each in sources if each):
        yield source
        if os.path.isdir(source):  # noqa: PTH112 - never raises
            yield from filter(Path.is_file, source.rglob("[!.]*"))


def _admitted(status: os.stat_result, group: int) -> int:
    """Return the classes of users, for a file of `group`, that a file or folder lets through."""
    needed = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
    to_others, to_group = status.st_mode & needed, status.st_mode & (needed << 3)
    if to_others and to_group:
        return _OWNER | _GROUP | _OTHERS
    return _OWNER | _GROUP if to_group and status.st_gid == group else _OWNER


def _digest(content: Any) -> str:
    return hashlib.file_digest(content, xxh3_128).hexdigest()


def _put(draft: Path, path: Path, mode: int) -> None:
    with suppress(PermissionError):  # FAT and some network drives have no permissions
        draft.chmod(mode)
    draft.replace(path)
