from .api.check import check as check
from .api.decisions import confirm_key as confirm_key
from .api.decisions import forget_key as forget_key
from .api.decisions import reject_key as reject_key
from .api.discovery import match_columns as match_columns
from .api.exchange import export_ontology as export_ontology
from .api.exchange import import_graph as import_graph
from .api.explore import explore_table as explore_table
from .api.features import FeaturePlan as FeaturePlan
from .api.features import build_features as build_features
from .api.features import forget_feature_plan as forget_feature_plan
from .api.features import load_feature_plan as load_feature_plan
from .api.features import plan_features as plan_features
from .api.joins import enrich as enrich
from .api.joins import fuzzy_join as fuzzy_join
from .api.joins import get_unmatched_rows as get_unmatched_rows
from .api.knowledge_graph import KnowledgeGraph as KnowledgeGraph
from .api.parts import write_parts as write_parts
from .api.preparation import apply_cleaning_operations as apply_cleaning_operations
from .api.preparation import apply_transformation_operations as apply_transformation_operations
from .api.preparation import recommend_cleaning_operations as recommend_cleaning_operations
from .api.preparation import (
    recommend_transformation_operations as recommend_transformation_operations,
)
from .api.preparer import Preparer as Preparer
from .api.profiles import profile as profile
from .api.profiles import read_table as read_table
from .api.report import report as report
from .api.sind import export_keys as export_keys
from .api.sind import get_foreign_keys as get_foreign_keys
from .api.sind import get_primary_keys as get_primary_keys
from .api.sind import get_sIND as get_sIND
from .errors import LidsError as LidsError
from .errors import LidsWarning as LidsWarning
