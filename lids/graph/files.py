"""Share and replace files in ways that work on every system.

Windows neither replaces nor deletes a file that is open, under any of its names, and lets few
users make symbolic links. So a snapshot's files are written once; only the pointer is replaced.
"""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

# A reader has the pointer open for microseconds, and a virus scanner for some tenths of a second.
_WAITS_SECONDS = (0.001, 0.004, 0.015, 0.05, 0.1, 0.2, 0.4)


def retrying(action: Callable[[], Result]) -> Result:
    """Repeat what Windows refuses for the moment in which another process uses the file."""
    for seconds in _WAITS_SECONDS:
        with suppress(PermissionError):
            return action()
        time.sleep(seconds)
    return action()


def replace_file(path: Path, content: bytes) -> None:
    """Put a new file in place at once, leaving any hard link to the old one as it was."""
    draft = path.with_name(f"{path.name}.draft")
    with draft.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    retrying(lambda: draft.replace(path))


def share_file(source: Path, target: Path, *, is_source_kept: bool = False) -> None:
    """Give a file that never changes a second name or, failing that, copy it.

    If the source is kept for as long as the target, a symbolic link will do across disks.
    """
    with suppress(OSError):
        return os.link(source, target)
    if is_source_kept:
        with suppress(OSError):
            return target.symlink_to(source.absolute())
    shutil.copyfile(source, target)
    return None


def link_store(source: Path, target: Path, *, is_source_kept: bool = False) -> None:
    """Make a store that can be written, from the files of one that stays as it is."""
    target.mkdir(parents=True)
    for file in source.iterdir():
        # RocksDB never changes a table file, and at most deletes its own name for one.
        if file.suffix == ".sst":
            is_kept = is_source_kept or file.is_symlink()
            share_file(file.resolve(), target / file.name, is_source_kept=is_kept)
        elif file.is_file():
            shutil.copyfile(file, target / file.name)
