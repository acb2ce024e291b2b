"""Say why a file could not be read."""

import lzma
import zipfile
import zlib

from ..errors import LidsError, UnreadableFileError

ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


class MissingExtraError(UnreadableFileError):
    """The library that reads a file's format is not installed."""


class SourceUnavailableError(LidsError):
    """A database or an object store does not answer, or refuses the login."""


def cause(error: Exception) -> str:
    """The cause is stored, so it must not quote the file, as unforeseen errors might."""
    if isinstance(error, LidsError):
        return str(error)
    if isinstance(error, ARCHIVE_ERRORS):
        return "its compressed data is damaged or cut short"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory to read it"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"it could not be read ({type(error).__name__})"


def may_pass(error: Exception) -> bool:
    """Whether the fault lies with the machine, so that the same file may be read next time."""
    is_system = isinstance(error, OSError) and bool(error.errno)
    return is_system or isinstance(error, MemoryError | MissingExtraError | SourceUnavailableError)
