"""Turn bytes into text."""

import re

_SAMPLE_BYTES = 100_000
_CONTEXT_BYTES = 256


def detect_encoding(data: bytes) -> str | None:
    """Return chardet's answer, which is None for binary data."""
    import chardet

    # Only the bytes beyond ASCII say anything, and the first may come late.
    first = re.search(rb"[^\1-\x7f]", data)
    start = max(first.start() - _CONTEXT_BYTES, 0) // 4 * 4 if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    return chardet.detect(sample, prefer_superset=True)["encoding"]


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data) or "utf-8", errors="replace")
