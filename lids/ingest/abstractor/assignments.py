"""Bind names: assignments, imports, loop variables and comprehensions."""

import ast
from abc import ABC

from . import api_index, containers, frame_lineage, indexing, labels
from .calls import Calls
from .expressions import truth
from .outline import CallSite
from .scope import Binding, Scope
from .values import (
    MAX_ITEMS,
    Api,
    ColumnFacts,
    FrameValue,
    Labels,
    Object,
    Value,
    as_names,
    as_table,
)

MAX_ROUNDS = 500  # of a loop over known items
_MAX_NUMBERED_ROUNDS = 12  # longer counts are epochs and searches, which name nothing
_MAX_STAR_IMPORTS = 30

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
Narrowed = dict[str, Labels]


class Assignments(Calls, ABC):
    def bind(self, name: str, value: Value) -> None:
        self.scope.bind(name, Binding(value, (self.trace.step.index,)))

    def assign(self, target: ast.expr, value: Value, node: ast.expr | None = None) -> None:
        """Follow `target = value`, where `node`, if given, spells the value."""
        match target:
            case ast.Name(name):
                self.notice(name, value, node)
                self.bind(name, value)
            case ast.Tuple(parts) | ast.List(parts):
                self._unpack(parts, value, node)
            case ast.Starred(inner):
                self.assign(inner, None)
            case ast.Attribute(owner_node, name):
                self.notice(name, value, node)
                self._set_attribute(self.evaluate(owner_node), name, value)
                self.mark_changed(owner_node)
            case ast.Subscript(owner_node, key_node):
                owner, key = self.evaluate(owner_node), self.key(key_node)
                if isinstance(owner, FrameValue):
                    self._store(owner, key, value, _is_copy(node))
                    self.notice(key[-1] if isinstance(key, tuple) and key else key, value, None)
                else:
                    self.notice(key, value, node)
                    _set_item(owner, key, value)
                self.mark_changed(owner_node)

    def _unpack(self, targets: list[ast.expr], value: Value, node: ast.expr | None) -> None:
        nodes = getattr(node, "elts", ())
        for place, target in enumerate(targets):
            if isinstance(value, list):
                item = value[place] if len(value) == len(targets) else None
            else:
                item = (
                    value.derive(lambda view: view.blur())
                    if isinstance(value, FrameValue)
                    else None
                )
            self.assign(target, item, nodes[place] if len(nodes) == len(targets) else None)

    def _set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, Object):
            owner.attributes[name] = value
        elif isinstance(owner, FrameValue) and name == "columns":
            if names := as_names(value):
                owner.views = tuple(view.relabel(names) for view in owner.views)
            if owner.relation and not isinstance(value, Labels):
                owner.relation = owner.relation.relabel(names) if names else owner.relation.blur()
        elif isinstance(owner, FrameValue) and not api_index.lookup(f"{owner.type}.{name}"):
            self._store(owner, name, value, False)

    def _store(self, table: FrameValue, key: Value, value: Value, is_copy: bool) -> None:
        if self.trace.follows_columns:
            frame_lineage.store(table, key, value, is_copy, self.trace)
        indexing.store(table, key, value, is_copy, self.trace)

    def mark_changed(self, node: ast.expr) -> None:
        """Make this statement the last writer of the variable that `node` reaches into."""
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name) and (holder := self.scope.holder(node.id)):
            value = holder.bindings[node.id].value
            if not isinstance(value, Api):
                holder.bind(node.id, Binding(value, (self.trace.step.index,)))

    def _on_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, self._reworked(node) if value is None else value, node.value)

    def _reworked(self, node: ast.Assign) -> Value:
        """`frame = clean(frame)` is still that frame, even if `clean` cannot be seen."""
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(function, args) as call):
                given = [getattr(function, "value", None), *args[:1]]
            case _:
                return None
        binding = self.scope.find(name)
        if not binding or not isinstance(binding.value, FrameValue):
            return None
        sites = self.trace.step.calls.items()
        if any(key == (call, site.name) and api_index.lookup(site.name) for key, site in sites):
            return None
        is_given = any(isinstance(part, ast.Name) and part.id == name for part in given)
        if not is_given:
            return None
        table = binding.value.derive()
        table.relation = table.relation and self.trace.relation_of(None).using(table.relation)
        return table

    def _on_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Value:
        if node.value is None:
            return None
        value = self.evaluate(node.value)
        self.assign(node.target, value, node.value)
        return value

    _on_NamedExpr = _on_AnnAssign

    def _on_AugAssign(self, node: ast.AugAssign) -> None:
        old, operand = self.evaluate(node.target), self.evaluate(node.value)
        value = containers.operate(old, node.op, operand, self.trace)
        if isinstance(old, FrameValue) and isinstance(node.target, ast.Name):
            value = old
        # A counter has no one value.
        self.assign(node.target, None if isinstance(value, int) else value, node.value)

    def _on_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                owner, key = self.evaluate(target.value), self.key(target.slice)
                if isinstance(owner, FrameValue):
                    owner.views = indexing.drop_columns(owner, key, self.trace)
                    owner.relation = owner.relation and owner.relation.drop(as_names(key) or ())
                elif isinstance(owner, Labels):
                    owner.views = indexing.remove(owner.views, key, self.trace)
                self.mark_changed(target)
            else:
                self.evaluate(target)

    def _on_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.outer_names.update(node.names)

    _on_Nonlocal = _on_Global

    def _on_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.trace.imported_modules.add(alias.name)
            name = self._import(alias.name)
            library = alias.name.partition(".")[0]
            self.scope.bind(
                alias.asname or library, Binding(Api(name if alias.asname else library))
            )

    def _on_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if node.module and alias.name == "*":
                self.trace.imported_modules.add(node.module)
                self.import_all(self._import(node.module))
            elif alias.name != "*":
                name = self._import(f"{node.module}.{alias.name}" if node.module else alias.name)
                self.scope.bind(alias.asname or alias.name, Binding(Api(name)))

    def import_all(self, module: str) -> None:
        if module not in self.star_imports and len(self.star_imports) < _MAX_STAR_IMPORTS:
            self.star_imports.append(module)

    def _import(self, name: str) -> str:
        name = api_index.public_name(name)
        self.trace.step.calls[name] = CallSite(name)
        return name

    def rounds(self, iterable: ast.expr) -> list[Value]:
        """Return the values with which a loop's body is analysed."""
        items = containers.elements(self.evaluate(iterable))
        if self.exhausted:
            return items if len(items) == 1 else [None]
        if type(items[0]) is float or all(item is None for item in items):
            return [None]
        if type(items[0]) is int and (len(items) > _MAX_NUMBERED_ROUNDS or self.loops > 1):
            return [None]
        if len(items) > MAX_ROUNDS:
            return [*items[:MAX_ROUNDS], None]
        return items

    def test(self, node: ast.expr) -> tuple[bool | None, Narrowed, Narrowed]:
        """Evaluate a condition. Tell also what each outcome says of a loop's column variable."""
        parts = node.values if isinstance(node, ast.BoolOp) else [node]
        values = [self.evaluate(part) for part in parts]
        is_or = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or)
        known = [truth(value) for value in values]
        outcome = is_or if is_or in known else None if None in known else not is_or
        passed: Narrowed = {}
        failed: Narrowed = {}
        for name, column in self._column_variables(node):
            yes = no = column.views
            for value in values[: 1 if is_or else None]:
                if isinstance(value, ColumnFacts):
                    yes = indexing.passing(yes, value.fact)
                    no = indexing.passing(no, labels.negate(value).fact) if len(parts) == 1 else no
                elif isinstance(value, Labels):
                    yes = tuple(
                        new.of_kind(old.base.kind) if old.base.kind else new
                        for old, new in zip(yes, value.views, strict=False)
                    )
                    no = (value.rest or no) if len(parts) == 1 or is_or else no
                else:
                    yes = indexing.passing(yes, "unknown")
            passed[name], failed[name] = Labels(yes, single=True), Labels(no, single=True)
        return outcome, passed, failed

    def _column_variables(self, node: ast.expr) -> list[tuple[str, Labels]]:
        names = dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        found = ((name, self.scope.find(name)) for name in names)
        return [
            (name, binding.value)
            for name, binding in found
            if binding and isinstance(binding.value, Labels) and binding.value.single
        ]

    def narrow(self, narrowed: Narrowed) -> None:
        for name, value in narrowed.items():
            binding = self.scope.find(name)
            self.scope.bind(name, Binding(value, binding.writers if binding else ()))

    def _on_ListComp(self, node: Comprehension) -> Value:
        results: list[Value] = []
        outer, self.scope = self.scope, Scope(self.scope)
        self._generate(node, 0, results)
        self.scope = outer
        if isinstance(node, ast.DictComp):
            pairs = (pair for pair in results if isinstance(pair, list))
            return {key if containers.is_key(key) else None: value for key, value in pairs}
        return [Labels(item.views) if isinstance(item, Labels) else item for item in results]

    _on_SetComp = _on_GeneratorExp = _on_DictComp = _on_ListComp

    def _generate(self, node: Comprehension, level: int, results: list[Value]) -> None:
        if level == len(node.generators) or level > 10:
            parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            values = [self.evaluate(part) for part in parts]
            if len(results) < MAX_ITEMS:
                results.append(values if isinstance(node, ast.DictComp) else values[0])
            return
        generator = node.generators[level]
        for place, item in enumerate(self.rounds(generator.iter)):
            if place and self.exhausted:
                break
            self.assign(generator.target, item)
            kept = True
            for condition in generator.ifs:
                outcome, passed, _ = self.test(condition)
                self.narrow(passed)
                kept = kept and outcome is not False
            if kept or place == 0:  # the element's calls are recorded even if none is kept
                self._generate(node, level + 1, results if kept else [])


def _set_item(owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, dict) and len(owner) < MAX_ITEMS:
        key = key if containers.is_key(key) else None
        owner[key] = value if key is not None else as_table([owner.get(None), value]) or value
    elif isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner):
        owner[key] = value


def _is_copy(node: ast.expr | None) -> bool:
    """Tell whether an expression is a column as it stands, as in `df["b"] = df["a"]`."""
    match node:
        case ast.Call(ast.Attribute(inner, "copy" | "astype" | "fillna")):
            return isinstance(inner, ast.Subscript | ast.Attribute)
    return isinstance(node, ast.Subscript)
