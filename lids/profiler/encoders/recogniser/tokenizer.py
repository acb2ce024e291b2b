"""Cut a cell into tokens by the rules that a spaCy pipeline has saved."""

import re
from functools import cache, lru_cache
from pathlib import Path

import msgspec

_ORTH = 65  # spaCy's key for a token's text
_ESCAPE = r"(?:\\u(?!00[0-7])\w{4}|\\U\w{8})"  # of a character outside ASCII
_ESCAPES = re.compile(rf"{_ESCAPE}(?:-?{_ESCAPE})+")


class _Rules(msgspec.Struct):
    prefix_search: str
    suffix_search: str
    infix_finditer: str
    url_match: str
    exceptions: dict[str, list[dict[int, str]]]


class Tokenizer:
    """Takes punctuation off both ends of a word, and then cuts at the punctuation inside it."""

    def __init__(self, path: Path) -> None:
        self._rules = msgspec.msgpack.decode(path.read_bytes(), type=_Rules)
        self._exceptions = {
            text: [token[_ORTH] for token in tokens]
            for text, tokens in self._rules.exceptions.items()
        }
        self._exception_starts = {
            text[:end] for text in self._exceptions for end in range(1, len(text) + 1)
        }
        self._split_word = lru_cache(maxsize=1 << 14)(self._compute_tokens)

    def split(self, text: str) -> list[str]:
        return [token for word in text.split() for token in self._split_word(word)]

    def _compute_tokens(self, word: str) -> list[str]:
        prefixes, suffixes = [], []
        while word and not _is_plain(word) and word not in self._exceptions:
            prefix = _first_match(self._rules.prefix_search, word)
            suffix = _first_match(self._rules.suffix_search, word[len(prefix) :])
            if word.removeprefix(prefix) in self._exceptions:
                suffix = ""
            elif word.removesuffix(suffix) in self._exceptions:
                prefix = ""
            if not (prefix or suffix):
                break
            prefixes.append(prefix)
            suffixes.append(suffix)
            word = word.removeprefix(prefix).removesuffix(suffix)
        tokens = [*prefixes, *self._split_infixes(word), *reversed(suffixes)]
        return self._join_exceptions([token for token in tokens if token])

    def _split_infixes(self, word: str) -> list[str]:
        if word in self._exceptions:
            return self._exceptions[word]
        if not word or _is_plain(word):
            return [word]
        cuts, is_ascii = [0], word.isascii()
        for infix in _compile(self._rules.infix_finditer, is_ascii).finditer(word):
            if infix.start():
                cuts += infix.span()
        if len(cuts) > 1 and "." in word and _compile(self._rules.url_match, is_ascii).match(word):
            return [word]
        return [word[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]

    def _join_exceptions(self, tokens: list[str]) -> list[str]:
        """Restore an exception that was cut up, such as the `b.` of `plan-b.`."""
        joined, start = [], 0
        while start < len(tokens):
            found, after, text = [tokens[start]], start + 1, tokens[start]
            for end in range(start + 1, len(tokens)):
                if (text := text + tokens[end]) not in self._exception_starts:
                    break
                if text in self._exceptions:
                    found, after = self._exceptions[text], end + 1
            joined += found
            start = after
        return joined


def _is_plain(word: str) -> bool:
    return word.isalpha() or word.isdecimal()


@cache
def _compile(pattern: str, for_ascii: bool) -> re.Pattern[str]:
    """The letters of all scripts take 40 ms to compile, and ASCII text matches none of them."""
    return re.compile(_ESCAPES.sub("\x80", pattern) if for_ascii else pattern)


def _first_match(pattern: str, text: str) -> str:
    match = _compile(pattern, text.isascii()).search(text)
    return match[0] if match else ""
