"""Work out a dbt model's SQL from its template's syntax tree. Nothing is rendered or called."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import jinja2
from jinja2 import nodes

from ....privacy.masking import MASK, is_secret
from ..logins import is_odd_word
from .parsing import MAX_STATEMENT_CHARACTERS, UNKNOWN_NAME, parse_expression
from .splitting import without_comments

_MAX_WORK = 200_000  # nodes visited, with loops unrolled
_TEMPLATE_SIGN = re.compile(r"\{\{-?\s*+[A-Za-z_]|\{%|\{#")
_UNUSED_BLOCK = re.compile(
    r"(?s)\{%-?\s*+(test|docs|materialization)\b.*?(?:\{%-?\s*+end\1\s*+-?%\}|\Z)"
)
_SNAPSHOT = re.compile(r"\{%-?\s*+(?:end)?snapshot\b\s*+(\w*+)\s*+-?%\}")
# After these a value must follow. Elsewhere, a macro adds a clause that can be done without.
_NEEDS_VALUE = re.compile(
    r"(?i)(?:[,(=<>+*/|.:'\"`%-]|\b(?:select|distinct|and|or|not|when|then|else|case|by|on|where"
    r"|having|as|from|join|in|like|between|interval|limit|all|qualify))\s*+\Z|\w\Z"
)
_NEEDS_NAME = re.compile(r"(?i)(?:\b(?:as|from|join)\s++|::\s*+|[\w.'\"`])\Z")
_NEEDS_QUERY = re.compile(r"(?i)(?:\b(?:as|from)\s*+\(|\bunion(?:\s++all)?|\A)\s*+\Z")
_NO_COLUMNS = re.compile(
    r"(?i)(?:(?:micro|milli)?second|minute|hour|day|week|month|quarter|year)s?"
    r"|int|integer|bigint|float|numeric|string|text|varchar|date|timestamp|boolean"
)
_TAKES_A_KEY = re.compile(r"(?i)crypt|hmac|login|auth|connect|secret|passw")
_NEXT_ITEM = re.compile(
    r"(?i)(?!(?:as|from|over|is|in|and|or|end|group|order|limit|union)\b)[a-z_]"
)
_CONTINUES_CONDITION = re.compile(r"(?i)and\b")
_ENDS_WITH_TABLE = re.compile(r"(?i)\bfrom\s++\S++\Z")
_RECENT_PIECES = 20
_LOOKBACK = 400
_COMPARISONS = {"eq": True, "ne": False}

Value = object  # None is unknown


class _Reference(str):
    """The name of a table, from `ref` or `source`."""


@dataclass
class _Macro:
    """The result of a macro: an expression over those of its arguments that are SQL."""

    name: str
    arguments: list[str]


@dataclass
class Template:
    name: str
    sql: str = ""
    references: dict[str, None] = field(default_factory=dict)  # also in branches not taken


def is_template(script: str) -> bool:
    """Braces inside a string, as in PostgreSQL's arrays and in JSON, make no template."""
    if not _TEMPLATE_SIGN.search(script):
        return False
    return bool(_TEMPLATE_SIGN.search(re.sub(r"'[^'\n]*+'", "", script)))


def read_template(script: str, name: str) -> Template | None:
    """Return None if it is not valid Jinja, or too large."""
    if snapshot := _SNAPSHOT.search(script):
        name = snapshot[1] or name
    script = _SNAPSHOT.sub("", _UNUSED_BLOCK.sub("", script))
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    with suppress(jinja2.TemplateSyntaxError, RecursionError, OverflowError, ValueError):
        tree, reader = environment.parse(script), _Reader(Template(name))
        reader.template.sql = reader.text_of(tree.body)
        return reader.template
    return None


class _Reader:
    def __init__(self, template: Template) -> None:
        self.template = template
        self._variables: dict[str, Value] = {}
        self._pieces: list[str] = []
        self._last_unknown: tuple[list[str], int] | None = None  # its text and its place there
        self._work = 0

    def text_of(self, body: Iterable[nodes.Node]) -> str:
        outer, self._pieces = self._pieces, []
        self._block(body)
        text, self._pieces = "".join(self._pieces), outer
        return text

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise OverflowError

    def _block(self, body: Iterable[nodes.Node]) -> None:
        for node in body:
            self._spend(1)
            match node:
                case nodes.Output():
                    for part in node.nodes:
                        self._add(self._value(part))
                case nodes.If():
                    self._branch([node, *node.elif_], node.else_)
                case nodes.For():
                    self._loop(node)
                case nodes.Assign():
                    self._assign(node.target, self._value(node.node))
                case nodes.AssignBlock():
                    self._assign(node.target, self.text_of(node.body))
                case nodes.ExprStmt():
                    self._value(node.node)

    def _add(self, value: Value) -> None:
        text = self._spelled(value)
        self._spend(len(text) // 10)
        if not isinstance(value, str | int | float):
            self._last_unknown = self._pieces, len(self._pieces)
        elif self._last_unknown and (code := without_comments(text, has_escapes=False).strip()):
            # What follows shows that the macro ended with a comma, or began a WHERE clause.
            (pieces, place), self._last_unknown = self._last_unknown, None
            before = "".join(pieces[max(place - _RECENT_PIECES, 0) : place]).rstrip()
            starts_line = "\n" in "".join([*pieces[place + 1 :], text]).partition(code[0])[0]
            if before.endswith(",") and starts_line and _NEXT_ITEM.match(code):
                pieces[place] = f"{UNKNOWN_NAME},"
            elif _CONTINUES_CONDITION.match(code) and _ENDS_WITH_TABLE.search(before[-_LOOKBACK:]):
                pieces[place] = " where true "
        self._pieces.append(text)

    def _branch(self, branches: list[nodes.If], otherwise: list[nodes.Node]) -> None:
        """Take the first branch that may hold. The others still name tables."""
        is_taken = False
        for test, body in [*((self._value(b.test), b.body) for b in branches), (True, otherwise)]:
            if not is_taken and (test is None or test):
                is_taken = True
                self._block(body)
            elif test is None or test:
                variables = dict(self._variables)
                self.text_of(body)
                self._variables = variables

    def _loop(self, loop: nodes.For) -> None:
        items = self._value(loop.iter)
        rounds = list(items) if isinstance(items, list | dict) else [None]
        if loop.test:
            rounds = [item for item in rounds if self._passes(loop, loop.test, item)]
        outer = self._variables.get("loop")
        for place, item in enumerate(rounds):
            is_last = place == len(rounds) - 1
            state = {"first": not place, "last": is_last, "index": place + 1, "index0": place}
            self._variables["loop"] = state
            self._assign(loop.target, item)
            self._block(loop.body)
        self._variables["loop"] = outer

    def _passes(self, loop: nodes.For, test: nodes.Node, item: Value) -> bool:
        self._assign(loop.target, item)
        return self._value(test) is not False

    def _assign(self, target: nodes.Node, value: Value) -> None:
        if isinstance(target, nodes.Name):
            self._variables[target.name] = _unless_secret(target.name, value)
        elif isinstance(target, nodes.Tuple):
            parts = value if isinstance(value, list) else []
            for place, each in enumerate(target.items):
                self._assign(each, parts[place] if place < len(parts) else None)

    def _value(self, node: nodes.Node) -> Value:
        self._spend(1)
        match node:
            case nodes.TemplateData():
                return node.data
            case nodes.Const():
                return node.value
            case nodes.Name():
                return self._variables.get(node.name)
            case nodes.List() | nodes.Tuple():
                return [self._value(item) for item in node.items]
            case nodes.Dict():
                pairs = ((self._value(pair.key), self._value(pair.value)) for pair in node.items)
                return {k: _unless_secret(k, v) for k, v in pairs if isinstance(k, str)}
            case nodes.Getattr() | nodes.Getitem():
                key = node.attr if isinstance(node, nodes.Getattr) else self._value(node.arg)
                return _item(self._value(node.node), key)
            case nodes.Call():
                return self._call(node)
            case nodes.Filter() if node.node:
                return self._filter(node.name, self._value(node.node), self._values(node.args))
            case nodes.Concat() | nodes.Add():
                return self._joined(
                    self._values(node.iter_child_nodes()), isinstance(node, nodes.Add)
                )
            case nodes.Not():
                return None if (value := self._value(node.node)) is None else not value
            case nodes.And() | nodes.Or():
                sides, decisive = self._values([node.left, node.right]), isinstance(node, nodes.Or)
                settling = (side for side in sides if side is not None and bool(side) == decisive)
                return next(settling, None if None in sides else sides[-1])
            case nodes.CondExpr():
                test = self._value(node.test)
                chosen = node.expr1 if test is None or test else node.expr2
                return self._value(chosen) if chosen else ""
            case nodes.Compare(ops=[operand]) if operand.op in _COMPARISONS:
                sides = self._values([node.expr, operand.expr])
                is_known = all(isinstance(side, str | int) for side in sides)
                return (sides[0] == sides[1]) == _COMPARISONS[operand.op] if is_known else None
        self._values(node.iter_child_nodes())
        return None

    def _values(self, parts: Iterable[nodes.Node]) -> list[Value]:
        return [self._value(part) for part in parts]

    def _joined(self, parts: list[Value], is_sum: bool = False) -> Value:
        if is_sum and all(isinstance(part, list) for part in parts):
            items = [item for part in parts if isinstance(part, list) for item in part]
            self._spend(len(items))
            return items
        if is_sum and not any(isinstance(part, str) for part in parts):
            return None
        text = "".join(map(_as_text, parts))
        self._spend(len(text) // 10)
        return text

    def _filter(self, name: str, value: Value, args: list[Value]) -> Value:
        match name, value, args:
            case "lower" | "upper", str(text), _:
                return text.lower() if name == "lower" else text.upper()
            case "trim" | "string" | "list" | "as_text" | "sort" | "indent", _, _:
                return value
            case "replace", str(text), [str(old), str(new)] if old:
                self._spend(text.count(old) * len(new) // 10)
                return text.replace(old, new)
            case "join", list(items), [str(separator)]:
                self._spend(len(items) * len(separator) // 10)
                return self._joined([part for item in items for part in (separator, item)][1:])
        return None

    def _call(self, call: nodes.Call) -> Value:
        name = getattr(call.node, "name", None) or getattr(call.node, "attr", "")
        owner = self._value(call.node.node) if isinstance(call.node, nodes.Getattr) else None
        args = self._values(call.args)
        keywords = {each.key: self._value(each.value) for each in call.kwargs}
        match name, owner, args:
            case "ref", None, [*_, str(table)]:
                return self._reference(_quoted(table))
            case "source", None, [str(schema), str(table)]:
                return self._reference(f"{_quoted(schema)}.{_quoted(table)}")
            case "config" | "log", _, _:
                return ""
            case "is_incremental", _, _:
                return None
            case "var", None, [str(variable), default]:
                return _unless_secret(variable, default)
            case "items", dict(entries), _:
                return [list(pair) for pair in entries.items()]
            case "append", list(items), [item]:
                items.append(item)
                return ""
            case "quote", None, [str(column)]:
                return _quoted(column)
            case "var" | "env_var" | "ref" | "source" | "run_query" | "return", _, _:
                return None
            case _, str() | list() | dict(), _:
                return self._filter(name, owner, args)
        return _macro(name, args, keywords)

    def _reference(self, name: str) -> _Reference:
        self.template.references[name] = None
        return _Reference(name)

    def _spelled(self, value: Value) -> str:
        """Put a value into the SQL, in a form that the text before it allows."""
        if isinstance(value, str | int | float):
            return str(value)
        before = "".join(self._pieces[-_RECENT_PIECES:])[-_LOOKBACK:]
        before = (
            without_comments(before, has_escapes=False)
            if "--" in before or "/*" in before
            else before
        )
        if _NEEDS_QUERY.search(before) and isinstance(value, _Macro):
            tables = [each for each in value.arguments if isinstance(each, _Reference)]
            if value.name == "union_relations" and tables:
                return " union all by name ".join(f"select * from {table}" for table in tables)
            if before.strip() or tables:
                return f"select {UNKNOWN_NAME} from {', '.join(tables) or UNKNOWN_NAME}\n"
        if not _NEEDS_VALUE.search(before):
            return " "
        return UNKNOWN_NAME if _NEEDS_NAME.search(before) else _as_text(value)


def _macro(name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    if name == "star":  # of dbt_utils
        alias, gone = keywords.get("relation_alias"), keywords.get("except")
        names = [_quoted(n) for n in gone if isinstance(n, str)] if isinstance(gone, list) else []
        if keywords.keys() & {"prefix", "suffix"}:
            return None
        star = f"{alias}.*" if isinstance(alias, str) else "*"
        return f"{star} exclude ({', '.join(names)})" if names else star
    if not name or _TAKES_A_KEY.search(name):
        args = args[:1]  # what is encrypted, and not its key
    given = [*args, *(_unless_secret(key, value) for key, value in keywords.items())]
    items = (item for value in given for item in (value if isinstance(value, list) else [value]))
    arguments = [_as_text(item) if isinstance(item, _Macro) else item for item in items]
    return _Macro(name, [each for each in arguments if isinstance(each, str) and _is_sql(each)])


def _is_sql(argument: str) -> bool:
    if isinstance(argument, _Reference):
        return True
    if _NO_COLUMNS.fullmatch(argument) or is_odd_word(argument) or argument == MASK:
        return False
    if len(argument) > MAX_STATEMENT_CHARACTERS // 100:
        return False
    return (tree := parse_expression(argument)) is not None and not tree.alias


def _as_text(value: Value) -> str:
    if isinstance(value, _Macro):
        columns = [each for each in value.arguments if not isinstance(each, _Reference)]
        return f"macro_{value.name}({', '.join(columns)})" if columns else UNKNOWN_NAME
    return str(value) if isinstance(value, str | int | float) else UNKNOWN_NAME


def _item(owner: Value, key: Value) -> Value:
    if isinstance(owner, dict) and isinstance(key, str):
        return owner.get(key)
    is_place = isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner)
    return owner[key] if is_place else None  # type: ignore[index]


def _unless_secret(name: str, value: Value) -> Value:
    is_text = isinstance(value, str) and not isinstance(value, _Reference)
    # A `key` is a column more often than not, and a column's name is no odd word.
    is_column = (
        is_text and name.lower().endswith("key") and "_" in str(value) and str(value).islower()
    )
    return UNKNOWN_NAME if is_text and not is_column and is_secret(name, str(value)) else value


def _quoted(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
