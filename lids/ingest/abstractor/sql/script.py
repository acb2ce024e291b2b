"""Describe a SQL file, a dbt model or a view as a notebook is described."""

from collections.abc import Sequence

from msgspec.structs import replace

from ....privacy.masking import mask
from ..concealing import concealed
from ..model import UNKNOWN, Input, Notebook, Output, Statement, WriteMode
from ..relations import Relation
from ..report import MAX_STATEMENT_CHARACTERS
from ..source import shorten
from ..trace import MAX_INPUTS
from .jinja import is_template, read_template
from .parsing import Parsed, parse_script
from .statements import Effect, Session


def abstract_script(script: str, name: str) -> Notebook:
    """Describe a `.sql` file. If it is one query, that defines the table called `name`."""
    if not is_template(script):
        return _Script(UNKNOWN).describe(parse_script(script), Input(UNKNOWN, name, ""), "query")
    if (template := read_template(script, name)) is None:
        return Notebook((), (), {}, "sql", unparsed_cells=(1,))
    is_model = bool(template.references) or "config(" in script
    return _Script(UNKNOWN).describe(
        parse_script(template.sql),
        Input(UNKNOWN, template.name, ""),
        "create" if is_model else "query",
        parse_script("".join(f"select * from {table};" for table in template.references)),
    )


def abstract_view(view: Input, definition: str, dialect: str | None) -> Notebook:
    """Describe a view from its query, or from its whole CREATE statement."""
    notebook = _Script(view.path).describe(parse_script(definition, dialect), view, "create")
    target = concealed(view, mask)
    statements = tuple(
        replace(each, outputs=tuple(replace(output, target=target) for output in each.outputs))
        for each in notebook.statements
    )
    return replace(notebook, statements=statements)


class _Script:
    def __init__(self, database: str) -> None:
        self._inputs: dict[Input, int] = {}
        self._session = Session(self._read, database)

    def _read(self, source: Input) -> int | None:
        if source not in self._inputs and len(self._inputs) >= MAX_INPUTS:
            return None
        return self._inputs.setdefault(source, len(self._inputs))

    def describe(
        self, parsed: list[Parsed], own: Input, mode: WriteMode, references: Sequence[Parsed] = ()
    ) -> Notebook:
        steps = [(each, self._session.run(each)) for each in parsed if each.text]
        queries = [effect for each, effect in steps if effect.result and not each.is_in_routine]
        unparsed = tuple(dict.fromkeys(each.line for each in parsed if not each.text))
        referenced = [index for each in references for index in self._session.run(each).reads]
        if not queries and referenced and not any(effect.outputs for _, effect in steps):
            # The model's SQL is beyond reach, but it still says which tables it takes.
            queries = [Effect(Relation())]
            steps.append((Parsed(1, "..."), queries[0]))
        if len(queries) == 1 and (rows := queries[0].result):
            queries[0].reads |= dict.fromkeys(referenced)
            inputs = tuple(sorted(rows.inputs.union(referenced)))
            queries[0].outputs.append(Output(own, rows.columns, inputs, mode))
        sources = concealed(tuple(self._inputs), mask)
        return Notebook(self._statements(steps), sources, {}, "sql", unparsed)

    def _statements(self, steps: list[tuple[Parsed, Effect]]) -> tuple[Statement, ...]:
        sources = list(self._inputs)
        writers: dict[tuple[str, str], int] = {}
        statements = []
        for place, (parsed, effect) in enumerate(steps):
            read = (_folded(sources[index]) for index in effect.reads)
            statements.append(
                Statement(
                    shorten(parsed.text, MAX_STATEMENT_CHARACTERS),
                    cell=0,
                    control=("userDefinedFunction",) if parsed.is_in_routine else (),
                    flows_from=tuple(sorted({writers[key] for key in read if key in writers})),
                    reads=tuple(effect.reads),
                    columns=concealed(effect.columns, mask),
                    outputs=concealed(tuple(effect.outputs), mask),
                    joins=concealed(effect.joins, mask),
                )
            )
            writers |= {_folded(output.target): place for output in effect.outputs}
        return tuple(statements)


def _folded(table: Input) -> tuple[str, str]:
    return table.path, (table.member or "").lower()
