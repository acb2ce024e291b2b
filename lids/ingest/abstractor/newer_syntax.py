"""Rewrite what only Python 3.12 and later accept, so that an older parser can read it."""

import re

from .source import STRING_OR_COMMENT

_START = re.compile(
    r"""\#[^\n]*+|(?:(?<!\w)(?P<prefix>[A-Za-z]{1,2}))?(?P<quote>'''|\"\"\"|['"])"""
)
_IN_FIELD = re.compile(rf"{_START.pattern}|[][(){{}}:]|\\?\n")
# The old parser wants other quotes at each level of nesting, and no backslash in a field.
_QUOTES = ('"""', "'''", '"')
_LOOKALIKES = str.maketrans({"\\": "⧵", "'": "ʼ", '"': "＂", "\n": " "})
_TYPE_ALIAS = re.compile(r"^([ \t]*+)type (\w++)(?:\[[^=\n]*\])? *+=", re.MULTILINE)
_TYPE_PARAMETERS = re.compile(
    r"^([ \t]*+(?:async def|def|class) \w++)\[(?:[^][\n]|\[[^][\n]*+\])*+\]", re.MULTILINE
)


def from_newer_python(code: str) -> str:
    """
    >>> from_newer_python('f"{row["age"]:>3}"')
    'f\"\"\"{row[\\'age\\']:>3}\"\"\"'
    """
    pieces, done, place = [], 0, 0
    while start := _START.search(code, place):
        if not _has_fields(start):
            place = _end_of_plain(code, start)
            continue
        try:
            text, place = _f_string(code, start, 0)
        except ValueError:
            break
        pieces += [code[done : start.start()], text]
        done = place
    code = "".join([*pieces, code[done:]])
    return _TYPE_PARAMETERS.sub(r"\1", _TYPE_ALIAS.sub(r"\1\2 =", code))


def _has_fields(start: re.Match[str]) -> bool:
    return (start["prefix"] or "").lower().replace("r", "") in ("f", "t")


def _end_of_plain(code: str, start: re.Match[str]) -> int:
    found = STRING_OR_COMMENT.match(code, start.start("quote")) if start["quote"] else None
    return (found or start).end()


def _f_string(code: str, start: re.Match[str], depth: int) -> tuple[str, int]:
    """Return the string, rewritten, and where it ends. Raise ValueError if it never does."""
    if depth == len(_QUOTES):
        raise ValueError
    quote, place, pieces = start["quote"], start.end(), []
    plain = re.compile(rf"(?:\\[^{{]|\{{\{{|(?!{quote})[^{{])*+", re.DOTALL)
    while True:
        text = plain.match(code, place)
        assert text is not None
        pieces.append(text[0].translate(_LOOKALIKES) if depth else text[0])
        if code.startswith(quote, text.end()):
            break
        field, place = _field(code, text.end(), depth)
        pieces.append(field)
    body, prefix = "".join(pieces), start["prefix"].lower().replace("t", "f")
    new = _QUOTES[depth] if depth or any(c in "".join(pieces[1::2]) for c in "'\"") else quote
    padding = " " * (new != quote and body.endswith(new[0]))
    return f"{prefix}{new}{body}{padding}{new}", text.end() + len(quote)


def _field(code: str, place: int, depth: int) -> tuple[str, int]:
    pieces, brackets, is_format = [], 0, False
    while token := _IN_FIELD.search(code, place):
        pieces.append(code[place : token.start()])
        text, place = token[0], token.end()
        if is_format and brackets == 1 and text[0] not in "{}":
            text, place = text[0], token.start() + 1  # after the colon, "#" is a flag
        elif _has_fields(token):
            text, place = _f_string(code, token, depth + 1)
        elif quote := token["quote"]:
            place = _end_of_plain(code, token)
            content = code[token.end() : place - len(quote)]
            text = f"{token['prefix'] or ''}'{content.translate(_LOOKALIKES)}'"
        elif text[0] in "#\\\n":
            text = " "
        else:
            brackets += (text in "([{") - (text in ")]}")
            is_format |= text == ":" and brackets == 1
        pieces.append(text)
        if brackets == 0:
            return "".join(pieces), place
    raise ValueError
