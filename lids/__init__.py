"""LiDS: one knowledge graph from a pile of tables and notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LidsError, LidsWarning

if TYPE_CHECKING:
    from .api.discovery import match_columns
    from .api.knowledge_graph import KnowledgeGraph
    from .api.profiles import profile

# Each name is imported when it is first used, so that `import lids` loads no heavy library.
_HOMES = {
    "KnowledgeGraph": "api.knowledge_graph",
    "match_columns": "api.discovery",
    "profile": "api.profiles",
}

__all__ = ["KnowledgeGraph", "LidsError", "LidsWarning", "match_columns", "profile"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lids' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
