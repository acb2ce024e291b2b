"""Find words and whole values in cells, through their hashes."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...ontology.triples import storable
from ...profiler.hashing import PLAIN_NUMBER, hash_numbers, hash_texts
from ...profiler.meaning import hash_words
from ..links.index import Index
from ..links.postings import Positions
from ..links.records import IN_CELLS, SMALL_INTEGER, word_tokens
from . import bm25


class Cells:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.table_of, self.names = index.table_of, index.names
        # A word says more in a column of few words than in one of stories.
        self.half = bm25.half_points(index.count_cell_words())

    def with_word(self, word: str) -> Positions:
        """Return the columns that have this word in a cell."""
        return self._index.find("words", word_tokens(hash_words([word]), IN_CELLS))[1]

    def with_values(self, texts: Sequence[str]) -> dict[str, Positions]:
        """Find whole cells, of which the sketches hold many more than they do words."""
        # `pa.array` and `hash_keys` would import pandas, which takes longer than the search.
        cells = [storable(text).lower().encode() for text in texts]
        ends = np.cumsum([0, *map(len, cells)], dtype=np.int64)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(cells))]
        hashes = hash_texts(pa.Array.from_buffers(pa.large_string(), len(cells), buffers))
        by_chance = set()  # the 3 of "top 3 cities" stands in most tables
        for at, text in enumerate(texts):
            if re.fullmatch(PLAIN_NUMBER, text, re.ASCII) and "." not in text:
                hashes[at] = hash_numbers(np.array([int(text)]))[0]
                by_chance |= {at} if len(texts) > 1 and abs(int(text)) < SMALL_INTEGER else set()
        places, columns = self._index.find("values", (hashes >> 32).astype(np.uint32))
        return {texts[at]: columns[places == at] for at in sorted({*places.tolist()} - by_chance)}
