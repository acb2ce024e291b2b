"""Databases and object stores, which a URL names.

To add a source, write a module whose `from_url(url)` returns a `Remote`, and list its schemes here.
`objects.StoredObject` and `databases.Connection` leave it only the talking to the server.
"""

import os
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote

from ...errors import LidsError
from .base import Remote, Status
from .scope import consistent_reads
from .urls import is_url, scheme_of

__all__ = [
    "Place",
    "Remote",
    "Status",
    "consistent_reads",
    "is_database_url",
    "is_url",
    "to_place",
    "without_secrets",
]

Place = Path | Remote

OBJECT_STORES = {
    "s3": "s3",
    "s3a": "s3",
    **dict.fromkeys(("gs", "gcs", "az", "abfs", "abfss"), "fsspec_stores"),
}
# Any other scheme is taken for a dialect of SQLAlchemy's.
DATABASES = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
}
_OF_FILES = ("sqlite", "duckdb")
_OF_THE_WEB = ("http", "https", "ftp", "ftps", "sftp")


def is_database_url(text: str) -> bool:
    return is_url(text) and scheme_of(text)[0] not in OBJECT_STORES


def without_secrets(given: str | os.PathLike[str]) -> str:
    """Return a path as it is, and a URL as LiDS stores and shows it."""
    return str(to_place(given)) if is_url(text := os.fspath(given)) else text


def to_place(given: str | os.PathLike[str]) -> Place:
    """Return the file, folder, database or table that a path or a URL names. Nothing is opened."""
    if isinstance(given, Remote):
        return given
    text = os.fspath(given)
    if not is_url(text):
        return Path(text).expanduser()
    scheme, rest = scheme_of(text)
    dialect = scheme.partition("+")[0]
    if dialect == "file":
        return Path(unquote(rest.removeprefix("localhost")))
    if dialect in _OF_FILES:  # SQLAlchemy's way: three slashes, and then the path
        return Path(rest.removeprefix("/").partition("?")[0])
    if dialect in _OF_THE_WEB:
        raise LidsError(f"LiDS does not download from {dialect} addresses; save the file first.")
    name = OBJECT_STORES.get(dialect) or DATABASES.get(dialect, "sqlalchemy_databases")
    module = import_module(f".{name}", __name__)
    place: Remote = module.from_url(f"{scheme}://{rest}")
    return place
