"""What static analysis finds in one notebook, before any table is known."""

from typing import Literal

import msgspec

ApiKind = Literal["Library", "Package", "Class", "Function", "API"]
Control = Literal["loop", "conditional", "import", "userDefinedFunction"]
Family = Literal["cleaning", "scaling", "unary", "encoding", "dropping", "replacing"]
# `declare` only names the columns. A `query` is a file's one SELECT, which goes by the file's name.
WriteMode = Literal["create", "append", "declare", "query"]

UNKNOWN = "*"  # stands for a piece of a name that only running the code would tell
LANGUAGES = ("python", "sql")
BUILT_IN = "builtin:"  # begins the path of a dataset that comes with a library


class Record(msgspec.Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """Far quicker to make, hash and encode than a frozen dataclass."""


class Call(Record, frozen=True):
    """A call or an import. `name` is the full public one, as `pandas.DataFrame.fillna`."""

    name: str
    # Name and source text, masked. A position stands in for a name that the index lacks, and
    # None for a value that is too long to keep whole.
    parameters: tuple[tuple[str, str | None], ...] = ()


class Input(Record, frozen=True):
    """A table that the notebook reads or writes, as its code spells it."""

    path: str  # masked; for a table in SQL, that of its database
    member: str | None = None  # a sheet's name or position, or a SQL table
    schema: str | None = None  # for a table in SQL, and then empty where none is given


class Selection(Record, frozen=True):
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
    # What decides a column's position:
    leading: "tuple[Selection, ...]" = ()  # columns that come before those of `within`
    added: tuple[str, ...] = ()  # names that the code adds at the end, unless the table has them
    in_file_order: bool = False  # `names` keep the table's order, as with `usecols`


class Operation(Record, frozen=True):
    """A preparation step, such as Fillna or StandardScaler, applied to columns of one input."""

    name: str
    family: Family
    columns: Selection


class Origin(Record, frozen=True):
    """The column that a name in the code means: that of whichever candidate has it."""

    candidates: tuple[Selection, ...]
    is_copy: bool = True  # its values arrive unchanged
    is_certain: bool = True  # one of the candidates has it, even if their columns are unknown
    otherwise: "tuple[Origin, ...]" = ()  # what the name means if no candidate has it


class Derivation(Record, frozen=True):
    """A column of a result, and the columns that its values come from.

    Without a name it stands for `*`: all columns of its origins, under their own names, or unknown
    ones if it has no origins. An empty name is that of an expression which was given none.
    """

    name: str | None
    origins: tuple[Origin, ...] = ()
    suffix: str | None = None  # a merge adds it to a name that both sides have
    by_position: bool = False  # the origins of a `*` line up by position, as in a union


class Output(Record, frozen=True):
    """A table that a statement writes."""

    target: Input
    columns: tuple[Derivation, ...] = ()
    inputs: tuple[int, ...] = ()  # all on which it depends, also for the choice of its rows
    mode: WriteMode = "create"
    by_position: bool = False  # the columns go into the target's, in order
    is_temporary: bool = False  # no other pipeline sees it


class Join(Record, frozen=True):
    """Columns on whose equality rows are matched. In a natural join, those of the same name."""

    left: tuple[Derivation, ...]
    right: tuple[Derivation, ...]
    is_natural: bool = False
    may_be_filter: bool = False  # as `WHERE a = b` is, if one table has both


class Statement(Record, frozen=True):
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
    outputs: tuple[Output, ...] = ()
    joins: tuple[Join, ...] = ()
    models: tuple[str, ...] = ()  # the classes of those that it fits or cross-validates
    leading_text: str = ""  # its indentation, after the `else:` or `finally:` that it begins


class Notebook(Record, frozen=True):
    statements: tuple[Statement, ...]
    inputs: tuple[Input, ...]
    apis: dict[str, ApiKind]  # every called name, and every dotted prefix of one
    language: str = "python"  # lower case; any but those in LANGUAGES leaves the rest empty
    unparsed_cells: tuple[int, ...] = ()  # in a SQL file, the lines on which such statements begin
    foreign_cells: tuple[int, ...] = ()  # those in a language that is not analysed
    sources: tuple[str, ...] = ()  # Kaggle's identifiers of the datasets that it was run with
