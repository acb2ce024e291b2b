"""What can be recommended, and for which models."""

CLEANING, SCALING, UNARY = "cleaning", "scaling", "unary"
INTERPOLATE, NO_UNARY = "Interpolate", "NoUnary"
FROM_OTHERS = ("KNNImputer", "IterativeImputer")  # these fill a column from other columns

OPERATIONS = {
    CLEANING: ("Fillna", "SimpleImputer", "KNNImputer", "IterativeImputer", INTERPOLATE),
    SCALING: ("StandardScaler", "MinMaxScaler", "RobustScaler"),
    UNARY: (NO_UNARY, "Log", "Sqrt"),
}
KIND_OF = {operation: kind for kind, some in OPERATIONS.items() for operation in some}
FAMILIES = ("linear", "neighbours", "trees")
