"""Cut a script into statements without tokenizing it, since a dump is nearly all rows."""

import re
from collections.abc import Iterator
from functools import cache

_COMMENT = r"--[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|(?<![^\n])[ \t]*+(?:\#|//)[ \t#][^\n]*+"
_DOLLAR_QUOTED = r"(?<![\w$])(?P<tag>\$(?:[A-Za-z_]\w{0,30})?\$)(?s:.*?)(?:(?P=tag)|\Z)"
_ESCAPED = r"'(?:[^'\\]++|\\(?s:.))*+'?"
_QUOTED_NAME = r""""[^"]*+"?|`[^`]*+`?"""
# A line that ends a batch, or that talks to the client program and not to the server.
_CLIENT_LINE = (
    r"[ \t]*+(?:(?i:go)(?: \d++)?[ \t;]*+$|/[ \t]*+$|(?:\\|\.[a-z]++\b(?![,)])|(?i:delimiter) ).*+)"
)
_NOTHING = re.compile(rf"(?:[\s;]|{_COMMENT}|(?<![^\n]){_CLIENT_LINE})*+", re.MULTILINE)
_CLIENT_COPY = re.compile(r"^\\(copy\b.*+)", re.MULTILINE | re.IGNORECASE)
_MYSQL_CODE = re.compile(r"/\*!\d{5} ((?:[^*]++|\*(?!/))*+)\*/")
_FROM_STDIN = re.compile(r"copy\b[^;]*?\bfrom\s++stdin\b", re.IGNORECASE)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.MULTILINE)
# T-SQL needs no semicolons, and people leave them out of scratch files too.
_NEXT_STATEMENT = re.compile(
    r"^(?=(?:create|insert|update|delete|drop|alter|use|declare|exec|merge|print|truncate|select"
    r"|with|begin|commit|rollback)\b)",
    re.MULTILINE | re.IGNORECASE,
)
_AWAITS_QUERY = re.compile(r"(?i)\b(?:as|union|all|distinct|except|intersect|minus|then|for)\s*+\Z")
_HAS_ROWS = re.compile(r"(?i)\bvalues?\b|(?<![(\s])\s++select\b")


@cache
def quoted_pattern(has_escapes: bool) -> re.Pattern[str]:
    """Match a comment, a string or a quoted name. MySQL's strings have backslash escapes."""
    string = _ESCAPED if has_escapes else rf"(?<=\b[Ee]){_ESCAPED}|'[^']*+'?"
    return re.compile(rf"(?P<comment>{_COMMENT})|{_DOLLAR_QUOTED}|{string}|{_QUOTED_NAME}")


@cache
def _statement_pattern(has_escapes: bool) -> re.Pattern[str]:
    quoted = quoted_pattern(has_escapes).pattern
    return re.compile(
        rf"""(?>{quoted}|[^;'"`$/\n-]++|\n(?!{_CLIENT_LINE})|[$/-]){{0,5000}}""", re.MULTILINE
    )


def split_statements(script: str, *, has_escapes: bool) -> Iterator[tuple[int, str]]:
    """Yield each statement with the number of its first line.

    >>> list(split_statements("-- a;\\nselect ';';\\nGO\\nselect 2", has_escapes=False))
    [(2, "select ';'"), (4, 'select 2')]
    """
    script = _CLIENT_COPY.sub(r"\1;", _MYSQL_CODE.sub(r"\1", script))
    pattern, line, counted, end = _statement_pattern(has_escapes), 1, 0, 0
    while (start := _end_of(_NOTHING, script, end)) < len(script):
        end = start
        while (further := _end_of(pattern, script, end)) > end:
            end = further
        line, counted = line + script.count("\n", counted, start), start
        yield line, script[start:end]
        if _FROM_STDIN.match(script, start, end) and (last := _END_OF_ROWS.search(script, end)):
            end = last.end()


def without_comments(code: str, *, has_escapes: bool) -> str:
    return quoted_pattern(has_escapes).sub(lambda m: " " if m["comment"] else m[0], code)


def split_unterminated(code: str) -> list[str]:
    """Cut before each line that looks like the start of another statement."""
    statements: list[list[str]] = []
    depth, is_complete = 0, True
    for piece in filter(str.strip, _NEXT_STATEMENT.split(code)):
        if is_complete:
            statements.append([])
        statements[-1].append(piece)
        depth += piece.count("(") - piece.count(")")
        is_head = piece[:4].lower() in ("inse", "with") and not _HAS_ROWS.search(piece)
        is_complete = depth <= 0 and not is_head and not _AWAITS_QUERY.search(piece.rstrip()[-20:])
    return list(map("".join, statements))


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
