"""Write out the findings. Every string leaves through here, masked."""

import ast
import re
from collections.abc import Iterable

from msgspec.structs import replace

from ...privacy.masking import MASK
from . import api_index
from .concealing import Conceal, concealed
from .model import ApiKind, Call, Notebook, Operation, Output, Statement
from .outline import CallSite, Outline, Step, inner_statements
from .source import MAX_LITERAL_CHARACTERS, MaskedCode, shorten
from .trace import Trace
from .views import united

MAX_STATEMENT_CHARACTERS = 2_000
MAX_PARAMETER_CHARACTERS = 2_000
# What is handed to these first is data. It is kept only if it is as short as any literal shown.
_TAKE_DATA = re.compile(r"^builtin\.|(?:DataFrame|Series|[aA]rray|[tT]ensor|constant|IO|from_\w+)$")

_COMMENT = re.compile(r"\s#.*")


def report(outline: Outline, trace: Trace) -> Notebook:
    conceal = settle_credentials(outline, trace)
    steps = list(outline.steps.values())
    spans = {step: _span(step) for step in outline.steps.values()}
    # Parameters come first, since a value is kept whole or not at all.
    calls = {s: [_call(site, s.source, conceal) for site in s.calls.values()] for s in spans}
    for step, (start, end) in spans.items():
        if end - start > MAX_LITERAL_CHARACTERS:
            step.source.cut_data(step.node)
    statements = tuple(
        _statement(step, span, tuple(calls[step]), steps, conceal) for step, span in spans.items()
    )
    inputs = concealed(tuple(trace.inputs), conceal)
    names = {call.name for statement in statements for call in statement.calls}
    unparsed, foreign = tuple(sorted(outline.unparsed)), tuple(sorted(outline.foreign))
    return Notebook(statements, inputs, _apis(names, trace), "python", unparsed, foreign)


def settle_credentials(outline: Outline, trace: Trace) -> Conceal:
    """Hide the suspect literals that lineage does not need, and return what masks a text."""
    columns = {name for step in outline.steps.values() for _, name in step.columns}
    targets = (output.target for step in outline.steps.values() for output in step.outputs)
    tables = (part for each in (*trace.inputs, *targets) for part in (each.path, each.member or ""))
    trace.credentials.settle({*columns, *tables})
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


def _statement(
    step: Step, span: tuple[int, int], calls: tuple[Call, ...], steps: list[Step], conceal: Conceal
) -> Statement:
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
        calls,
        tuple(sorted(step.flows_from - {step.index})),
        tuple(step.reads),
        tuple((source, conceal(name)) for source, name in step.columns) if step.columns else (),
        _operations(step.operations, conceal) if step.operations else (),
        concealed(tuple(step.targets), conceal) if step.targets else (),
        concealed(_outputs(step, steps), conceal) if step.outputs else (),
        concealed(tuple(step.joins), conceal) if step.joins else (),
        tuple(step.models),
        step.leading_text,
    )


def _outputs(step: Step, steps: list[Step]) -> tuple[Output, ...]:
    """What was not followed, such as a model's predictions, depends on all that flows into it."""
    outputs = []
    for output, unfollowed in step.outputs.items():
        reached, pending = set(unfollowed), list(unfollowed)
        while pending:
            earlier = steps[pending.pop()].flows_from - reached
            reached |= earlier
            pending += earlier
        # A statement in a loop or a function may have read other tables for other outputs.
        readers = (steps[n] for n in reached if len(steps[n].reads) == 1 or not output.inputs)
        inputs = {*output.inputs, *(source for each in readers for source in each.reads)}
        outputs.append(replace(output, inputs=tuple(sorted(inputs))))
    return tuple(outputs)


def _call(site: CallSite, source: MaskedCode, conceal: Conceal) -> Call:
    parameters: list[tuple[str, str | None]] = []
    for name, node in site.parameters:
        text: str | None
        if isinstance(node, ast.Name):
            text = node.id
        elif site.f_string is None:
            text = source.text(source.start(node), source.end(node), conceal, is_whole=True)
        else:
            text = MASK if source.is_hidden(site.f_string) else _unparsed(node, conceal)
        if text and len(text) > MAX_LITERAL_CHARACTERS:
            is_data = name == "data" or (not parameters and _TAKE_DATA.search(site.name))
            text = None if is_data or len(text) > MAX_PARAMETER_CHARACTERS else text
        parameters.append((name, text))
    return Call(site.name, tuple(parameters))


def _unparsed(node: ast.expr, conceal: Conceal) -> str | None:
    try:
        code = ast.unparse(node)
    except (RecursionError, ValueError):
        return None
    return MaskedCode(code).text(0, len(code.encode()), conceal, is_whole=True)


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
