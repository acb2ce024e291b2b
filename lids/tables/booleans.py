"""Truth values as people write them: true, yes, Y."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}


def parse_truths(
    texts: pa.Array, words: dict[str, int] = TRUTHS | {"1": 1, "0": 0}
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    found = pc.index_in(pc.utf8_lower(texts), pa.array(list(words)))
    truths = np.array(list(words.values()))[found.drop_null().to_numpy()]
    return truths, found.is_valid().to_numpy(zero_copy_only=False)
