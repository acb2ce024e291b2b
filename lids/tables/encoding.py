"""Turn bytes into text."""

import re

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251"),
    *("cp932", "cp949", "gb18030", "big5"),
]
_SAMPLE_BYTES = 100_000


def decode(data: bytes) -> str:
    import chardet

    # Only the bytes beyond ASCII say anything, and the first may come late.
    first = re.search(rb"[\x80-\xff]", data)
    start = max(first.start() - 256, 0) if first else 0
    found = chardet.detect(data[start : start + _SAMPLE_BYTES], include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", errors="replace")
