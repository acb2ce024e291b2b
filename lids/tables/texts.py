"""Arrow arrays of cells, and their text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def flatten(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def clean_texts(texts: pa.Array) -> pa.Array:
    """Drop padding, and compose accents that are stored apart from their letters."""
    if np.frombuffer(texts.buffers()[2] or b"", np.uint8).max(initial=0) < 128:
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
    texts = texts.cast(pa.large_string())
    _, bounds, data = texts.buffers()
    offsets = np.frombuffer(bounds, np.int64, len(texts) + 1, 8 * texts.offset)
    size = offsets[-1] - offsets[0]
    padded = np.zeros(size + 8, np.uint8)
    padded[:size] = np.frombuffer(data or b"", np.uint8, size, offsets[0])
    return offsets - offsets[0], padded
