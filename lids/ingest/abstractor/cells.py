"""Read the code cells of a notebook or script. Outputs and Markdown are never decoded."""

import io
import json
import re
import tokenize
from contextlib import suppress
from typing import Any

import msgspec

from lids.errors import UnreadableFileError

_CELL_MARK = re.compile(r"^(?=# ?(?:%%|In ?\[[ \d*]*\]|<codecell>))", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LFS_POINTER = b"version https://git-lfs"
_CONFLICT_MARKS = {b"<<<<<<<": 1, b"|||||||": -1, b"=======": 2, b">>>>>>>": 0}
_KERNEL_LANGUAGES = {"ir": "r", "julia": "julia", "scala": "scala", "bash": "bash"}


class _Cell(msgspec.Struct):
    cell_type: str | None = None
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # nbformat 3
    language: str | None = None  # nbformat 3


class _Worksheet(msgspec.Struct):
    cells: list[_Cell] = []


class _Metadata(msgspec.Struct):
    kernelspec: Any = None
    language_info: Any = None
    language: Any = None


class _Document(msgspec.Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None
    metadata: _Metadata | None = None


def read_cells(content: bytes, suffix: str) -> tuple[str, dict[int, str]]:
    """Return the language, and the code of each code cell by its place among all cells."""
    if content.startswith(_LFS_POINTER):
        raise UnreadableFileError("it is a Git LFS pointer; run `git lfs pull` to get the file")
    match suffix.lower():
        case ".ipynb":
            return _read_notebook(content)
        case ".py":
            pieces = _CELL_MARK.split(read_script(content))
            return "python", dict(enumerate(piece for piece in pieces if piece.strip()))
    raise UnreadableFileError("only .ipynb and .py files hold code that can be analysed")


def read_script(content: bytes) -> str:
    return _tidy(_decode_script(content))


def printable(text: str) -> str:
    """Remove what an RDF literal cannot hold: NULs and lone surrogates."""
    text = text.replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _tidy(code: str) -> str:
    return printable(code).replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes) -> str:
    """Decode what is not plain UTF-8."""
    import chardet

    try:
        return content.decode("utf-8-sig" if b"\0" not in content[:64] else "utf-32")
    except UnicodeDecodeError:
        encoding = chardet.detect(content)["encoding"]
    if encoding is None:
        raise UnreadableFileError("it is not a text file")
    return content.decode(encoding, "replace").removeprefix("\ufeff")


def _decode_script(content: bytes) -> str:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return _decode(content) if b"\0" in content[:4] else content.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        return _decode(content)


def _read_notebook(content: bytes) -> tuple[str, dict[int, str]]:
    try:
        return _notebook_cells(_decode_notebook(content))
    except UnreadableFileError:
        if content.lstrip()[:15].lower() == b"<!doctype html>":
            raise UnreadableFileError("it is a web page; download the raw notebook") from None
        if b"\n<<<<<<< " not in content:
            raise
    # A merge often conflicts in outputs and counters alone, which leaves the code in no doubt.
    with suppress(UnreadableFileError):
        ours, theirs = (_notebook_cells(_decode_notebook(_side(content, n))) for n in (1, 2))
        if ours == theirs:
            return ours
    raise UnreadableFileError("it holds an unresolved merge conflict")


def _side(content: bytes, wanted: int) -> bytes:
    """Keep the first or the second side of each merge conflict."""
    side, kept = 0, []
    for line in content.splitlines():
        if line[:7] in _CONFLICT_MARKS:
            side = _CONFLICT_MARKS[line[:7]]
        elif side in (0, wanted):
            kept.append(line)
    return b"\n".join(kept)


def _decode_notebook(content: bytes) -> _Document:
    if not content.strip():
        raise UnreadableFileError("the file is empty")
    try:
        try:
            return msgspec.json.decode(content, type=_Document)
        except (msgspec.DecodeError, UnicodeDecodeError):
            # Jupyter also accepts NaN and lone surrogates, which strict JSON forbids.
            return msgspec.convert(json.loads(_decode(content), strict=False), _Document)
    except json.JSONDecodeError as error:
        raise UnreadableFileError(f"it is not valid JSON (line {error.lineno})") from None
    except (ValueError, RecursionError):
        raise UnreadableFileError("it is JSON, but not laid out as a notebook") from None


def _notebook_cells(document: _Document) -> tuple[str, dict[int, str]]:
    if document.cells is None and document.worksheets is None:
        raise UnreadableFileError("it is JSON, but has no list of cells")
    cells = document.cells or [cell for sheet in document.worksheets or () for cell in sheet.cells]
    code = {
        place: _tidy("".join(cell.source or cell.input or ""))
        for place, cell in enumerate(cells)
        if cell.cell_type == "code"
    }
    return _language(document.metadata or _Metadata(), cells), code


def _language(metadata: _Metadata, cells: list[_Cell]) -> str:
    kernel = metadata.kernelspec if isinstance(metadata.kernelspec, dict) else {}
    info = metadata.language_info if isinstance(metadata.language_info, dict) else {}
    for name in (
        kernel.get("language"),
        info.get("name"),
        metadata.language,
        _KERNEL_LANGUAGES.get(str(kernel.get("name")).partition("-")[0]),
        next((cell.language for cell in cells if cell.language), None),
    ):
        if isinstance(name, str) and (word := re.match(r"[a-z][a-z+#]{0,19}", name.lower())):
            return "python" if word[0] in ("ipython", "pyspark", "py") else word[0]
    return "python"
