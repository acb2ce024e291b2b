"""Walk a notebook's statements as Python would, on what is known of each value."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from ...privacy.masking import MASK
from . import embedded_sql
from .assignments import Assignments, Narrowed
from .expressions import MAX_DEPTH
from .outline import Node, Outline, Step
from .parsing import Magic
from .pieces import as_text, concatenate
from .scope import Binding, Scope
from .trace import Trace
from .values import (
    FRAME,
    MAX_VIEWS,
    SPARK_FRAME,
    Api,
    Function,
    Marker,
    Object,
    Text,
    Value,
    either,
)

_CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "add", "update", "sort", "clear"}
    | {"fit", "partial_fit", "fit_transform", "compile", "set_params", "load_state_dict"}
)
_INTERPOLATED = re.compile(r"(?:\$?\{\{? ?|\$)(\w++)(?: ?\}\}?)?")
_PYLAB = {"np": "numpy", "plt": "matplotlib.pyplot"}


class Interpreter(Assignments):
    """A statement's handler returns True where control surely leaves the block."""

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self._open_loops = 0  # those whose variables can change in ways that one round hides

    def run(self) -> Trace:
        for statement in self.outline.top_level:
            self.renew_work_limit()
            self._run(statement)
        # What was never reached is still described: functions that nothing calls, and the like.
        module = self.scope
        for step in self.outline.steps.values():
            function = self.functions.get(step.node)
            self.trace.only_inputs = None if function and function.escaped else set()
            self._open_loops = 1
            if not step.visited:
                self.scope = Scope(module)
                self._run(step.node)
                function = self.functions.get(step.node)
            if function and not self._was_entered(function):
                self.trace.step = step
                receiver = Object({}, [function.owner]) if function.owner else None
                if receiver and isinstance(function.node, ast.FunctionDef):
                    receiver.attributes = self._members(function)
                self.enter(function, receiver, [receiver] if receiver else [], {}, force=True)
        # Without these cycles, the syntax trees are freed with no work for the garbage collector.
        del self.trace.apply, self.trace.variable, self.handlers
        module.bindings.clear()
        return self.trace

    def _was_entered(self, function: Function) -> bool:
        body = function.node.body
        return not isinstance(body, list) or self.outline.steps[body[0]].visited

    def _members(self, method: Function) -> dict[str, Value]:
        """Let the methods of a class that is never used share one instance."""
        assert method.owner is not None
        members = method.owner.attributes.setdefault("<instance>", {})
        return members if isinstance(members, dict) else {}

    def run_block(self, block: Sequence[ast.stmt]) -> bool:
        return any(map(self._run, block))

    def _run(self, node: Node) -> bool:
        if self.depth > MAX_DEPTH - 20:
            return False
        step = self.trace.step = self.outline.steps[node]
        step.visited = True
        self.work += 1
        self.depth += 2
        trace = self.trace
        outer, trace.mentioned, trace.equalities = trace.mentioned, [], []
        handler = self._run_magic if step.magic else self.handlers.get(type(node))
        leaves = (handler or self.evaluate_parts)(node)
        # What a function tests or returns goes into the value of the statement that calls it.
        if self.frames and isinstance(node, ast.If | ast.Return):
            outer += trace.mentioned[: MAX_VIEWS - len(outer)]
        trace.mentioned = outer
        self.depth -= 2
        return leaves is True and not isinstance(node, ast.AnnAssign)

    def _on_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)
        match node.value:
            case ast.Call(ast.Attribute(receiver, method), _, keywords):
                if method in _CHANGING_METHODS or any(k.arg == "inplace" for k in keywords):
                    self.mark_changed(receiver)

    def _run_magic(self, node: ast.AST) -> None:
        step = self.trace.step
        assert step.magic is not None
        text = step.magic.text
        if text.startswith("%pylab"):
            for alias, module in _PYLAB.items():
                self.scope.bind(alias, Binding(Api(module)))
                self.import_all(module)
        # IPython puts variables into a command, as in `!mysql -p{word}`.
        if len(pieces := self._interpolated(text)) > 1:
            self.trace.credentials.notice_assembled(concatenate(pieces))
        if step.magic.sql is not None:
            self._run_sql_magic(step, step.magic, step.magic.sql)
        self.run_block(step.magic_body)

    def _interpolated(self, text: str) -> list[Value]:
        pieces: list[Value] = list(_INTERPOLATED.split(text))
        bindings = (self.scope.find(str(name)) for name in pieces[1::2])
        pieces[1::2] = [binding and binding.value for binding in bindings]
        return pieces

    def _run_sql_magic(self, step: Step, magic: Magic, sql: str) -> None:
        trace = self.trace
        if magic.database:
            trace.magic_database = embedded_sql.database_of(magic.database)
        if not sql.strip():
            return
        text = "".join(map(as_text, self._interpolated(sql)))
        rows, masked = embedded_sql.run_sql(text, trace.magic_database, trace, sees_variables=True)
        if MASK in masked:
            step.magic = replace(magic, text=magic.text.removesuffix(sql.rstrip()) + masked)
        if rows:
            is_pandas = " -o " in magic.text or magic.text.startswith("%%bigquery")
            kind = FRAME if is_pandas else "sql.run.ResultSet" if magic.result else SPARK_FRAME
            self.bind(magic.result or "_sqldf", embedded_sql.as_frame(rows, kind))

    def _on_Return(self, node: ast.Return) -> bool:
        value = self.evaluate(node.value) if node.value else Marker.NONE
        if self.frames and isinstance(value, Text):  # as from `get_password`
            self.notice(getattr(self.frames[-1].function.node, "name", None), value, node.value)
        self.give_back(value)
        return True

    def _on_Raise(self, node: ast.Raise | ast.Continue | ast.Break) -> bool:
        self.evaluate_parts(node)
        return True

    _on_Continue = _on_Break = _on_Raise

    def _on_If(self, node: ast.If) -> bool:
        outcome, passed, failed = self.test(node.test)
        # A switch at the top of a notebook was probably run both ways; an argument is what it is.
        if outcome is not None and (self.frames or self.loops) and not self._open_loops:
            self._describe(node.orelse if outcome else node.body)
            return self.run_block(node.body if outcome else node.orelse)
        return self._either([(node.body, passed), (node.orelse, failed)])

    def _either(self, branches: Sequence[tuple[Sequence[Node], Narrowed]]) -> bool:
        """Analyse blocks of which one runs, and keep what any that goes on has bound."""
        scope, ends, left = self.scope, [], []
        before = {name: scope.find(name) for _, narrowed in branches for name in narrowed}
        for block, narrowed in branches:
            scope.open_branch()
            self.narrow(narrowed)
            left.append(any(map(self._run, block)))
            ends.append(scope.close_branch())
        going_on = [end for end, leaves in zip(ends, left, strict=True) if not leaves]
        scope.merge(going_on or ends, either)
        for name, binding in before.items():
            if binding and len(going_on) != 1:  # after `if ...: continue`, the narrowing holds
                scope.bind(name, binding)
        return not going_on

    def _describe(self, block: Sequence[ast.stmt]) -> None:
        """Record the calls of a branch that is not taken, and nothing of its effects."""
        if not block or self.outline.steps[block[0]].visited:
            return
        only_inputs, self.trace.only_inputs = self.trace.only_inputs, set()
        outer, self.scope = self.scope, Scope(self.scope)
        frames = self.frames[-1:]
        results = [(frame.result, set(frame.returns)) for frame in frames]
        self.run_block(block)
        for frame, (result, returns) in zip(frames, results, strict=True):
            frame.result, frame.returns = result, returns
        self.scope, self.trace.only_inputs = outer, only_inputs

    def _on_For(self, node: ast.For | ast.AsyncFor) -> None:
        step, items = self.trace.step, self.rounds(node.iter)
        is_open = len(items) == 1 and not isinstance(items[0], str)
        self._open_loops += is_open
        self.loops += 1
        for place, item in enumerate(items):
            if place and self.exhausted:
                break
            self.trace.step = step
            self.assign(node.target, item)
            self.run_block(node.body)
        self._open_loops -= is_open
        self.loops -= 1
        self.run_block(node.orelse)

    _on_AsyncFor = _on_For

    def _on_While(self, node: ast.While) -> None:
        self.evaluate(node.test)
        self._open_loops += 1
        self.run_block(node.body)
        self._open_loops -= 1
        self.run_block(node.orelse)

    def _on_With(self, node: ast.With | ast.AsyncWith) -> bool:
        for item in node.items:
            value = self.evaluate(item.context_expr)
            if item.optional_vars:
                self.assign(item.optional_vars, value)
        return self.run_block(node.body)

    _on_AsyncWith = _on_With

    def _on_Try(self, node: ast.Try | ast.TryStar) -> bool:
        branches: list[Sequence[Node]] = [[*node.body, *node.orelse], *([h] for h in node.handlers)]
        leaves = self._either([(branch, {}) for branch in branches])
        return self.run_block(node.finalbody) or leaves

    _on_TryStar = _on_Try

    def _on_ExceptHandler(self, node: ast.ExceptHandler) -> bool:
        self.evaluate_parts(node)
        if node.name:
            self.bind(node.name, None)
        return self.run_block(node.body)

    def _on_Match(self, node: ast.Match) -> None:
        self.evaluate(node.subject)
        for case in node.cases:
            step = self.trace.step = self.outline.steps[case]
            for pattern in ast.walk(case.pattern):
                if isinstance(pattern, ast.MatchValue):
                    given = self.argument("", self.evaluate(pattern.value), pattern.value)
                    self.trace.credentials.notice_comparison(step, node.subject, given)
        self._either([([], {}), *(([case], {}) for case in node.cases)])

    def _on_match_case(self, node: ast.match_case) -> bool:
        for pattern in ast.walk(node.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                self.bind(name, None)
        self.evaluate_parts(node)
        return self.run_block(node.body)

    def _on_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.sequence(node.decorator_list)
        function = self.functions[node] = self.define(node)
        self.bind(node.name, function)

    _on_AsyncFunctionDef = _on_FunctionDef

    def _on_ClassDef(self, node: ast.ClassDef) -> None:
        step, outer = self.trace.step, self.scope
        self.sequence([*node.decorator_list, *(keyword.value for keyword in node.keywords)])
        defined = Object({}, self.sequence(node.bases), is_class=True)
        self.scope = Scope(outer)
        self.run_block(node.body)
        for name, (value, _) in self.scope.bindings.items():
            defined.attributes[name] = value
            if isinstance(value, Function) and value.scope is self.scope:
                value.owner, value.scope = defined, outer
        self.trace.step, self.scope = step, outer
        self.bind(node.name, defined)
