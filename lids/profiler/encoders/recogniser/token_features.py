"""Find the rows of the hashed embedding tables that stand for a token, as spaCy finds them."""

import json
import re
import struct
from functools import lru_cache
from pathlib import Path

ROWS_PER_FEATURE = 4
# spaCy's own tables: the punctuation that it normalises, and the strings that it numbers
# instead of hashing them.
TABLES = json.loads(Path(__file__).with_name("spacy_tables.json").read_text("utf-8"))

_FIRST_SEED = 8  # of MultiHashEmbed, which counts up from there for each feature
_MASK = 2**64 - 1
_MURMUR2 = 0xC6A4A7935BD1E995
_LONG_RUN = re.compile(r"(.)\1{4,}")


@lru_cache(maxsize=1 << 14)
def token_keys(token: str) -> bytes:
    """Return four 32-bit keys for each of the token's norm, prefix, suffix and shape."""
    features = TABLES["norms"].get(token, token.lower()), token[0], token[-3:], _shape(token)
    return b"".join(map(_feature_keys, features, range(_FIRST_SEED, _FIRST_SEED + len(features))))


def _shape(token: str) -> str:
    classes = [
        ("X" if c.isupper() else "x") if c.isalpha() else "d" if c.isdigit() else c for c in token
    ]
    return _LONG_RUN.sub(lambda run: run[0][:4], "".join(classes))


@lru_cache(maxsize=1 << 15)
def _feature_keys(feature: str, seed: int) -> bytes:
    """MurmurHash3 of the feature's number, as Thinc computes it."""
    number = TABLES["symbols"].get(feature) or _hash_string(feature)
    number = number * 0x87C37B91114253D5 & _MASK
    number = (number << 31 | number >> 33) * 0x4CF5AD432745937F & _MASK
    salt = seed ^ 8  # the length in bytes
    first = (number ^ salt) + salt & _MASK
    first, second = _avalanche(first), _avalanche(first + salt & _MASK)
    return struct.pack("<QQ", first + second & _MASK, first + 2 * second & _MASK)


def _avalanche(code: int) -> int:
    code = (code ^ code >> 33) * 0xFF51AFD7ED558CCD & _MASK
    code = (code ^ code >> 33) * 0xC4CEB9FE1A85EC53 & _MASK
    return code ^ code >> 33


def _hash_string(text: str) -> int:
    """MurmurHash64A with the seed 1."""
    data = text.encode()
    code = 1 ^ len(data) * _MURMUR2 & _MASK
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * _MURMUR2 & _MASK
            block = (block ^ block >> 47) * _MURMUR2 & _MASK
        code = (code ^ block) * _MURMUR2 & _MASK
    code = (code ^ code >> 47) * _MURMUR2 & _MASK
    return code ^ code >> 47
