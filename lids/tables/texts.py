"""Arrow arrays of cells, and their text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def in_one_piece(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(cells, pa.ChunkedArray):
        return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return cells


def flatten(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return the cells in a layout that all of Arrow's functions take."""
    cells = in_one_piece(cells)
    cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    return cells.cast(pa.string()) if pa.types.is_string_view(cells.type) else cells


def is_ascii(texts: pa.Array) -> bool:
    return bool(np.frombuffer(texts.buffers()[2] or b"", np.uint8).max(initial=0) < 128)


def clean_texts(texts: pa.Array) -> pa.Array:
    """Drop padding, and compose accents that are stored apart from their letters."""
    if is_ascii(texts):
        return pc.ascii_trim(texts, " \t\r\n\0")
    return pc.utf8_normalize(pc.utf8_trim(texts, " \t\r\n\0\u00a0\u3000\ufeff"), "NFC")


def as_texts(cells: pa.Array) -> pa.Array:
    """Return the cells as trimmed text, with a null as the empty text."""
    try:
        texts = cells.cast(pa.large_string())
    except pa.ArrowException:
        spelled = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        texts = pa.array(spelled, pa.large_string())
    return clean_texts(texts.fill_null(""))


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def text_bytes(texts: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return where each text of a null-free array starts, and all their bytes, zero-padded."""
    offsets, data = _unpadded_bytes(texts)
    return offsets, np.concatenate([data, np.zeros(8, np.uint8)])


def first_bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """Of an empty text it is any byte."""
    offsets, data = _unpadded_bytes(texts)
    return data.take(offsets[:-1], mode="clip") if len(data) else np.zeros(len(texts), np.uint8)


def _unpadded_bytes(texts: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    texts = texts.cast(pa.large_string())
    _, bounds, data = texts.buffers()
    offsets = np.frombuffer(bounds, np.int64, len(texts) + 1, 8 * texts.offset)
    size = offsets[-1] - offsets[0]
    return offsets - offsets[0], np.frombuffer(data or b"", np.uint8, size, offsets[0])
