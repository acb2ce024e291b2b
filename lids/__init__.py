"""LiDS: one knowledge graph from a pile of tables and notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LidsError, LidsWarning

if TYPE_CHECKING:
    from .api.check import check
    from .api.discovery import match_columns
    from .api.exchange import export_ontology, import_graph
    from .api.explore import explore_table
    from .api.features import (
        FeaturePlan,
        build_features,
        forget_feature_plan,
        load_feature_plan,
        plan_features,
    )
    from .api.joins import enrich, fuzzy_join, get_unmatched_rows
    from .api.knowledge_graph import KnowledgeGraph
    from .api.preparation import (
        apply_cleaning_operations,
        apply_transformation_operations,
        recommend_cleaning_operations,
        recommend_transformation_operations,
    )
    from .api.preparer import Preparer
    from .api.profiles import profile, read_table
    from .api.sind import (
        confirm_key,
        export_keys,
        forget_key,
        get_foreign_keys,
        get_primary_keys,
        get_sIND,
        reject_key,
    )

# Each name is imported when it is first used, so that `import lids` loads no heavy library.
_HOMES = {
    "check": "check",
    "KnowledgeGraph": "knowledge_graph",
    "match_columns": "discovery",
    "profile": "profiles",
    "read_table": "profiles",
    "confirm_key": "sind",
    "enrich": "joins",
    "export_keys": "sind",
    "forget_key": "sind",
    "fuzzy_join": "joins",
    "get_foreign_keys": "sind",
    "get_primary_keys": "sind",
    "get_sIND": "sind",
    "get_unmatched_rows": "joins",
    "reject_key": "sind",
    "FeaturePlan": "features",
    "build_features": "features",
    "forget_feature_plan": "features",
    "load_feature_plan": "features",
    "plan_features": "features",
    "Preparer": "preparer",
    "apply_cleaning_operations": "preparation",
    "apply_transformation_operations": "preparation",
    "recommend_cleaning_operations": "preparation",
    "recommend_transformation_operations": "preparation",
    "explore_table": "explore",
    "export_ontology": "exchange",
    "import_graph": "exchange",
}

__all__ = [
    "FeaturePlan",
    "KnowledgeGraph",
    "LidsError",
    "LidsWarning",
    "Preparer",
    "apply_cleaning_operations",
    "apply_transformation_operations",
    "build_features",
    "check",
    "confirm_key",
    "enrich",
    "explore_table",
    "export_keys",
    "export_ontology",
    "forget_feature_plan",
    "forget_key",
    "fuzzy_join",
    "get_foreign_keys",
    "get_primary_keys",
    "get_sIND",
    "get_unmatched_rows",
    "import_graph",
    "load_feature_plan",
    "match_columns",
    "plan_features",
    "profile",
    "read_table",
    "recommend_cleaning_operations",
    "recommend_transformation_operations",
    "reject_key",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lids' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
