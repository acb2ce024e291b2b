"""Read the code cells of a notebook or script. Outputs and Markdown are never decoded."""

import io
import json
import re
import tokenize
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from lids.errors import UnreadableFileError

from .parsing import without_leading_comments

_CELL_MARK = re.compile(r"^(?=# ?(?:%%|In ?\[[ \d*]*\]|<codecell>|COMMAND -{10}))", re.MULTILINE)
_DATABRICKS_SOURCE = re.compile(r"(#|--) Databricks notebook source")
_DATABRICKS_METADATA = "application/vnd.databricks.v1+notebook"
# Databricks and Zeppelin give a cell's language with one percent sign.
_CELL_LANGUAGE = re.compile(
    r"%(sql|python|py|pyspark|md|md-sandbox|scala|r|sh|fs)\b([ \t]*+\n)?", re.I
)
_KAGGLE_IDS = {
    "competition": {"sourceId": "competition"},
    "datasetversion": {"sourceId": "version", "datasetId": "dataset"},
}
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
    kaggle: Any = None
    databricks: Any = msgspec.field(default=None, name=_DATABRICKS_METADATA)


class _Document(msgspec.Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None
    metadata: _Metadata | None = None


class Cells(NamedTuple):
    language: str
    code: dict[int, str]  # by each code cell's place among all cells
    sources: tuple[str, ...] = ()  # Kaggle's identifiers


def read_cells(content: bytes, suffix: str) -> Cells:
    """In a notebook whose language is SQL, each cell becomes a `%%sql` cell of Python."""
    if content.startswith(_LFS_POINTER):
        raise UnreadableFileError("it is a Git LFS pointer; run `git lfs pull` to get the file")
    match suffix.lower():
        case ".ipynb":
            return _read_notebook(content)
        case ".py" | ".sql":
            return _script_cells(
                _read_script(content), "sql" if suffix.lower() == ".sql" else "python"
            )
    raise UnreadableFileError("only .ipynb, .py and .sql files hold code that can be analysed")


def _script_cells(script: str, language: str) -> Cells:
    if mark := _DATABRICKS_SOURCE.match(script):
        pieces = script[mark.end() :].split(f"{mark[1]} COMMAND ----------")
        comments = re.compile(rf"^{mark[1]} (?:MAGIC ?|DBTITLE .*)", re.MULTILINE)
        cells = (_in_python(comments.sub("", piece), language, True) for piece in pieces)
        return Cells("python", dict(enumerate(cells)))
    pieces = _CELL_MARK.split(script) if language == "python" else [script]
    return Cells(language, dict(enumerate(piece for piece in pieces if piece.strip())))


def _in_python(cell: str, language: str, is_databricks: bool) -> str:
    """Spell a cell as IPython would have it."""
    if "%" in cell:
        code = without_leading_comments(cell).lstrip()
        if (named := _CELL_LANGUAGE.match(code)) and (is_databricks or named[2]):
            kind, body = named[1].lower(), code[named.end() :].lstrip(" ")
            return body if kind.startswith("py") else f"%%{kind}\n{body}"
        if code.startswith("%"):
            return cell
    return f"%%sql\n{cell}" if language == "sql" and cell.strip() else cell


def _read_script(content: bytes) -> str:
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


def _read_notebook(content: bytes) -> Cells:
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


def _notebook_cells(document: _Document) -> Cells:
    if document.cells is None and document.worksheets is None:
        raise UnreadableFileError("it is JSON, but has no list of cells")
    cells = document.cells or [cell for sheet in document.worksheets or () for cell in sheet.cells]
    metadata = document.metadata or _Metadata()
    language, is_databricks = _language(metadata, cells), metadata.databricks is not None
    code = {
        place: _in_python(_tidy("".join(cell.source or cell.input or "")), language, is_databricks)
        for place, cell in enumerate(cells)
        if cell.cell_type == "code"
    }
    return Cells("python" if language == "sql" else language, code, _sources(metadata.kaggle))


def _sources(kaggle: Any) -> tuple[str, ...]:
    listed = kaggle.get("dataSources") if isinstance(kaggle, dict) else None
    return tuple(
        f"{kind}/{source[field]}"
        for source in (listed if isinstance(listed, list) else ())
        if isinstance(source, dict)
        for field, kind in _KAGGLE_IDS.get(str(source.get("sourceType")).lower(), {}).items()
        if str(source.get(field)).isdecimal()
    )


def _language(metadata: _Metadata, cells: list[_Cell]) -> str:
    kernel = metadata.kernelspec if isinstance(metadata.kernelspec, dict) else {}
    info = metadata.language_info if isinstance(metadata.language_info, dict) else {}
    databricks = metadata.databricks if isinstance(metadata.databricks, dict) else {}
    for name in (
        databricks.get("language"),
        kernel.get("language"),
        info.get("name"),
        metadata.language,
        _KERNEL_LANGUAGES.get(str(kernel.get("name")).partition("-")[0]),
        next((cell.language for cell in cells if cell.language), None),
    ):
        if isinstance(name, str) and (word := re.match(r"[a-z][a-z+#]{0,19}", name.lower())):
            return "python" if word[0] in ("ipython", "pyspark", "py") else word[0]
    return "python"
