"""Evaluate expressions to what is known of their values, noting the data flow on the way."""

import ast
import builtins
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from ...privacy.masking import TABLE_SUFFIXES
from . import api_index, built_in_datasets, containers, indexing, labels, library, strings
from .column_expressions import ColumnExpression, combined
from .credentials import Argument, is_telling
from .model import Join
from .outline import Outline
from .pieces import as_text, concatenate
from .scope import Scope
from .source import ELLIPSIS
from .trace import Trace
from .values import (
    AXES,
    HOLE,
    MAX_ITEMS,
    SPARK_FRAME,
    Api,
    ColumnFacts,
    FrameValue,
    Instance,
    Labels,
    Marker,
    Method,
    Object,
    Text,
    Value,
    as_table,
    either,
)

MAX_DEPTH = 100  # of expressions, blocks and calls together
# Expressions that may be evaluated beyond one for each that is written, in loops and calls.
MAX_WORK = 300_000
MAX_STATEMENT_WORK = 30_000
_SPARK_PROPERTIES = frozenset({"rdd", "schema", "stat", "writeStream", "isStreaming"})
_ASSEMBLING = (ast.JoinedStr, ast.BinOp, ast.Call)
_BUILTINS = frozenset(dir(builtins)) - {"_"} | {"display", "xrange", "raw_input", "unicode"}
# What a name means by convention, when its import is in a cell or a file that cannot be seen.
_CONVENTIONS = {
    "pd": "pandas",
    "np": "numpy",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "os": "os",
    "get_ipython": "IPython.get_ipython",
    "train_test_split": "sklearn.model_selection.train_test_split",
    "Pipeline": "sklearn.pipeline.Pipeline",
    **{name: f"sklearn.impute.{name}" for name in ("SimpleImputer", "KNNImputer")},
    **{
        name: f"sklearn.preprocessing.{name}"
        for name in ("StandardScaler", "MinMaxScaler", "RobustScaler")
    },
}


class Expressions:
    """The base of the interpreter. A method `_on_<node>` handles each kind of node."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.trace = Trace(list(outline.steps.values()), follows_columns=outline.has_lineage)
        self.callee: ast.expr | None = None  # of the call that is being evaluated
        self.scope = Scope()
        self.depth = 0
        self.loops = 0  # the `for` loops around the present statement
        self.work = 0
        self.work_limit = MAX_STATEMENT_WORK
        self.star_imports: list[str] = []
        self.f_string: ast.expr | None = None
        self.handlers: dict[type, Callable[[Any], Value]] = {
            getattr(ast, name.removeprefix("_on_")): getattr(self, name)
            for name in dir(type(self))
            if name.startswith("_on_")
        }

    def renew_work_limit(self) -> None:
        """Give a top-level statement its share, so that one runaway does not starve the rest."""
        total = MAX_WORK + self.outline.size // 2
        share = MAX_STATEMENT_WORK if self.work < total // 3 else MAX_STATEMENT_WORK // 10
        self.work_limit = min(self.work + share, total)

    @property
    def exhausted(self) -> bool:
        """Tell whether to stop unrolling loops and entering functions."""
        return self.work > self.work_limit

    def evaluate(self, node: ast.expr) -> Value:
        if self.depth > MAX_DEPTH:
            # What was not looked at may hold a credential.
            if not isinstance(node, ast.Name):
                self.trace.step.source.hide(self.f_string or node, ELLIPSIS)
            return None
        self.work += 1
        self.depth += 1
        value = self.handlers.get(type(node), self.evaluate_parts)(node)
        self.depth -= 1
        if type(value) is Text and isinstance(node, _ASSEMBLING):
            self.trace.credentials.notice_assembled(value)
        return value

    def evaluate_parts(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)

    def notice(self, name: Value, value: Value, node: ast.expr | None) -> None:
        """Check whether a value is being given the name of a credential."""
        if isinstance(name, str) and is_telling(name):
            self.trace.credentials.notice(self.trace.step, self.argument(name, value, node))

    def argument(self, name: str, value: Value, node: ast.expr | None) -> Argument:
        """Inside an f-string, a node's offsets are unreliable."""
        return Argument(name, value, None if self.f_string else node)

    def _on_Constant(self, node: ast.Constant) -> Value:
        value = node.value
        if isinstance(value, str | bytes):
            content = value if isinstance(value, str) else value.decode("latin-1")
            text = Text(content)
            text.origins = ((self.trace.step.source, self.f_string or node, content),)
            self.trace.credentials.notice_literal(self.trace.step, node, text)
            return text
        if isinstance(value, int | float):
            return value if abs(value) < 10**18 else None
        return Marker.NONE if value is None else None

    def _on_JoinedStr(self, node: ast.JoinedStr) -> Value:
        outer = self.f_string
        self.f_string = outer or node
        pieces = [self.evaluate(piece) for piece in node.values]
        self.f_string = outer
        for before, value in pairwise(pieces):  # as in f"with password {word}"
            if isinstance(before, Text) and isinstance(value, Text) and before.endswith(" "):
                items: list[Value] = [Text(before[:-1].rpartition(" ")[2]), value]
                self.trace.credentials.notice_items(self.trace.step, items, is_call=False)
        return concatenate(pieces)

    def _on_FormattedValue(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        spec = self.evaluate(node.format_spec) if node.format_spec else ""
        return value if isinstance(value, str) else as_text(value, as_text(spec))

    def _on_Name(self, node: ast.Name) -> Value:
        name = node.id
        if binding := self.scope.find(name):
            self.trace.step.flows_from.update(binding.writers)
            return binding.value
        if name in _BUILTINS:
            return Api(f"builtin.{name}")
        for module in reversed(self.star_imports):
            if api_index.lookup(f"{module}.{name}"):
                return Api(api_index.public_name(f"{module}.{name}"))
        if name in ("spark", "sqlContext"):  # Databricks, Livy and the PySpark shell provide them
            return Instance(library.SPARK_SESSION)
        if name in _CONVENTIONS:
            return Api(_CONVENTIONS[name])
        unindexed = [module for module in self.star_imports if not api_index.lookup(module)]
        return Api(f"{unindexed[0]}.{name}") if len(unindexed) == 1 else None

    def _on_Attribute(self, node: ast.Attribute) -> Value:
        is_called = node is self.callee
        owner = self.evaluate(node.value)
        found = self.attribute(owner, node.attr)
        # The index does not list Spark's methods, so what is not called is taken for a column.
        if type(found) is Method and type(owner) is FrameValue and not is_called:
            is_column = owner.type == SPARK_FRAME and node.attr not in _SPARK_PROPERTIES
            return indexing.columns(owner, node.attr, self.trace) if is_column else found
        return found

    def attribute(self, owner: Value, name: str) -> Value:
        """Return `owner.name`, taking it for a method where nothing says otherwise."""
        found: Value = None
        match owner:
            case Api():
                return library.api_attribute(owner, name)
            case FrameValue():
                return indexing.attribute(owner, name, self.trace)
            case Object():
                if any(name in o.attributes for o in owner.lineage() if isinstance(o, Object)):
                    return owner.find(name)
            case Instance():
                found = library.instance_attribute(owner, name)
            case Labels() | ColumnFacts():
                found = labels.attribute(owner, name)
            case Text() if name in ("parent", "name", "stem"):
                found = strings.attribute(owner, name)
        return Method(owner, name) if found is None else found

    def _on_Subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.evaluate(node.value), self.key(node.slice)
        match owner:
            case FrameValue():
                return indexing.item(owner, key, self.trace)
            case list() | dict():
                return containers.item(owner, key)
            case Labels() | ColumnFacts():
                return labels.item(owner, key, self.trace)
            case Api("numpy.r_" | "numpy.c_"):
                return as_table(list(key) if isinstance(key, tuple) else key)
            case Marker.PREDICTION:
                return owner
            case Instance(kind) if kind == AXES:
                return owner  # plt.subplots gives one pair of axes, or an array of them
            case Instance() if (member := built_in_datasets.member(owner, key)) is not None:
                return member
        # Colab's uploads, and the like, are kept under their file names.
        return key if isinstance(key, str) and key.endswith(TABLE_SUFFIXES) else None

    def key(self, node: ast.expr) -> Value:
        """Evaluate a subscript. Only here does a tuple, of rows and columns, stay a tuple."""
        key = self.evaluate(node)
        return tuple(key) if isinstance(node, ast.Tuple) and isinstance(key, list) else key

    def _on_Slice(self, node: ast.Slice) -> Value:
        return slice(*(part and self._bound(part) for part in (node.lower, node.upper, node.step)))

    def _bound(self, node: ast.expr) -> int | str:
        value = self.evaluate(node)
        return value if isinstance(value, int | str) else HOLE

    def _on_List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items = self.sequence(node.elts)
        self.trace.credentials.notice_items(self.trace.step, items, is_call=False)
        return items

    _on_Tuple = _on_Set = _on_List

    def sequence(self, nodes: list[ast.expr]) -> list[Value]:
        items: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                value = self.evaluate(node.value)
                items += value[: MAX_ITEMS - len(items)] if isinstance(value, list) else [value]
            else:
                items.append(self.evaluate(node))
        return items[:MAX_ITEMS]

    def _on_Dict(self, node: ast.Dict) -> Value:
        entries: dict[Value, Value] = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key, value = key_node and self.evaluate(key_node), self.evaluate(value_node)
            self.notice(key, value, value_node)
            if key_node is None and isinstance(value, dict):
                entries.update(value)
            elif len(entries) < MAX_ITEMS:
                entries[key if containers.is_key(key) else None] = value
        self.trace.credentials.notice_entries(self.trace.step, entries)
        return entries

    def _on_BinOp(self, node: ast.BinOp) -> Value:
        # A long sum leans left, and would pass the depth limit if it were followed by recursion.
        chain = [node]
        while isinstance(left := chain[-1].left, ast.BinOp):
            chain.append(left)
        value = self.evaluate(left)
        for link in reversed(chain):
            value = containers.operate(value, link.op, self.evaluate(link.right), self.trace)
        return value

    def _on_UnaryOp(self, node: ast.UnaryOp) -> Value:
        match node.op, value := self.evaluate(node.operand):
            case ast.USub(), int(number) | float(number):
                return -number
            case ast.Not() | ast.Invert(), ColumnFacts() as facts:
                return labels.negate(facts)
            case ast.Not() | ast.Invert(), Labels(views, _, tuple(rest)):
                return Labels(rest, rest=views)
            case ast.Not(), _:
                known = truth(value)
                return None if known is None else not known
            case _, FrameValue() | Marker() | ColumnExpression():
                return value
        return None

    def _on_BoolOp(self, node: ast.BoolOp) -> Value:
        values = [self.evaluate(part) for part in node.values]
        decisive = isinstance(node.op, ast.Or)
        open_values = [value for value in values if truth(value) is not (not decisive)]
        if any(truth(value) is decisive for value in values):
            return next(value for value in values if truth(value) is decisive)
        return open_values[0] if len(open_values) == 1 else None if open_values else values[-1]

    def _on_IfExp(self, node: ast.IfExp) -> Value:
        self.evaluate(node.test)
        return either(self.evaluate(node.body), self.evaluate(node.orelse))

    def _on_Compare(self, node: ast.Compare) -> Value:
        left, operator = self.evaluate(node.left), node.ops[0]
        right, *rest = (self.evaluate(part) for part in node.comparators)
        if isinstance(operator, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            notice, step = self.trace.credentials.notice_comparison, self.trace.step
            notice(step, node.left, self.argument("", right, node.comparators[0]))
            notice(step, node.comparators[0], self.argument("", left, node.left))
        negated = isinstance(operator, ast.NotEq | ast.NotIn | ast.IsNot)
        if isinstance(left, ColumnFacts):
            return labels.compare(left, operator, right)
        if isinstance(left, Labels) and isinstance(right, str | list | Labels):
            return labels.among(left, right, self.trace, negated=negated)
        if isinstance(left, ColumnExpression) or isinstance(right, ColumnExpression):
            return combined(left, right)
        if isinstance(left, FrameValue) or isinstance(right, FrameValue):
            sides = [getattr(side, "relation", None) for side in (left, right)]
            if isinstance(operator, ast.Eq) and sides[0] and sides[1]:
                self.trace.equalities.append(Join(sides[0].columns, sides[1].columns))
            return Marker.ROWS
        if rest or not _is_settled(left):
            return None
        if isinstance(operator, ast.In | ast.NotIn):
            if isinstance(right, list) and right and all(map(_is_settled, right)):
                return (left in right) != negated
            if isinstance(left, str) and isinstance(right, str) and _is_settled(right):
                return (left in right) != negated
        elif isinstance(operator, ast.Eq | ast.NotEq | ast.Is | ast.IsNot) and _is_settled(right):
            return (left == right) != negated
        return None

    def _on_Await(self, node: ast.Await | ast.Starred) -> Value:
        return self.evaluate(node.value)

    _on_Starred = _on_Await


def _is_settled(value: Value) -> bool:
    return (
        value is Marker.NONE
        or type(value) in (bool, int)
        or (isinstance(value, str) and HOLE not in value)
    )


def truth(value: Value) -> bool | None:
    """Return whether `value` is true, if that is known."""
    return value is not Marker.NONE and bool(value) if _is_settled(value) else None
