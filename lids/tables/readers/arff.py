"""ARFF, the format of Weka and OpenML."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...errors import UnreadableFileError
from .base import Batch, TableReader, import_extra, rows_a_batch
from .dialect import split_lines
from .objects import to_array
from .text import TextFile, without_mark

_START = re.compile(rb"(\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_BLOCK_BYTES = 1 << 20
# The library knows no dates and truncates integers, so those are asked for as text and numbers.
_NAME = r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|[^\s{]+))"""
_RETYPED = {
    re.compile(rf"{_NAME}\s+date\b.*"): r"\1 string",
    re.compile(rf"{_NAME}\s+(integer|real|numeric)\b.*"): r"\1 numeric",
    re.compile(rf"{_NAME}\s*(\{{.*)"): r"\1 \2",
    re.compile(r"(?i)^\s*@relation\s.*"): "@relation table",
}


def is_arff(start: bytes) -> bool:
    return _START.match(start) is not None


@dataclass(kw_only=True)
class ArffReader(TableReader):
    file: TextFile

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        with _decode(self.file) as content:
            while rows := list(islice(content["data"], rows_a_batch(len(self.columns)) // 4)):
                arrays = map(to_array, zip(*rows, strict=True))
                yield Batch(len(rows), dict(zip(self.columns, arrays, strict=True)))


def _lines(file: TextFile) -> Iterator[str]:
    for block, _ in file.blocks(size=_BLOCK_BYTES):
        for line in split_lines(without_mark(file.to_utf8(block)).decode()):
            if line.lstrip().startswith("@"):
                line = " ".join(line.split(None, 1)).strip()
                for pattern, plain in _RETYPED.items():
                    line = pattern.sub(plain, line)
            yield line


@contextmanager
def _decode(file: TextFile) -> Iterator[Any]:
    arff = import_extra("arff", "arff")
    try:
        yield arff.load(_lines(file), return_type=arff.DENSE_GEN)
    except arff.ArffException as error:
        # Its own message quotes the line.
        where = f" at line {error.line}" * (error.line > 0)
        raise UnreadableFileError(f"it is not valid ARFF{where} ({type(error).__name__})") from None
    except (ValueError, IndexError):
        raise UnreadableFileError("it is not valid ARFF") from None


def open_arff(file: TextFile) -> ArffReader:
    with _decode(file) as content:
        return ArffReader(columns=[name for name, _ in content["attributes"]], file=file)
