"""A model's version is a hash of its files, taken once when it is trained."""

import hashlib
from pathlib import Path

VERSION_FILE = "version.txt"


def hash_files(folder: Path) -> str:
    """Return a short hash of everything under `folder` but cards and the version itself."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*")):
        path = folder / name
        if path.is_file() and name != VERSION_FILE and path.suffix not in (".md", ".pyc"):
            digest.update(name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]


def write_version(folder: Path) -> None:
    (folder / VERSION_FILE).write_text(hash_files(folder) + "\n", "ascii")


def read_version(folder: Path) -> str:
    return (folder / VERSION_FILE).read_text("ascii").strip()


def combine_versions(*versions: str) -> str:
    return hashlib.sha256(" ".join(versions).encode()).hexdigest()[:12]
