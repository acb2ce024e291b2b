"""Tell a query's syntax from its names and texts, and say what is wrong with a malformed one."""

import re
from collections.abc import Iterator

from ..ontology.terms import PREFIXES

ONLY_READS = "Queries only read; a graph changes by ingesting."

# What is not syntax. An unclosed string runs to the end, which keeps the scan linear.
_OPAQUE = re.compile(
    r"""(?P<text>("{3}|'{3})(?:\\.|(?!\2)[^\\])*+(?P<long_end>\2)?"""
    r"""|(["'])(?:\\.|(?!\4)[^\\\n])*+(?P<end>\4)?)"""
    r"|(?P<iri><[^<>\s\"{}|^`]*+>)|#[^\n\r]*|[?$@]\w+|\d\.\d"
    r"|(?<![\w-])(?P<prefix>[\w-]*+):(?P<name>(?:[\w%:-]|\\.|\.(?=[\w-]))*+)",
    re.DOTALL,
)
_DECLARATION = re.compile(r"(?i)prefix\s++(?:[\w-]++\.)*+([\w-]*+):\s*+(?:<([^<>\s]*+)>)?")
_UPDATE = re.compile(
    r"(?i)(?:\s|prefix|base)*+(?:insert|delete|drop|clear|load|create|copy|move|add|with)\b"
)
_SERVICE = re.compile(r"(?i)(?<!\w)service\s*+(?:silent\s*+)?\{")
_SIGN = re.compile(r"(?<![\w.-])[^\W\d]\w*+|==|=>|=<|&&?|[`“”‘’]")
_KEYWORDS = frozenset(
    """a abs adjust as asc ask avg base bind bnode bound by ceil coalesce concat construct
    contains count datatype day desc describe distinct encode_for_uri exists false filter floor
    from graph group group_concat haslang haslangdir having hours if in iri isblank isiri
    isliteral isnumeric istriple isuri lang langdir langmatches lateral lcase limit max md5 min
    minus minutes month named not now object offset optional order predicate prefix rand reduced
    regex replace round sameterm sample seconds select separator sha1 sha256 sha384 sha512 str
    strafter strbefore strdt strends strlang strlangdir strlen strstarts struuid subject substr
    sum timezone triple true tz ucase undef union uri uuid values version where year""".split()  # noqa: SIM905
)
_MEANT = {"==": "=", "=>": ">=", "=<": "<=", "&": "&&", "and": "&&", "or": "||", "like": "REGEX"}
_MEANT |= dict.fromkeys("`“”‘’", '"')
_CLOSING = {"{": "}", "(": ")", "[": "]"}
_EXCERPT = 30


def syntax_of(query: str) -> str:
    """Blank the names and texts out. All else keeps its place."""

    def blank(token: re.Match[str]) -> str:
        # In `1<(((2)))&&3>4`, what looks like an IRI is parsed as brackets.
        return re.sub(r"[^()]", " ", token[0]) if token["iri"] else " " * len(token[0])

    return _OPAQUE.sub(blank, query)


def named_iris(query: str) -> set[str]:
    """Return the IRIs that a query writes, in full or with a prefix."""
    namespaces = PREFIXES | dict(_DECLARATION.findall(query))
    return {
        token["iri"][1:-1] if token["iri"] else namespaces[token["prefix"]] + token["name"]
        for token in _OPAQUE.finditer(query)
        if token["iri"] or token["prefix"] in namespaces
    }


def explain(query: str, complaint: str) -> str:
    """Oxigraph reports the furthest place that it looked at, and seldom the cause."""
    if _UPDATE.match(syntax := syntax_of(query)):
        return ONLY_READS
    if _SERVICE.search(syntax):
        return "SERVICE is not allowed: a query reads this graph, and calls no other host."
    if mistake := min(_mistakes(query, syntax), default=None):
        before = query[: mistake[0]].split("\n")
        line, column = len(before), len(before[-1]) + 1
        return (
            f"The query is malformed at line {line}, column {column} ({line}:{column}). "
            f"{mistake[1]}."
        )
    if not (place := re.match(r"error at (\d+):(\d+)", complaint)):
        return f"The query is malformed: {complaint[:300]}"
    line, column = int(place[1]), int(place[2])
    read = query.split("\n")[line - 1][: column - 1][-_EXCERPT:].strip()
    reasons = re.findall(r"\b[A-Z][a-z]+(?: [\w*()-]+){3,}", complaint)
    if unclosed := _match_brackets(syntax)[0]:
        opened = query.count("\n", 0, unclosed[-1]) + 1
        reasons.append(f"The {syntax[unclosed[-1]]} on line {opened} is never closed")
    return (
        f"The query is malformed at or before line {line}, column {column} ({line}:{column})"
        + f", near {read!r}" * bool(read)
        + "".join(f". {reason}" for reason in reasons)
        + "."
    )


def _mistakes(query: str, syntax: str) -> Iterator[tuple[int, str]]:
    """Yield the place and the cause of each mistake that shows without parsing."""
    declared = {*PREFIXES, "_", None, *(prefix for prefix, _ in _DECLARATION.findall(query))}
    for token in _OPAQUE.finditer(query):
        if token["text"] and not (token["end"] or token["long_end"]):
            yield token.start(), "This quote is never closed"
        elif token["prefix"] not in declared:
            cause = f"The prefix {token['prefix'][:_EXCERPT]}: is not declared"
            is_address = query.startswith("//", token.end())
            yield token.start(), "An IRI goes in angle brackets" if is_address else cause
    for sign in _SIGN.finditer(syntax):
        text = sign[0][:_EXCERPT]
        if meant := _MEANT.get(text.lower()):
            yield sign.start(), f"Write {meant} for {text}"
        elif (
            text.isidentifier() and text.lower() not in _KEYWORDS and not _is_exponent(query, sign)
        ):
            yield sign.start(), f'{text} is no keyword. A text is "{text}", and a variable ?{text}'
    if mismatch := _match_brackets(syntax)[1]:
        yield mismatch


def _is_exponent(query: str, word: re.Match[str]) -> bool:
    return query[: word.start()][-1:].isdigit()


def _match_brackets(syntax: str) -> tuple[list[int], tuple[int, str] | None]:
    """Return the places of the brackets that stay open, or the first that closes the wrong one."""
    opened: list[int] = []
    for bracket in re.finditer(r"[{}()\[\]]", syntax):
        if bracket[0] in _CLOSING:
            opened.append(bracket.start())
        elif not opened:
            return [], (bracket.start(), f"This {bracket[0]} closes nothing")
        elif _CLOSING[syntax[start := opened.pop()]] != bracket[0]:
            if syntax[start] == "{":
                return [], (bracket.start(), f"This {bracket[0]} closes nothing")
            return [], (start, f"This {syntax[start]} is never closed")
    return opened, None
