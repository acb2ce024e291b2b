"""Say why a file could not be read."""

import lzma
import zipfile
import zlib

from ..errors import LidsError

ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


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
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and bool(error.errno))
