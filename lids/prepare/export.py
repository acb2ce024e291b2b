"""Write a pipeline as Python that needs only scikit-learn, pandas, NumPy and pyarrow."""

import ast
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.util import resolve_name
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from ..tables.format import Format

_WIDTH, _INDENT = 100, "    "
_HEAD = '''"""Prepare a table for a model.

    prepared = pipeline.fit_transform(train, y)
    later = pipeline.transform(test)
"""
'''
_IMPORT_ITERATIVE_IMPUTER = """try:
    from sklearn.impute import IterativeImputer
except ImportError:  # it is experimental before scikit-learn 1.10
    from sklearn.experimental import enable_iterative_imputer
    from sklearn.impute import IterativeImputer
"""


def to_code(pipeline: Pipeline) -> str:
    writer = _Writer()
    body = f'pipeline = {writer.write(pipeline, 0)}\npipeline.set_output(transform="pandas")\n'
    named = (f"from {m} import {', '.join(sorted(names))}" for m, names in writer.imports.items())
    head = "\n".join([_HEAD, *sorted(writer.modules), *sorted(named)]) + "\n"
    return "\n\n".join([head, *writer.sources.values(), body])


class _Writer:
    """Names and values are written by `repr`, so none of a user's text can become code."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.modules: set[str] = set()
        self.sources: dict[tuple[str, int], str] = {}  # each after those that it uses
        self._quoted: set[tuple[str, str]] = set()

    def write(self, value: Any, depth: int) -> str:
        if isinstance(value, Pipeline):
            parts = [self.write(step, depth + 1) for _, step in value.steps]
            return _wrap(f"{self._name(make_pipeline)}(", parts, ")", depth)
        if hasattr(value, "get_params") or (hasattr(value, "split") and not isinstance(value, str)):
            parts = [
                f"{name}={self.write(given, depth + 1)}"
                for name, parameter in inspect.signature(type(value)).parameters.items()
                if repr(given := getattr(value, name)) != repr(parameter.default)
            ]
            return _wrap(f"{self._name(type(value))}(", parts, ")", depth)
        if isinstance(value, Format):
            given = (
                pair
                for pair in value._asdict().items()
                if pair not in Format._field_defaults.items()
            )
            return f"{self._name(Format)}({', '.join(f'{name}={each!r}' for name, each in given)})"
        if isinstance(value, dict):
            parts = [f"{key!r}: {self.write(each, depth + 1)}" for key, each in value.items()]
            return _wrap("{", parts, "}", depth)
        if isinstance(value, list | tuple):
            opening, closing = "[]" if isinstance(value, list) else "()"
            return _wrap(opening, [self.write(each, depth + 1) for each in value], closing, depth)
        if callable(value):
            return self._name(value)
        return repr(value.item() if isinstance(value, np.generic) else value)

    def _name(self, thing: Any) -> str:
        """Import a class or function, or quote it if it is ours."""
        name, module = thing.__name__, thing.__module__
        if module.startswith("lids."):
            self._quote(module, name)
        elif name == "IterativeImputer":
            self.sources[module, 0] = _IMPORT_ITERATIVE_IMPUTER
        else:
            self.imports[module.split("._")[0]].add(name)
        return name

    def _quote(self, module: str, name: str) -> None:
        """Copy the statement that binds `name` in one of our modules, and all that it uses."""
        if (module, name) in self._quoted:
            return
        self._quoted.add((module, name))
        lines, statements = _parse(module)
        if not (statement := statements.get(name)):
            return  # a local, or a builtin
        if isinstance(statement, ast.Import):
            self.modules.add(ast.unparse(statement))
        elif isinstance(statement, ast.ImportFrom) and not statement.level:
            self.imports[str(statement.module)].add(name)
        elif isinstance(statement, ast.ImportFrom):
            relative = "." * statement.level + str(statement.module)
            self._quote(resolve_name(relative, module.rpartition(".")[0]), name)
        else:
            for used in (node.id for node in ast.walk(statement) if isinstance(node, ast.Name)):
                self._quote(module, used)
            source = "".join(lines[statement.lineno - 1 : statement.end_lineno])
            self.sources[module, statement.lineno] = re.sub(r"  # (type|fmt): .*", "", source)


@cache
def _parse(module: str) -> tuple[list[str], dict[str, ast.stmt]]:
    """Return a module's lines, and its statements by the names that they bind."""
    source, statements = inspect.getsource(sys.modules[module]), dict[str, ast.stmt]()
    for each in ast.parse(source).body:
        names = [getattr(each, "name", "")]
        names += [alias.asname or alias.name for alias in getattr(each, "names", ())]
        targets = (ast.walk(target) for target in getattr(each, "targets", ()))
        names += [node.id for nodes in targets for node in nodes if isinstance(node, ast.Name)]
        statements |= dict.fromkeys(names, each)
    return source.splitlines(keepends=True), statements


def _wrap(opening: str, parts: Iterable[str], closing: str, depth: int) -> str:
    parts = list(parts)
    line = opening + ", ".join(parts) + closing
    if "\n" not in line and len(line) + len(_INDENT) * depth < _WIDTH - 20:
        return line
    inner = "".join(f"{_INDENT * (depth + 1)}{part},\n" for part in parts)
    return f"{opening}\n{inner}{_INDENT * depth}{closing}"
