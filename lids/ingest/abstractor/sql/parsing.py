"""Parse the statements of a script whose dialect nobody has named."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import sqlglot
from sqlglot import exp

from ....errors import UnreadableFileError
from ....privacy.masking import MASK, mask
from .masking import command_text, hide_values
from .splitting import split_statements, split_unterminated, without_comments

MAX_STATEMENTS = 20_000
MAX_STATEMENT_CHARACTERS = 500_000
UNKNOWN_NAME = "__unknown__"  # stands in the code for what only running it would tell

# Tried in this order, after those of which the script shows a sign.
_DIALECTS = ("duckdb", "postgres", "snowflake", "mysql", "tsql", "bigquery", "databricks", "oracle")
_SIGNS = {
    "tsql": re.compile(r"(?im)^go\s*?$|\bdbo\]?\.|\b(?:from|join|into|table) [\[#]|\btop \(?\d"),
    "mysql": re.compile(r"(?i)`\w++`|\bengine ?=|auto_increment"),
    "bigquery": re.compile(r"`[\w-]++\.[\w.*-]++`"),
    "databricks": re.compile(r"(?i)\b(?:csv|parquet|json|delta)\.`|\blateral view\b"),
}
_STATED_DIALECT = re.compile(r"-- ?dialect: ?([a-z]++)")
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"}
_HAS_ESCAPES = re.compile(r"(?i)`|\bengine ?=|[a-z]\\'[a-z]")
_SIGN_CHARACTERS = 200_000
_MOVES_DATA = re.compile(
    r"\(|(?:select|with|from|insert|replace|update|delete|merge|copy|(?:un)?pivot)\b"
    r"|create\b[^(']{0,200}?\b(?:table|view)\b|alter\s++table\s++\S++\s++rename\s++to\b",
    re.IGNORECASE,
)
_ROWS = re.compile(
    r"((?:insert|replace)\b(?:(?!\bselect\b)[^';]){1,20000}?\bvalues?)\s*+\(", re.IGNORECASE
)
_ROUTINE = re.compile(
    r"(?:create|alter)\b[^(']{0,100}?\b(?:proc|procedure|function|trigger)\b"
    r"|(?:do|begin|if|else|while|for|declare|explain)\b",
    re.IGNORECASE,
)
_BODY = re.compile(r"(?s)(\$\w{0,30}\$)(.*)\1")
_FIRST_STEP = re.compile(
    r"(?im)(?:^|\b(?:begin|then|as|loop|else)\s)\s*+"
    r"(?=insert\s++into|merge\s|update\s++\S++\s++set|create\s++(?:\w++\s++){0,3}(?:table|view)\s"
    r"|select\s|with\s++\w++\s++as)"
)
_END_OF_ROUTINE = re.compile(r"(?i)\send\s*+(?:\$\$|//)?\s*+\Z")
_LOAD_DATA = re.compile(
    r"(?is)(?:load\s++data\s++(?:local\s++)?in(?:file|path)\s++('[^']*+').{0,30}?into\s++table"
    r"\s++([^\s(]++)|bulk\s++insert\s++(\S++)\s++from\s++('[^']*+')).*"
)
_STATEMENTS = (exp.Query, exp.DML, exp.Create, exp.Alter, exp.Pivot)
_DEEPEST_ROUTINE = 3


@dataclass(frozen=True, slots=True)
class Parsed:
    line: int
    text: str  # masked; empty if it should have been parsed, and could not be
    tree: exp.Expr | None = None  # masked too; None also for what moves no data
    secrets: tuple[str, ...] = ()
    is_in_routine: bool = False


def parse_script(script: str, dialect: str | None = None) -> list[Parsed]:
    """`dialect`, or that in a first line such as `-- dialect: mysql`, is tried first."""
    head = script[:_SIGN_CHARACTERS]
    if stated := _STATED_DIALECT.match(head):
        dialect = stated[1]
    dialect = _OTHER_NAMES.get(dialect or "", dialect)
    likely = [name for name, sign in reversed(_SIGNS.items()) if sign.search(head)]
    known = [dialect] if dialect and sqlglot.Dialect.get(dialect) else []
    dialects = tuple(dict.fromkeys([*known, *likely, *_DIALECTS]))
    has_escapes = dialect == "mysql" if known else _HAS_ESCAPES.search(head) is not None
    statements: list[Parsed] = []
    with _quiet():
        for statement in _Parser(dialects, has_escapes).script(script):
            statements.append(statement)
            if len(statements) > MAX_STATEMENTS:
                raise UnreadableFileError(f"it has over {MAX_STATEMENTS:,} statements")
    return statements


def parse_expression(code: str) -> exp.Expr | None:
    """Parse what could stand in a SELECT list."""
    with _quiet():
        found = _parse(f"select {code} from t", _DIALECTS[:1])
    return found[0].expressions[0] if found and len(found[0].expressions) == 1 else None


class _Parser:
    def __init__(self, dialects: tuple[str, ...], has_escapes: bool) -> None:
        self._dialects = dialects
        self._has_escapes = has_escapes
        self._inserts: set[str] = set()

    def script(self, script: str, first_line: int = 1, depth: int = 0) -> Iterator[Parsed]:
        for line, code in split_statements(script, has_escapes=self._has_escapes):
            yield from self._statement(first_line + line - 1, code, depth)

    def _statement(
        self, line: int, code: str, depth: int, may_split: bool = True
    ) -> Iterator[Parsed]:
        is_rows = _ROWS.match(code)
        if is_rows and not (may_split and len(split_unterminated(code)) > 1):
            if is_rows[1] in self._inserts:
                return
            self._inserts.add(is_rows[1])
            code = f"{is_rows[1]} ('{MASK}')"
        if len(code) > MAX_STATEMENT_CHARACTERS and not is_rows:
            yield Parsed(line, "")
            return
        code = without_comments(code, has_escapes=self._has_escapes).strip()
        if load := _LOAD_DATA.match(code):
            code = f"copy {load[2] or load[3]} from {load[1] or load[4]}"
        is_routine = _ROUTINE.match(code) and depth < _DEEPEST_ROUTINE
        moves_data = not is_routine and _MOVES_DATA.match(code)
        if moves_data and (found := self._parse(code, depth)):
            yield Parsed(line, found[1], found[0], found[2], depth > 0)
        elif is_routine:
            yield Parsed(line, command_text(code[:100].partition("\n")[0], has_escapes=False))
            body = quoted[2] if (quoted := _BODY.search(code)) else code
            if first := _FIRST_STEP.search(body, int(body is code)):
                yield from self.script(body[first.end() :], line, depth + 1)
        elif may_split and len(pieces := split_unterminated(code)) > 1:
            for piece in pieces:
                yield from self._statement(line, piece, depth, may_split=False)
                line += piece.count("\n")
        elif moves_data or not code[:1].isalpha():
            yield Parsed(line, "")
        else:
            yield Parsed(line, command_text(code, has_escapes=self._has_escapes))

    def _parse(self, code: str, depth: int) -> tuple[exp.Expr, str, tuple[str, ...]] | None:
        if len(code) > MAX_STATEMENT_CHARACTERS:
            return None
        found = _parse(code, self._dialects)
        if not found and (ending := _END_OF_ROUTINE.search(code)):
            found = _parse(code[: ending.start()], self._dialects)
        return found


@lru_cache(maxsize=64)
def _parse(code: str, dialects: tuple[str, ...]) -> tuple[exp.Expr, str, tuple[str, ...]] | None:
    for dialect in dialects:
        try:
            tree = sqlglot.parse_one(code, dialect=dialect)
            if isinstance(tree, _STATEMENTS) and not tree.find(exp.Command):
                secrets = hide_values(tree)
                text = tree.sql(dialect=dialect, comments=False, pretty=len(code) > 100)
                return tree, mask(text), tuple(secrets)
        except RecursionError:
            break
        except Exception:  # noqa: BLE001 - on odd input, sqlglot raises errors of many kinds
            continue
    return None


@contextmanager
def _quiet() -> Iterator[None]:
    """sqlglot logs the statements that it does not understand, passwords and all."""
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
