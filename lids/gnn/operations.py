"""What can be recommended, and for which models."""

from itertools import accumulate

CLEANING, SCALING, UNARY, STEP = "cleaning", "scaling", "unary", "step"
INTERPOLATE, NO_UNARY = "Interpolate", "NoUnary"
MEDIAN = "Median"  # the default, which everything else is measured against
FROM_OTHERS = ("KNNImputer", "IterativeImputer")  # these fill a column from other columns

# KGDataPrep's operations, each of which changes columns in place.
OPERATIONS = {
    CLEANING: ("Fillna", "SimpleImputer", "KNNImputer", "IterativeImputer", INTERPOLATE),
    SCALING: ("StandardScaler", "MinMaxScaler", "RobustScaler"),
    UNARY: (NO_UNARY, "Log", "Sqrt"),
}
KIND_OF = {operation: kind for kind, some in OPERATIONS.items() for operation in some}

# The steps that `Preparer` can add to its plain recipe.
STEPS = (
    RECOMMENDED := "first recommendations",
    QUANTILES := "quantiles",
    COMMON_SCALE := "common scale",
    SPLINES := "splines",
    PLACEHOLDERS := "placeholders",
    MARKS := "marked missing values",
    CODES := "integers as categories",
    TARGET_ENCODING := "target encoding",
    DERIVED := "derived columns",
    COMPONENTS := "components",
    KERNEL := "kernel features",
    SELECTION := "feature selection",
)

# The network's outputs, and where each kind lies among them.
_KINDS = {**OPERATIONS, STEP: STEPS}
OUTPUTS = tuple(name for names in _KINDS.values() for name in names)
PLACES = {
    kind: slice(end - len(_KINDS[kind]), end)
    for kind, end in zip(_KINDS, accumulate(map(len, _KINDS.values())), strict=True)
}
FAMILIES = ("linear", "neighbours", "trees")
