"""Arrow's string views as NumPy sees them: sixteen bytes for each text.

The first four hold its length. A text of up to twelve bytes follows, padded with zeros, so whole
columns of short cells can be compared as numbers. A longer one has its first four bytes there, then
the number of the buffer that holds it, and its offset.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Views = NDArray[np.uint32]  # four words for each text
LENGTH, PREFIX, OFFSET = 0, 1, 3
INLINE_BYTES = 12


def views_of(texts: pa.Array) -> Views:
    words = np.frombuffer(texts.buffers()[1], np.uint32, 4 * len(texts), 16 * texts.offset)
    return words.reshape(-1, 4)


def from_views(views: Views, buffers: Sequence[pa.Buffer] = ()) -> pa.Array:
    return pa.Array.from_buffers(
        pa.string_view(), len(views), [None, pa.py_buffer(views), *buffers]
    )


def take_texts(texts: pa.Array, rows: NDArray[Any]) -> pa.Array:
    """Arrow's own `take` knows no views. The texts must have no nulls."""
    return from_views(views_of(texts).take(rows, axis=0), texts.buffers()[2:])
