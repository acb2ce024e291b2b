"""Work out where each column of a query's result comes from, and which columns it joins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from sqlglot import exp

from ..model import Derivation, Join, Origin
from ..relations import (
    UNKNOWN_COLUMNS,
    Origins,
    Relation,
    computed,
    side_by_side,
    stacked_by_name,
    stacked_by_position,
    united,
    values_of,
)
from .parsing import UNKNOWN_NAME

# These leave a key's values as they are, for the purpose of matching rows.
_SAME_VALUES = (exp.Alias, exp.Paren, exp.Cast, exp.Trim, exp.Lower, exp.Upper, exp.Collate)
_OTHER_CLAUSES = ("where", "group", "having", "qualify", "order")


@dataclass
class Scope:
    """What the names in one SELECT can mean."""

    outer: "Scope | None" = None
    ctes: dict[str, Relation] = field(default_factory=dict)
    sources: dict[str, Relation] = field(default_factory=dict)  # by alias, in lower case
    rows: Relation = field(default_factory=lambda: Relation(()))  # the sources, joined
    aliases: dict[str, Origins] = field(default_factory=dict)  # of earlier items of the list
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    subqueries: list[Relation] = field(default_factory=list)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def source(self, alias: str) -> Relation | None:
        return next(
            (s.sources[k] for s in self.outwards() if (k := alias.lower()) in s.sources), None
        )

    def find(self, name: str) -> Origins:
        """A bare name is a column of the sources, else an alias, else one of an outer query."""
        if (known := self.rows.named(name, ignore_case=True)) is not None:
            return known
        own, alias = self.rows.find(name, ignore_case=True), self.aliases.get(name.lower())
        if alias is not None:
            others = united(o.otherwise if o.otherwise and not o.is_certain else [o] for o in alias)
            if not own:
                return alias
            return tuple(replace(origin, is_certain=False, otherwise=others) for origin in own)
        outer = self.outer.find(name) if self.outer else ()
        return (
            tuple(replace(origin, otherwise=outer) for origin in own)
            if own and outer
            else own or outer
        )


class Queries:
    def __init__(self, table: Callable[[exp.Table], Relation]) -> None:
        self._table = table
        self.named: list[Origin] = []  # every column that was mentioned
        self.joins: dict[Join, None] = {}

    def result(self, query: exp.Expr, outer: Scope | None = None) -> Relation:
        scope = self.scope_of(query, outer)
        if isinstance(query, exp.Select):
            return self._select(query, scope)
        if isinstance(query, exp.SetOperation):
            return self._set_operation(query, scope)
        if isinstance(query, exp.Subquery):
            return self.result(query.this, scope)
        if isinstance(query, exp.Values):
            width = len(query.expressions[0].expressions) if query.expressions else 0
            return Relation((Derivation(""),) * width)
        if isinstance(query, exp.Table):
            self.add_source(query, scope)
            return scope.rows
        tables = [self._stored(table, scope) for table in query.find_all(exp.Table)]
        return Relation().using(*tables)

    def scope_of(self, statement: exp.Expr, outer: Scope | None = None) -> Scope:
        """Open a scope that has the statement's common table expressions."""
        scope, ctes = Scope(outer), statement.args.get("with_")
        for cte in ctes.expressions if ctes else ():
            name, names, body = cte.alias.lower(), cte.alias_column_names, cte.this.unnest()
            is_recursive = isinstance(body, exp.Union) and any(
                table.name.lower() == name and not table.db
                for table in body.expression.find_all(exp.Table)
            )
            # The second round carries a column that the recursive part moves to another.
            for part in (body.this, body, body) if is_recursive else (body,):
                found = self.result(part, scope)
                scope.ctes[name] = found.relabel(names) if names else found
        return scope

    def _set_operation(self, query: exp.SetOperation, scope: Scope) -> Relation:
        # A long union leans left, and would be too deep to follow by recursion.
        chain = [query]
        while isinstance(first := chain[-1].this, exp.SetOperation) and not first.args.get("with_"):
            chain.append(first)
        result = self.result(first, scope)
        for link in reversed(chain):
            other = self.result(link.expression, scope)
            if isinstance(link, exp.Except):
                result = result.using(other)
            elif link.args.get("by_name"):
                result = stacked_by_name([result, other])
            else:
                result = stacked_by_position(result, other)
        return result

    def _select(self, select: exp.Select, scope: Scope) -> Relation:
        if source := select.args.get("from_"):
            self.add_source(source.this, scope)
        for join in select.args.get("joins") or ():
            self.add_source(join.this, scope, join)
        for lateral in select.args.get("laterals") or ():
            self.add_source(lateral, scope)
        scope.windows = {window.name.lower(): window for window in select.args.get("windows") or ()}
        columns: list[Derivation] = []
        for item in select.expressions:
            columns += self._item(item, scope)
        for clause in filter(None, map(select.args.get, _OTHER_CLAUSES)):
            self.condition(clause, scope)
        return Relation(tuple(columns)).using(scope.rows, *scope.subqueries)

    def _item(self, item: exp.Expr, scope: Scope) -> Sequence[Derivation]:
        star = item.this if isinstance(item, exp.Column) else item
        if isinstance(star, exp.Star):
            rows = scope.source(item.table) if isinstance(item, exp.Column) else scope.rows
            return self._star(star, rows or Relation(), scope).columns
        if item.find(exp.Columns) or (item.name == UNKNOWN_NAME and not item.alias):
            return [UNKNOWN_COLUMNS]
        origins = self.origins(item, scope)
        if isinstance(item, exp.Aliases):
            return [Derivation(alias.name, origins) for alias in item.aliases]
        if item.alias:
            scope.aliases[item.alias.lower()] = origins
        is_named = item.alias or isinstance(item.unnest(), exp.Column | exp.Cast | exp.Dot)
        return [Derivation(item.alias or item.unnest().output_name if is_named else "", origins)]

    def _star(self, star: exp.Star, rows: Relation, scope: Scope) -> Relation:
        if gone := [column.name for column in star.args.get("except_") or ()]:
            rows = rows.drop(gone, ignore_case=True)
        if changed := star.args.get("replace"):
            new = [Derivation(each.alias, self.origins(each, scope)) for each in changed]
            rows = rows.assign(new, ignore_case=True)
        if renamed := {each.this.name: each.alias for each in star.args.get("rename") or ()}:
            rows = rows.rename(renamed, ignore_case=True)
        return rows

    def add_source(self, node: exp.Expr, scope: Scope, join: exp.Join | None = None) -> None:
        """Add an item of a FROM clause to the scope."""
        inner = node.this if isinstance(node, exp.Subquery) and not node.alias else None
        if isinstance(inner, exp.Table | exp.Subquery):  # joins in parentheses
            nested = Scope(scope)
            self.add_source(inner, nested)
            scope.sources |= nested.sources
            rows = nested.rows.using(*nested.subqueries)
        else:
            rows = self._source(node, scope)
            if names := node.alias_column_names:
                rows = rows.relabel(names)
            alias = node.alias_or_name
            for pivot in node.args.get("pivots") or ():
                rows, alias = self._pivoted(pivot, rows), pivot.alias or alias
            scope.sources[alias.lower()] = rows
        scope.rows = side_by_side(scope.rows, rows, self._keys(join, scope.rows, rows))
        if join and (condition := join.args.get("on")):
            self.condition(condition, scope)
        for further in node.args.get("joins") or ():
            self.add_source(further.this, scope, further)

    def _source(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Table):
            return self._stored(node, scope)
        if isinstance(node, exp.Subquery | exp.Values):
            # Only a lateral subquery sees the sources beside it.
            return self.result(node, Scope(scope.outer, scope.ctes))
        if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Query):
            return self.result(node.this, scope)
        # A function such as UNNEST: each column that it gives comes from its arguments.
        origins = computed(self.origins(node, scope))
        is_flatten = isinstance(node.this, exp.Explode) and not node.args.get("view")
        names = node.alias_column_names or [node.alias, *["value"] * is_flatten]
        return Relation(tuple(Derivation(name, origins) for name in names))

    def _stored(self, table: exp.Table, scope: Scope) -> Relation:
        name = "" if table.db else table.name.lower()
        cte = next((s.ctes[name] for s in scope.outwards() if name in s.ctes), None)
        return cte or self._table(table)

    def _pivoted(self, pivot: exp.Pivot, rows: Relation) -> Relation:
        scope = Scope(rows=rows)
        if pivot.args.get("unpivot"):
            spread = [each for listed in pivot.fields for each in listed.expressions]
            labels = [Derivation(listed.this.name) for listed in pivot.fields]
            names = [n.name for each in pivot.expressions for n in each.find_all(exp.Identifier)]
        else:
            spread = [*pivot.expressions, *(listed.this for listed in pivot.fields)]
            labels, names = [], [column.name for column in pivot.args.get("columns") or ()]
        origins = computed(united(self.origins(each, scope) for each in spread))
        used = [column.name for each in spread for column in each.find_all(exp.Column)]
        made = [Derivation(name, origins) for name in names] or [UNKNOWN_COLUMNS]
        return rows.having([*rows.drop(used, ignore_case=True).columns, *labels, *made])

    def _keys(self, join: exp.Join | None, left: Relation, right: Relation) -> list[Derivation]:
        """Note a join by USING or NATURAL, and return the columns that it makes one."""
        if join is None:
            return []
        if join.method == "NATURAL":
            self.joins[Join(left.columns, right.columns, is_natural=True)] = None
        keys = []
        for name in (each.name for each in join.args.get("using") or ()):
            ours, theirs = (side.find(name, ignore_case=True) for side in (left, right))
            self.named += [*ours, *theirs]
            self._note_join(ours, theirs, may_be_filter=False)
            kept = {"RIGHT": theirs, "FULL": united([ours, theirs])}.get(join.side, ours)
            keys.append(Derivation(name, kept))
        return keys

    def condition(self, clause: exp.Expr, scope: Scope) -> None:
        """Note the columns that a clause names, and the joins among its equalities."""
        self.origins(clause, scope)
        passed = (exp.Where, exp.Connector, exp.Paren)
        for node in clause.walk(prune=lambda each: not isinstance(each, passed)):
            if isinstance(node, exp.EQ | exp.NullSafeEQ):
                sides = [_unchanged(node.this), _unchanged(node.expression)]
                if all(isinstance(side, exp.Column) for side in sides):
                    tables = {side.text("table").lower() for side in sides}
                    left, right = (self.origins(side, scope) for side in sides)
                    self._note_join(left, right, may_be_filter=len(tables - {""}) < 2)

    def _note_join(self, left: Origins, right: Origins, *, may_be_filter: bool) -> None:
        if left and right:
            sides = (Derivation("", left),), (Derivation("", right),)
            self.joins[Join(*sides, may_be_filter=may_be_filter)] = None

    def origins(self, expression: exp.Expr, scope: Scope) -> Origins:
        """Return the columns that the value of an expression is computed from."""
        found: list[Origins] = []
        for node in expression.dfs(prune=lambda n: isinstance(n, exp.Column | exp.Query)):
            if isinstance(node, exp.Column):
                found.append(self._column(node, scope))
                self.named += found[-1]
            elif isinstance(node, exp.Query):
                found.append(self._subquery(node, scope))
            elif isinstance(node, exp.Window) and node.text("alias").lower() in scope.windows:
                name = node.text("alias").lower()
                window = scope.windows.pop(name)  # taken out, as windows can refer to each other
                found.append(self.origins(window, scope))
                scope.windows[name] = window
        is_copy = isinstance(_unchanged(expression), exp.Column)
        return united(found) if is_copy else computed(united(found))

    def _subquery(self, query: exp.Query, scope: Scope) -> Origins:
        rows, parent = self.result(query, scope), query.parent
        scope.subqueries.append(rows)
        if isinstance(parent, exp.Exists):
            return ()
        if isinstance(parent, exp.In) and isinstance(_unchanged(parent.this), exp.Column):
            self._note_join(self.origins(parent.this, scope), rows.at(0), may_be_filter=False)
        return values_of(rows) or rows.at(0)

    def _column(self, column: exp.Column, scope: Scope) -> Origins:
        """Resolve `column`, `table.column`, `schema.table.column`, and fields of a struct."""
        parts = [part.name for part in column.parts]
        if any(UNKNOWN_NAME in part for part in parts) or column.is_star:
            return ()
        for table, name in zip(parts, parts[1:], strict=False):  # noqa: RUF007
            if source := scope.source(table):
                return source.find(name, ignore_case=True)
        return scope.find(parts[0]) if len(parts) == 1 else computed(scope.find(parts[0]))


def _unchanged(node: exp.Expr) -> exp.Expr:
    while isinstance(node, _SAME_VALUES):
        node = node.this
    return node
