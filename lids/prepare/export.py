"""Spell a pipeline as Python that needs only scikit-learn, pandas and NumPy."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from . import cells, steps

_WIDTH, _INDENT = 100, "    "
_HEAD = '''"""Prepare a table for a model.

    prepared = pipeline.fit_transform(train, y)
    later = pipeline.transform(test)
"""
'''


def to_code(pipeline: Pipeline) -> str:
    writer = _Writer()
    body = f'pipeline = {writer.spell(pipeline, 0)}\npipeline.set_output(transform="pandas")\n'
    imports = [
        f"from {module} import {', '.join(sorted(names))}"
        for module, names in sorted(writer.imports.items())
    ]
    head = "\n".join([_HEAD, "import numpy as np", "import pandas as pd", *imports]) + "\n"
    return "\n\n".join([head, *writer.sources.values(), body])


class _Writer:
    """Names and values are written by `repr`, so none of a user's text can become code."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.sources: dict[str, str] = {}

    def spell(self, value: Any, depth: int) -> str:
        if isinstance(value, Pipeline):
            parts = [self.spell(step, depth + 1) for _, step in value.steps]
            return _wrap(f"{self._name(make_pipeline)}(", parts, ")", depth)
        if hasattr(value, "get_params") or (hasattr(value, "split") and not isinstance(value, str)):
            parts = [
                f"{name}={self.spell(given, depth + 1)}"
                for name, parameter in inspect.signature(type(value)).parameters.items()
                if repr(given := getattr(value, name)) != repr(parameter.default)
            ]
            return _wrap(f"{self._name(type(value))}(", parts, ")", depth)
        if isinstance(value, dict):
            parts = [f"{key!r}: {self.spell(each, depth + 1)}" for key, each in value.items()]
            return _wrap("{", parts, "}", depth)
        if isinstance(value, list | tuple):
            opening, closing = "[]" if isinstance(value, list) else "()"
            return _wrap(opening, [self.spell(each, depth + 1) for each in value], closing, depth)
        if callable(value):
            return self._name(value)
        return repr(value.item() if isinstance(value, np.generic) else value)

    def _name(self, thing: Any) -> str:
        """Import a class or function, or quote it if it is ours."""
        name, module = thing.__name__, inspect.getmodule(thing)
        if module not in (cells, steps):
            public = thing.__module__.split("._")[0]
            self.imports[public].add(name)
            if name == "IterativeImputer":
                self.imports["sklearn.experimental"].add("enable_iterative_imputer")
        elif name not in self.sources:
            source = self.sources[name] = inspect.getsource(thing).replace(
                "  # type: ignore[misc]", ""
            )
            used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
            for other in sorted(used & vars(module).keys() - {"np", "pd"}):
                self._name(getattr(module, other))
        return name


def _wrap(opening: str, parts: Iterable[str], closing: str, depth: int) -> str:
    parts = list(parts)
    line = opening + ", ".join(parts) + closing
    if "\n" not in line and len(line) + len(_INDENT) * depth < _WIDTH - 20:
        return line
    inner = "".join(f"{_INDENT * (depth + 1)}{part},\n" for part in parts)
    return f"{opening}\n{inner}{_INDENT * depth}{closing}"
