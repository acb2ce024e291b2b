"""Variables, with the statements that last gave each its value."""

from collections.abc import Callable
from typing import NamedTuple

_MAX_WRITERS = 16


class Binding(NamedTuple):
    value: object
    writers: tuple[int, ...] = ()


Changes = dict[str, Binding | None]


class Scope:
    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self.bindings: dict[str, Binding] = {}
        self.outer_names: set[str] = set()  # declared global or nonlocal
        self._branches: list[Changes] = []  # for each open branch, what it has overwritten

    def find(self, name: str) -> Binding | None:
        scope: Scope | None = self
        while scope is not None:
            if (binding := scope.bindings.get(name)) is not None:
                return binding
            scope = scope.parent
        return None

    def bind(self, name: str, binding: Binding) -> None:
        if name in self.outer_names and self.parent is not None:
            (self.parent.holder(name) or self.parent).bind(name, binding)
            return
        if self._branches:
            self._branches[-1].setdefault(name, self.bindings.get(name))
        self.bindings[name] = binding

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and name not in scope.bindings:
            scope = scope.parent
        return scope

    def open_branch(self) -> None:
        self._branches.append({})

    def close_branch(self) -> dict[str, Binding]:
        """Undo what the branch bound, and return it."""
        bound = {}
        for name, previous in self._branches.pop().items():
            bound[name] = self.bindings.pop(name)
            if previous is not None:
                self.bindings[name] = previous
        return bound

    def merge(
        self, branches: list[dict[str, Binding]], either: Callable[[object, object], object]
    ) -> None:
        """Bind each variable to what any one of the branches may have left in it."""
        for name in dict.fromkeys(name for branch in branches for name in branch):
            options = [branch[name] for branch in branches if name in branch]
            if len(options) < len(branches) and name in self.bindings:
                options.append(self.bindings[name])
            value = options[0].value
            for option in options[1:]:
                value = either(value, option.value)
            writers = sorted({writer for option in options for writer in option.writers})
            self.bind(name, Binding(value, tuple(writers[-_MAX_WRITERS:])))
