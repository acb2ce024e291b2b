"""Resolve calls to full names, and step into the functions that the notebook defines."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from . import api_index, estimators, library, logins
from .credentials import is_login_template, is_named_secret
from .expressions import Expressions
from .outline import CallSite, Outline
from .scope import Binding, Scope
from .trace import Invocation
from .values import AXES, Api, Function, Instance, Marker, Method, Object, Value, either

MAX_CALL_DEPTH = 8


@dataclass(slots=True)
class Frame:
    function: Function
    receiver: Value
    result: Value = None
    returns: set[int] = field(default_factory=set)


class Calls(Expressions, ABC):
    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self.frames: list[Frame] = []
        self.functions: dict[ast.AST, Function] = {}
        self.trace.apply = self._apply
        self.trace.variable = lambda name: self._on_Name(ast.Name(name))

    @abstractmethod
    def run_block(self, block: Sequence[ast.stmt]) -> bool:
        """Analyse statements in order, and tell whether control surely leaves the block."""

    def _on_Call(self, node: ast.Call) -> Value:
        self.callee = node.func
        callee = self.evaluate(node.func)
        name = _full_name(callee)
        in_metric = self.trace.in_metric
        self.trace.in_metric = in_metric or (name or "").startswith("sklearn.metrics.")
        args = self.sequence(node.args)
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
                self.notice(keyword.arg, value, keyword.value)
            elif isinstance(value, dict):
                keywords.update((str(k), v) for k, v in value.items() if isinstance(k, str))
        self.trace.in_metric = in_metric
        if name:
            self._record(name, node, args)
        if args or keywords:
            self._notice_call(callee, name, node, args, keywords)
        return self.call(callee, args, keywords)

    def _record(self, name: str, node: ast.Call, args: list[Value]) -> None:
        entry = api_index.lookup(name)
        known = entry.parameters.split() if entry else []
        parameters = []
        for place, argument in enumerate(node.args):
            if isinstance(argument, ast.Starred):
                known = []
            parameters.append((known[place] if place < len(known) else str(place), argument))
        for (parameter, argument), value in zip(parameters, args, strict=False):
            self.notice(parameter, value, argument)
        parameters += [(keyword.arg or "**", keyword.value) for keyword in node.keywords]
        self.trace.step.calls.setdefault((node, name), CallSite(name, parameters, self.f_string))
        self.trace.called.add(name)

    def _notice_call(
        self,
        callee: Value,
        name: str | None,
        node: ast.Call,
        args: list[Value],
        keywords: dict[str, Value],
    ) -> None:
        written = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        purpose = logins.purpose_of(name or written, is_resolved=name is not None)
        if written in logins.FILLERS and is_login_template(callee, node):
            purpose = logins.Purpose.AUTHENTICATES
        has_label = len(args) + len(keywords) > 1 and args and isinstance(args[0], str)
        if not purpose and len(args) > 1 and any(map(is_named_secret, node.args)):
            purpose = logins.Purpose.UNKNOWN_CLIENT
        elif not (purpose or name) and written.lower() in ("open", "load") and has_label:
            purpose = logins.Purpose.UNKNOWN
        is_chained = isinstance(getattr(node.func, "value", None), ast.Call)
        if len(keywords) > 1:
            self.trace.credentials.notice_entries(self.trace.step, keywords)
        if "input" in keywords and written in logins.RUNNERS:
            self.notice("password", keywords["input"], None)  # as `sudo -S` reads it
        if len(args) > 1:
            self.trace.credentials.notice_items(self.trace.step, args, is_call=True)
        if not (
            purpose
            or has_label
            or is_chained
            or "columns" in keywords
            or logins.SETTERS.match(written)
        ):
            return
        entry = api_index.lookup(name) if name else None
        names = entry.parameters.split() if entry else []
        nodes = node.args if len(node.args) == len(args) else []
        as_text = {keyword.arg: keyword.value for keyword in node.keywords}
        arguments = [
            self.argument(parameter or "", value, argument)
            for value, parameter, argument in zip_longest(args, names[: len(args)], nodes)
        ]
        arguments += [self.argument(k, value, as_text.get(k)) for k, value in keywords.items()]
        self.trace.credentials.notice_call(self.trace.step, node, purpose, arguments)

    def call(self, callee: Value, args: list[Value], keywords: dict[str, Value]) -> Value:
        match callee:
            case Function():
                return self.enter(callee, None, args, keywords)
            case Method(receiver, _, Function() as function):
                return self._enter_method(function, receiver, args, keywords)
            case Object(is_class=True):
                instance = Object({}, [callee])
                if isinstance(method := instance.find("__init__"), Method):
                    self.call(method, args, keywords)
                return instance
            case Object():
                method = callee.find("__call__") or callee.find("forward")
                return self.call(method, args, keywords) if isinstance(method, Method) else None
            case Api("builtin.super") if self.frames:
                frame = self.frames[-1]
                return _parent_of(frame.receiver, frame.function.owner)
            case Instance(type) if type.endswith(".plot"):
                return Instance(AXES)
            case Api(name):
                invocation = self._invocation(name.rpartition(".")[2], args, keywords)
                return library.call_function(name, invocation)
            case Method(receiver, name):
                invocation = self._invocation(name, args, keywords)
                if isinstance(receiver, Object) and name not in estimators.METHODS:
                    return None
                return library.call_method(_full_name(callee), receiver, invocation)
        return None

    def _invocation(self, name: str, args: list[Value], keywords: dict[str, Value]) -> Invocation:
        for value in (*args, *keywords.values()):
            if isinstance(value, Function):
                value.escaped = True
        return Invocation(name, args, keywords, self.trace)

    def _apply(self, function: Value, args: list[Value], keywords: dict[str, Value]) -> Value:
        if not isinstance(function, Function | Method | Api) or self.depth > MAX_CALL_DEPTH * 10:
            return None
        self.depth += 2
        result = self.call(function, args, keywords)
        self.depth -= 2
        return result

    def _enter_method(
        self, function: Function, receiver: Value, args: list[Value], keywords: dict[str, Value]
    ) -> Value:
        decorators = {getattr(d, "id", "") for d in getattr(function.node, "decorator_list", ())}
        is_class = isinstance(receiver, Object) and receiver.is_class
        if "classmethod" in decorators or not (is_class or "staticmethod" in decorators):
            args = [receiver, *args]
        return self.enter(function, receiver, args, keywords)

    def _on_Lambda(self, node: ast.Lambda) -> Value:
        function = self.define(node)
        # Its calls belong to this statement, whether or not anything is seen to call it.
        only_inputs, self.trace.only_inputs = self.trace.only_inputs, set()
        self.enter(function, None, [], {}, force=node not in self.functions)
        self.trace.only_inputs = only_inputs
        self.functions[node] = function
        return function

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Function:
        arguments = node.args
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = {}
        for parameter, default in (
            *zip(reversed(positional), reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ):
            if default is not None:
                defaults[parameter.arg] = self.evaluate(default)
                self.notice(parameter.arg, defaults[parameter.arg], default)
        return Function(node, self.trace.step, self.scope, defaults)

    def enter(
        self,
        function: Function,
        receiver: Value,
        args: list[Value],
        keywords: dict[str, Value],
        *,
        force: bool = False,
    ) -> Value:
        """Analyse a function's body for these arguments, and return its result."""
        scope = self._bind_arguments(function, args, keywords)
        if not force and (
            len(self.frames) >= MAX_CALL_DEPTH
            or self.exhausted
            or any(frame.function.node is function.node for frame in self.frames)
        ):
            return None
        frame, trace = Frame(function, receiver), self.trace
        caller = self.scope, trace.step, self.f_string
        self.frames.append(frame)
        self.scope = scope
        self.depth += 2
        if isinstance(function.node, ast.Lambda):
            self.f_string = self.f_string if trace.step is function.step else None
            trace.step = function.step
            frame.result = self.evaluate(function.node.body)
        else:
            self.f_string = None
            self.run_block(function.node.body)
        self.depth -= 2
        self.frames.pop()
        self.scope, trace.step, self.f_string = caller
        trace.step.flows_from.update(frame.returns)
        return frame.result

    def _bind_arguments(
        self, function: Function, args: list[Value], keywords: dict[str, Value]
    ) -> Scope:
        arguments = function.node.args
        positional = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)]
        names = [*positional, *(parameter.arg for parameter in arguments.kwonlyargs)]
        given = dict(zip(positional, args, strict=False)) | keywords
        values = {name: given.get(name, function.defaults.get(name)) for name in names}
        if arguments.vararg:
            values[arguments.vararg.arg] = args[len(positional) :]
        if arguments.kwarg:
            values[arguments.kwarg.arg] = {k: v for k, v in keywords.items() if k not in values}
        scope = Scope(function.scope)
        for name, value in values.items():
            self.notice(name, value, None)
            scope.bind(name, Binding(value, (function.step.index,)))
        return scope

    def give_back(self, value: Value) -> None:
        if self.frames:
            frame = self.frames[-1]
            frame.result = either(frame.result, value) if frame.returns else value
            frame.returns.add(self.trace.step.index)

    def _on_Yield(self, node: ast.Yield) -> Value:
        self.give_back([self.evaluate(node.value) if node.value else Marker.NONE])
        return None


def _full_name(callee: Value) -> str | None:
    if isinstance(callee, Api):
        return callee.name
    if isinstance(callee, Instance):
        return callee.type if callee.type.endswith(".plot") else None
    if not isinstance(callee, Method) or callee.function:
        return None
    receiver = callee.receiver
    if isinstance(receiver, Object):
        bases = (base for base in receiver.lineage() if isinstance(base, Api))
        names = (f"{base.name}.{callee.name}" for base in bases)
        return next(filter(api_index.lookup, names), None)
    return library.method_name(receiver, callee.name)


def _parent_of(receiver: Value, owner: Object | None) -> Value:
    """Return what `super()` gives: the same attributes, under the bases of `owner`."""
    if not isinstance(receiver, Object) or owner is None:
        return None
    return Object(receiver.attributes, owner.bases)
