"""Write out the findings. Every string leaves through here, masked."""

import ast
import re
from collections.abc import Iterable

from msgspec.structs import replace

from ...privacy.masking import MASK
from . import api_index
from .concealing import Conceal, concealed
from .model import ApiKind, Call, Notebook, Operation, Statement
from .outline import CallSite, Outline, Step, inner_statements
from .source import ELLIPSIS, MAX_LITERAL_CHARACTERS, MaskedCode, shorten
from .trace import Trace
from .views import united

MAX_STATEMENT_CHARACTERS = 2_000
MAX_PARAMETER_CHARACTERS = 300

_COMMENT = re.compile(r"\s#.*")


def report(outline: Outline, trace: Trace) -> Notebook:
    conceal = settle_credentials(outline, trace)
    spans = {step: _span(step) for step in outline.steps.values()}
    for step, (start, end) in spans.items():
        if end - start > MAX_LITERAL_CHARACTERS:
            step.source.cut_data(step.node)
    statements = tuple(_statement(step, span, conceal) for step, span in spans.items())
    inputs = concealed(tuple(trace.inputs), conceal)
    names = {call.name for statement in statements for call in statement.calls}
    return Notebook(
        statements, inputs, _apis(names, trace), unparsed_cells=tuple(sorted(outline.unparsed))
    )


def settle_credentials(outline: Outline, trace: Trace) -> Conceal:
    """Hide the suspect literals that lineage does not need, and return what masks a text."""
    columns = {name for step in outline.steps.values() for _, name in step.columns}
    trace.credentials.settle(
        {*columns, *(part for each in trace.inputs for part in (each.path, each.member or ""))}
    )
    return trace.credentials.conceal


def without_magic_comments(text: str) -> str:
    return "\n".join(_COMMENT.sub("", line) for line in text.split("\n") if line[:1] != "#")


def _span(step: Step) -> tuple[int, int]:
    """Locate a simple statement, or the head of a compound one."""
    node, source = step.node, step.source
    if isinstance(node, ast.match_case):
        return source.start(node.pattern), source.end(node.guard or node.pattern)
    if isinstance(node, ast.Match):
        return source.start(node), source.start(node.cases[0].pattern)
    first = next(inner_statements(node), None) if hasattr(node, "body") else None
    return source.start(node), source.start(first) if isinstance(first, ast.stmt) else source.end(
        node
    )


def _statement(step: Step, span: tuple[int, int], conceal: Conceal) -> Statement:
    if step.magic:
        text = without_magic_comments(conceal(step.magic.text))
    else:
        text = step.source.text(*span, conceal)
    if isinstance(step.node, ast.match_case):
        text = f"case {text}:"
    elif isinstance(step.node, ast.Match):
        text = text.rpartition(":")[0] + ":"
    return Statement(
        shorten(text, MAX_STATEMENT_CHARACTERS),
        step.cell,
        step.control,
        tuple(_call(site, step.source, conceal) for site in step.calls.values()),
        tuple(sorted(step.flows_from - {step.index})),
        tuple(step.reads),
        tuple((source, conceal(name)) for source, name in step.columns) if step.columns else (),
        _operations(step.operations, conceal) if step.operations else (),
        concealed(tuple(step.targets), conceal) if step.targets else (),
    )


def _call(site: CallSite, source: MaskedCode, conceal: Conceal) -> Call:
    parameters = []
    for name, node in site.parameters:
        if isinstance(node, ast.Name):
            text = node.id
        elif site.f_string is None:
            text = source.text(source.start(node), source.end(node), conceal)
        else:
            text = MASK if source.is_hidden(site.f_string) else _unparsed(node, conceal)
        parameters.append((name, shorten(text, MAX_PARAMETER_CHARACTERS)))
    return Call(site.name, tuple(parameters))


def _unparsed(node: ast.expr, conceal: Conceal) -> str:
    try:
        code = ast.unparse(node)
    except (RecursionError, ValueError):
        return ELLIPSIS
    return MaskedCode(code).text(0, len(code.encode()), conceal)


def _operations(operations: Iterable[Operation], conceal: Conceal) -> tuple[Operation, ...]:
    """A loop over column names gives one operation on all of them."""
    groups: dict[str, list[Operation]] = {}
    for operation in operations:
        groups.setdefault(operation.name, []).append(operation)
    return tuple(
        replace(group[0], columns=concealed(selection, conceal))
        for group in groups.values()
        for selection in united(operation.columns for operation in group)
    )


def _apis(names: set[str], trace: Trace) -> dict[str, ApiKind]:
    parents = set()
    for name in names:
        while (name := name.rpartition(".")[0]) and name not in parents:
            parents.add(name)
    modules = parents | trace.imported_modules
    return {
        name: api_index.kind_of(name, called=name in trace.called, has_members=name in modules)
        for name in sorted(names | parents)
    }
