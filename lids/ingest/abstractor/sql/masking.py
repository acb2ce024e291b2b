"""Take credentials, personal values and rows out of a statement before anything reads it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sqlglot import exp

from ....privacy.masking import MASK, mask
from ....privacy.personal_names import names_people, suggested_kinds
from ....privacy.secret_names import Secrecy, secrecy
from ....privacy.tokens import looks_generated, looks_like_password
from ..logins import Purpose, purpose_of
from ..source import MAX_LITERAL_CHARACTERS, shorten
from .splitting import quoted_pattern

_VALUES = (
    exp.Literal, exp.National, exp.RawString, exp.ByteString, exp.HexString, exp.UnicodeString,
    exp.Heredoc,
)  # fmt: skip
# The parts of a statement that configure it. Any value in them may be a key.
_SETTINGS = (exp.Credentials, exp.CopyParameter, exp.Properties, exp.CommentColumnConstraint)
_PATH_SETTINGS = frozenset({"path", "location", "format"})
_BOUNDARIES = (exp.Connector, exp.Query, exp.From, exp.Join, exp.Where, exp.Schema, exp.DML)
# These reach another server, and take its login by position.
_REMOTE = re.compile(r"dblink|open(?:rowset|datasource|query)|^(?:mysql|postgres|remote|s3$|jdbc)")
_SMALLEST_PIN = 100  # smaller numbers beside a secret's name are lengths and switches
_PLAIN_COMMANDS = re.compile(
    r"(?:drop|use|truncate|begin|commit|rollback|vacuum|analyze|refresh|(?:un)?lock|describe|show"
    r"|create\s++(?:\w++\s++){0,2}(?:index|schema|sequence)|alter\s++(?:table|view))\b",
    re.IGNORECASE,
)
_FIRST_WORDS = re.compile(r"(?:(?:create|alter)\s++(?:or replace\s++)?)?[a-z]++", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"\b\d{4,}+\b")


def hide_values(tree: exp.Expr) -> list[str]:
    """Replace them in `tree`, and return those that are credentials."""
    secrets = []
    for rows in list(tree.find_all(exp.Values)):
        for row in rows.expressions[1:]:
            row.pop()
    for node in list(tree.find_all(*_VALUES, exp.Column)):
        text = node.name
        if isinstance(node, exp.Column) and not _may_be_string(node):
            continue
        if _is_secret(node, text):
            secrets.append(text)
        elif not _is_private(node, text):
            if isinstance(node, exp.Literal) and node.is_string:
                node.set("this", shorten(mask(text), MAX_LITERAL_CHARACTERS))
            continue
        node.replace(exp.Literal.string(MASK))
    return secrets


def command_text(code: str, *, has_escapes: bool) -> str:
    """Show a statement that was not parsed. Any word in an unknown one may be a password."""
    if _PLAIN_COMMANDS.match(code):
        quoted = quoted_pattern(has_escapes)
        code = quoted.sub(lambda m: m[0] if m[0][0] == "`" else f"'{MASK}'", code)
        return mask(_LONG_NUMBER.sub(MASK, code)).strip()
    words = _FIRST_WORDS.match(code)
    return f"{words[0]} {MASK}" if words and words.end() < len(code.strip()) else mask(code)


def _may_be_string(column: exp.Column) -> bool:
    """MySQL and SQLite take "text" for a string."""
    is_quoted = not column.table and bool(column.this.args.get("quoted"))
    parent = column.parent
    is_operand = isinstance(parent, exp.Predicate | exp.Tuple | exp.Anonymous)
    is_value = is_operand and column.arg_key != "this" and not column.find_ancestor(exp.Join)
    is_row = column.find_ancestor(exp.Values) is not None
    return is_quoted and (is_row or (is_value and not _is_sensitive_name(column.name)))


def _is_secret(node: exp.Expr, text: str) -> bool:
    if node.is_number and (not text.isdecimal() or len(text) < len(str(_SMALLEST_PIN))):
        return False
    if looks_like_password(text):
        return True
    for name, is_function in _names_around(node):
        level = secrecy(name)
        if level is Secrecy.CERTAIN or (level and looks_generated(text)):
            return True
        if is_function and _takes_credentials(name):
            return True
    return False


def _is_private(node: exp.Expr, text: str) -> bool:
    """Recognise a cell of a row, a setting, and a value of a personal column."""
    if node.find_ancestor(exp.Values) or _is_inserted(node):
        return True
    if node.is_number and len(text) < len(str(_SMALLEST_PIN)):
        return False
    if node.is_string and node.find_ancestor(*_SETTINGS):
        setting = node.parent
        is_path = isinstance(setting, exp.LocationProperty | exp.FileFormatProperty)
        return not (is_path or (setting and setting.name.lower() in _PATH_SETTINGS))
    is_named = any(_is_sensitive_name(name) for name, called in _names_around(node) if not called)
    return is_named or (not node.is_string and mask(text) != text)


def _is_inserted(node: exp.Expr) -> bool:
    """`INSERT ... SELECT 'a', 'b'` is another way to write a row, and so is MERGE's."""
    parent = node.find_ancestor(exp.Select, exp.Insert)
    return isinstance(parent, exp.Insert) or (parent is not None and not parent.args.get("from_"))


def _names_around(node: exp.Expr) -> Iterator[tuple[str, bool]]:
    """Yield the names in the value's own condition or assignment, and if each is a function's."""
    top, depth = node, 0
    while (parent := top.parent) and not isinstance(parent, _BOUNDARIES) and depth < 8:
        if isinstance(parent, exp.Func):
            yield parent.name if isinstance(parent, exp.Anonymous) else parent.sql_name(), True
        if isinstance(parent, exp.Alias):
            yield parent.alias, False
        elif isinstance(parent, exp.ColumnDef | exp.Property | exp.Kwarg):
            yield parent.name, False
        elif isinstance(parent, exp.Case) and parent.this:
            yield from _column_names(parent.this)
        elif isinstance(parent, exp.Predicate | exp.Coalesce | exp.Nullif | exp.Replace):
            yield from _column_names(parent.this) if top is not parent.this else ()
            yield from _column_names(parent.args.get("expression"))
        top, depth = parent, depth + 1


def _column_names(node: exp.Expr | None) -> Iterator[tuple[str, bool]]:
    """A key into JSON names a value as a column does."""
    for each in node.find_all(exp.Column, exp.Parameter, exp.JSONPathKey) if node else ():
        yield each.name, False


@lru_cache(maxsize=4096)
def _is_sensitive_name(name: str) -> bool:
    return bool(secrecy(name) is Secrecy.CERTAIN or suggested_kinds(name) or names_people(name))


@lru_cache(maxsize=1024)
def _takes_credentials(function: str) -> bool:
    function = function.lower()
    if purpose_of(function, is_resolved=False) in (Purpose.AUTHENTICATES, Purpose.CONNECTS):
        return True
    return "crypt" in function or _REMOTE.search(function) is not None
