"""Work out what each statement reads and writes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from ....tables.location import split_suffix
from ....tables.suffixes import TABLES
from ..model import UNKNOWN, Derivation, Input, Join, Origin, Output, WriteMode
from ..relations import Relation, stacked_by_name
from .parsing import UNKNOWN_NAME, Parsed
from .queries import Queries, Scope

_FILE_FORMATS = frozenset({"csv", "parquet", "json", "delta", "orc", "text"})  # as in csv.`a/b`


@dataclass
class Effect:
    result: Relation | None = None  # of a query
    outputs: list[Output] = field(default_factory=list)
    joins: tuple[Join, ...] = ()
    reads: dict[int, None] = field(default_factory=dict)
    columns: tuple[tuple[int, str], ...] = ()


@dataclass
class Session:
    """Where the statements run."""

    read: Callable[[Input], int | None]  # gives an input its index
    database: str = UNKNOWN
    frame: Callable[[str], Relation | None] = lambda _: None  # finds one that SQL knows by name

    def run(self, statement: Parsed) -> Effect:
        if statement.tree is None:
            return Effect()
        try:
            return _Statement(self, statement.is_in_routine).run(statement.tree)
        except RecursionError:
            return Effect()


class _Statement:
    def __init__(self, session: Session, is_in_routine: bool) -> None:
        self._session = session
        self._is_in_routine = is_in_routine
        self._effect = Effect()
        self._queries = Queries(self._read)

    def run(self, tree: exp.Expr) -> Effect:
        match tree:
            case exp.Create():
                self._create(tree)
            case exp.Insert():
                self._insert(tree)
            case exp.Update() | exp.Delete() if tree.this:
                self._update(tree)
            case exp.Merge():
                self._merge(tree)
            case exp.Copy():
                self._copy(tree)
            case exp.Alter():
                if renaming := tree.find(exp.AlterRename):
                    self._write(renaming.this, self._read(tree.this))
            case exp.Query() | exp.Pivot():
                self._query(tree)
        self._effect.joins = tuple(self._queries.joins)
        self._effect.columns = tuple(dict.fromkeys(_names(self._queries.named)))
        return self._effect

    def _query(self, query: exp.Expr) -> None:
        rows, into = self._queries.result(query), query.find(exp.Into)
        table = into and into.this
        if not isinstance(table, exp.Table):
            self._effect.result = rows
        elif not self._is_in_routine or table.db or _is_temporary(table):  # else it is a variable
            self._write(table, rows, is_temporary=bool(into and into.args.get("temporary")))

    def _create(self, create: exp.Create) -> None:
        target, names = _with_columns(create.this)
        settings = create.args.get("properties")
        settings = settings.expressions if settings else []
        like = create.args.get("clone") or create.find(exp.LikeProperty)
        path = next(filter(None, map(_location, create.find_all(exp.Property))), None)
        mode: WriteMode = "create"
        if create.expression:
            rows = self._queries.result(create.expression, self._queries.scope_of(create))
        elif isinstance(like, exp.Clone):
            rows = self._read(like.this)
        elif path:
            rows = self._input(Input(path))
        elif like and isinstance(like.this, exp.Table):
            rows, mode = Relation(self._read(like.this).columns), "declare"
        else:
            rows, mode = Relation((Derivation(""),) * len(names)), "declare"
        is_temporary = any(isinstance(each, exp.TemporaryProperty) for each in settings)
        self._write(target, rows.relabel(names) if names else rows, mode, is_temporary=is_temporary)

    def _insert(self, insert: exp.Insert) -> None:
        target, names = _with_columns(insert.this)
        query = insert.expression or insert.args.get("source")
        rows = self._queries.result(query, self._queries.scope_of(insert)) if query else Relation()
        if isinstance(query, exp.Values):
            rows = Relation(tuple(map(Derivation, names)))
        self._append(target, rows, names, by_name=bool(insert.args.get("by_name")))

    def _append(
        self, target: exp.Expr, rows: Relation, names: Sequence[str], *, by_name: bool = False
    ) -> None:
        rows = rows.relabel(names) if names else rows
        self._write(target, rows, "append", by_position=not (names or by_name))

    def _update(self, update: exp.Expr) -> None:
        scope, target = self._queries.scope_of(update), update.this
        origin = update.args.get("from_")
        sources = [origin.this] if origin else list(update.args.get("using") or ())
        # T-SQL names the target by an alias from its FROM clause.
        tables = (table for source in sources for table in source.find_all(exp.Table))
        meant = next(
            (t for t in tables if t.alias_or_name == target.name and not target.alias), None
        )
        for source in sources if meant else [target, *sources]:
            self._queries.add_source(source, scope)
        columns = self._assignments(update.expressions, scope)
        if where := update.args.get("where"):
            self._queries.condition(where, scope)
        rows = Relation(tuple(columns)).using(scope.rows, *scope.subqueries)
        self._write(meant or target, rows, "append")

    def _assignments(self, assignments: Iterable[exp.Expr], scope: Scope) -> list[Derivation]:
        columns: list[Derivation] = []
        for each in assignments:
            if isinstance(each, exp.EQ) and isinstance(each.this, exp.Tuple):
                names, value = [name.name for name in each.this.expressions], each.expression
                columns += self._row(names, value, scope).columns
            elif isinstance(each, exp.EQ):
                origins = self._queries.origins(each.expression, scope)
                columns.append(Derivation(each.this.name, origins))
        return columns

    def _row(self, names: Sequence[str], values: exp.Expr, scope: Scope) -> Relation:
        if isinstance(values, exp.Query):
            scope.subqueries.append(row := self._queries.result(values, scope))
        else:
            origins = (self._queries.origins(value, scope) for value in values.expressions)
            row = Relation(tuple(Derivation("", each) for each in origins))
        return row.relabel(names)

    def _merge(self, merge: exp.Merge) -> None:
        scope, source = self._queries.scope_of(merge), merge.args["using"]
        self._queries.add_source(merge.this, scope)
        self._queries.add_source(source, scope)
        if condition := merge.args.get("on"):
            self._queries.condition(condition, scope)
        incoming = scope.source(source.alias_or_name) or Relation()
        parts = [Relation(()).using(scope.rows)]
        for action in (when.args["then"] for when in merge.find_all(exp.When)):
            if isinstance(action, exp.Insert) and isinstance(action.expression, exp.Tuple):
                names = [name.name for name in action.this.expressions] if action.this else []
                # A row that is inserted has no match, so a bare name is the source's.
                row = self._row(names, action.expression, replace(scope, rows=incoming))
                if names:
                    parts.append(row)
                else:
                    self._append(merge.this, row.using(incoming), ())
            elif isinstance(action, exp.Update) and action.find(exp.EQ):
                parts.append(Relation(tuple(self._assignments(action.expressions, scope))))
            elif isinstance(action, exp.Insert | exp.Update):
                parts.append(incoming)
        self._write(merge.this, stacked_by_name(parts).using(*scope.subqueries), "append")

    def _copy(self, copy: exp.Copy) -> None:
        table, names = _with_columns(copy.this)
        files = [file.name for file in copy.args.get("files") or () if _is_path(file.name)]
        if copy.args.get("kind"):  # from the files
            parts = [self._input(Input(_spelled(file))) for file in files]
            self._append(table, stacked_by_name(parts) if parts else Relation(()), names)
            return
        rows = self._queries.result(table)
        for file in files:
            self._add(Input(_spelled(file)), rows.pick(names) if names else rows)

    def _read(self, table: exp.Table) -> Relation:
        if not table.db and (frame := self._session.frame(table.name)):
            return frame
        parts = [self._input(source) for source in self._spellings(table)]
        return parts[0] if len(parts) == 1 else stacked_by_name(parts) if parts else Relation()

    def _input(self, source: Input) -> Relation:
        if (index := self._session.read(source)) is None:
            return Relation()
        self._effect.reads[index] = None
        return Relation.of_input(index)

    def _spellings(self, table: exp.Table) -> list[Input]:
        """Return the table, or the files that DuckDB and Spark let stand in for one."""
        if isinstance(table.this, exp.Func):
            first = next(table.this.iter_expressions(), None)
            paths = [each.name for each in first.find_all(exp.Literal)] if first else []
            return [Input(_spelled(path)) for path in paths if _is_path(path)]
        name = _spelled(table.name)
        is_quoted = bool(table.this and table.this.args.get("quoted"))
        if is_quoted and (table.db.lower() in _FILE_FORMATS or (_is_path(name) and not table.db)):
            return [Input(name)]
        if not name.strip(UNKNOWN) or name.lower() == "dual":
            return []
        schema, _, name = name.rpartition(".")
        schema = _spelled(table.db) or schema.rpartition(".")[2]
        return [Input(self._session.database, name, "" if UNKNOWN in schema else schema)]

    def _write(
        self, table: exp.Expr, rows: Relation, mode: WriteMode = "create", **how: bool
    ) -> None:
        if isinstance(table, exp.Table):
            how["is_temporary"] = how.get("is_temporary") or _is_temporary(table)
            for target in self._spellings(table):
                self._add(target, rows, mode, **how)

    def _add(self, target: Input, rows: Relation, mode: WriteMode = "create", **how: bool) -> None:
        inputs = tuple(sorted(rows.inputs))
        self._effect.outputs.append(Output(target, rows.columns, inputs, mode, **how))


def _with_columns(node: exp.Expr) -> tuple[exp.Expr, list[str]]:
    """Split `table (a, b)`."""
    if not isinstance(node, exp.Schema):
        return node, node.alias_column_names if isinstance(node, exp.Table) else []
    columns = (exp.Identifier, exp.ColumnDef, exp.Column)
    return node.this, [each.name for each in node.expressions if isinstance(each, columns)]


def _location(setting: exp.Expr) -> str | None:
    if isinstance(setting, exp.LocationProperty):
        return _spelled(setting.name)
    return _spelled(setting.text("value")) if setting.name.lower() == "path" else None


def _is_temporary(table: exp.Table) -> bool:
    return bool(table.this and table.this.args.get("temporary"))


def _is_path(text: str) -> bool:
    return "/" in text or split_suffix(text)[1] in TABLES


def _spelled(name: str) -> str:
    return name.replace(UNKNOWN_NAME, UNKNOWN)


def _names(origins: Iterable[Origin]) -> Iterable[tuple[int, str]]:
    for origin in dict.fromkeys(origins):
        yield from ((each.input, name) for each in origin.candidates for name in each.names or ())
        yield from _names(origin.otherwise)
