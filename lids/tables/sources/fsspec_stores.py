"""Google Cloud Storage and Azure's blobs, through fsspec. Their libraries page and retry."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from ..failures import SourceUnavailableError
from ..readers.base import import_extra
from .base import FOLDER, Status, not_found
from .objects import StoredObject

_LIBRARIES = {"gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs"}
_EXTRAS = {"gcsfs": "gcs", "adlfs": "azure"}
# What the stores call a version, best first.
_VERSIONS = ("md5Hash", "etag", "ETag", "generation", "mtime", "last_modified", "created")


class FsspecObject(StoredObject):
    def fetch_status(self) -> Status:
        with self._asking() as (store, path):
            store.invalidate_cache(path)
            return _to_status(store.info(path))

    def walk(self) -> Iterator[Self]:
        with self._asking() as (store, path):
            store.invalidate_cache()
            # `find` would pass over a folder that it cannot list, as if that were empty.
            for _, _, files in store.walk(path, detail=True, on_error="raise"):
                for name, info in files.items():
                    if name and not info["name"].endswith("/"):
                        below = info["name"].removeprefix(path).strip("/").split("/")
                        yield self.at((*self.steps, *below), _to_status(info))

    def read_range(self, start: int, stop: int) -> bytes:
        with self._asking() as (store, path):
            data: bytes = store.cat_file(path, start, stop)
        # A file that takes one request cannot be read in two versions.
        if len(data) < self.status().size and self.fetch_status() != self.status():
            raise OSError(errno.ESTALE, "it changed while it was read")
        return data

    def write_bytes(self, content: bytes) -> None:
        with self._asking() as (store, path):
            store.pipe_file(path, content)

    @contextmanager
    def _asking(self) -> Iterator[tuple[Any, str]]:
        if library := _LIBRARIES.get(self.root.removesuffix("://")):
            import_extra(library, _EXTRAS[library])
        from fsspec.core import url_to_fs

        # Their messages may quote a signed address, so only the kind of error is passed on.
        try:
            yield url_to_fs(str(self))
        except FileNotFoundError:
            raise not_found() from None
        except PermissionError:
            raise PermissionError(errno.EACCES, "access is denied") from None
        except Exception as error:  # noqa: BLE001 - each library has errors of its own
            raise SourceUnavailableError(
                f"Cannot reach {self.root}{self.steps[0]} ({type(error).__name__}). "
                "Check the credentials in the environment."
            ) from None


def _to_status(info: Mapping[str, Any]) -> Status:
    if info["type"] == "directory":
        return FOLDER
    version = next(info[name] for name in _VERSIONS if info.get(name))
    return Status(info["size"], str(version).strip('"'))


from_url = FsspecObject.from_url
