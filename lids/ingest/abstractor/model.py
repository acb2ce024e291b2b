"""What static analysis finds in one notebook, before any table is known."""

from dataclasses import dataclass
from typing import Literal

ApiKind = Literal["Library", "Package", "Class", "Function", "API"]
Control = Literal["loop", "conditional", "import", "userDefinedFunction"]
Family = Literal["cleaning", "scaling", "unary"]


@dataclass(frozen=True, slots=True)
class Call:
    """A call or an import. `name` is the full public one, as `pandas.DataFrame.fillna`."""

    name: str
    # Name and source text, masked. A position stands in for a name that the index lacks.
    parameters: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Input:
    """A table that the notebook reads, as its code spells it."""

    path: str  # masked; "*" stands for a piece that only running the code would tell
    member: str | None = None  # a sheet's name or position, or a SQL table


@dataclass(frozen=True, slots=True)
class Selection:
    """Some columns of an input. Each field that is set narrows the choice; none means all."""

    input: int  # index into Notebook.inputs
    names: tuple[str, ...] | None = None  # empty where only running the code would tell
    excluded: tuple[str, ...] = ()
    kind: Literal["numeric", "text"] | None = None
    # Counted among the columns that `excluded` leaves, as "0:-1" or "1,3,5:8".
    positions: str | None = None
    between: tuple[str | None, str | None] | None = None  # the first and last names of a range
    within: "Selection | None" = None  # an earlier choice, whose columns this one starts from
    without: "tuple[Selection, ...]" = ()  # like `excluded`, for columns known by place or kind


@dataclass(frozen=True, slots=True)
class Operation:
    """A preparation step, such as Fillna or StandardScaler, applied to columns of one input."""

    name: str
    family: Family
    columns: Selection


@dataclass(frozen=True, slots=True)
class Statement:
    """One simple statement, or the head of a compound one."""

    text: str  # masked, without comments
    cell: int
    control: tuple[Control, ...] = ()
    calls: tuple[Call, ...] = ()
    flows_from: tuple[int, ...] = ()  # indices of the statements whose results it uses
    reads: tuple[int, ...] = ()  # indices of the inputs that it loads
    columns: tuple[tuple[int, str], ...] = ()  # input and name of each column that it names
    operations: tuple[Operation, ...] = ()
    targets: tuple[Selection, ...] = ()  # what a model that it fits is to predict


@dataclass(frozen=True, slots=True)
class Notebook:
    statements: tuple[Statement, ...]
    inputs: tuple[Input, ...]
    apis: dict[str, ApiKind]  # every called name, and every dotted prefix of one
    language: str = "python"  # lower case; any other leaves the fields above empty
    unparsed_cells: tuple[int, ...] = ()
