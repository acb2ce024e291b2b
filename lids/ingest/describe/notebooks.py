"""The triples of a notebook, as far as they can be told without looking at any table."""

from functools import lru_cache

from pyoxigraph import NamedNode

from ...ontology import iris
from ...ontology.terms import DATA, KGLIDS, PIPELINE, PROV, RDFS, SCHEMA
from ...ontology.triples import Triples
from ...privacy.masking import mask
from ..abstractor import Call, Notebook, Selection, Statement
from ..abstractor.source import shorten
from ..scan import Entry
from .files import describe_file
from .lineage import as_json, describe_lineage

CALLS = {
    "Library": PIPELINE.callsLibrary,
    "Package": PIPELINE.callsPackage,
    "Class": PIPELINE.callsClass,
    "Function": PIPELINE.callsFunction,
    "API": PIPELINE.callsAPI,
}
_FAMILIES = {
    "cleaning": PIPELINE.CleaningOperation,
    "scaling": PIPELINE.ScalingOperation,
    "unary": PIPELINE.UnaryOperation,
    "encoding": PIPELINE.EncodingOperation,
    "dropping": PIPELINE.DroppingOperation,
    "replacing": PIPELINE.ReplacingOperation,
}
_LONGEST_LIST = 200
_api = lru_cache(maxsize=1 << 14)(iris.api)
_context = lru_cache(iris.resource)


def describe_notebook(entry: Entry, notebook: Notebook) -> Triples:
    triples, file = describe_file(entry)
    node, facts = entry.graph, entry.facts
    triples.add_type(node, KGLIDS.Pipeline)
    triples.add(node, SCHEMA.name, entry.location.name)
    triples.add(node, RDFS.label, facts.title or entry.location.stem)
    triples.add(node, PROV.wasDerivedFrom, file)
    triples.add(node, DATA.hasFilePath, str(entry.location))
    triples.add(node, PIPELINE.isWrittenBy, facts.author)
    triples.add(node, PIPELINE.isWrittenOn, facts.date)
    triples.add(node, PIPELINE.hasVotes, facts.votes)
    triples.add(node, PIPELINE.hasScore, facts.score)
    triples.add(node, PIPELINE.hasSourceURL, facts.url and mask(facts.url))
    triples.add_all(node, PIPELINE.hasTag, facts.tags)
    triples.add_all(node, PIPELINE.declaresSource, sorted({*facts.sources, *notebook.sources}))
    triples.add_all(node, DATA.hasWarning, notebook_warnings(notebook))
    _summarise_calls(triples, notebook)
    _Code(triples, notebook).describe()
    return triples


def input_iri(pipeline: NamedNode, number: int) -> NamedNode:
    return iris.aside(pipeline, f"i{number + 1}")


def notebook_warnings(notebook: Notebook) -> list[str]:
    unparsed = "lines whose statements" if notebook.language == "sql" else "cells that"
    omissions = {
        f"{unparsed} do not parse": notebook.unparsed_cells,
        "cells in another language": notebook.foreign_cells,
    }
    return [
        f"{what}, left out: {shorten(', '.join(map(str, places)), _LONGEST_LIST)}"
        for what, places in omissions.items()
        if places
    ]


def _summarise_calls(triples: Triples, notebook: Notebook) -> None:
    """Say once what the statements say many times, for questions about thousands of notebooks."""
    calls = [(call.name, s.control) for s in notebook.statements for call in s.calls]
    libraries = {name.partition(".")[0] for name, _ in calls} - {"builtin"}
    classes = {n for n, control in calls if notebook.apis[n] == "Class" and "import" not in control}
    triples.add_all(triples.graph, PIPELINE.usesLibrary, map(_api, libraries))
    triples.add_all(triples.graph, PIPELINE.instantiates, map(_api, classes))


class _Code:
    def __init__(self, triples: Triples, notebook: Notebook) -> None:
        self._triples = triples
        self._notebook = notebook
        pipeline = triples.graph
        count = len(notebook.statements)
        self._statements = [NamedNode(f"{pipeline.value}/s{n + 1}") for n in range(count)]
        self._inputs = [input_iri(pipeline, n) for n in range(len(notebook.inputs))]
        # Statements share equal arguments and selections, which are most of a notebook's triples.
        self._arguments: dict[tuple[str, str, str], NamedNode] = {}
        self._selections: dict[Selection, NamedNode] = {}

    def describe(self) -> None:
        triples = self._triples
        for node, read in zip(self._inputs, self._notebook.inputs, strict=True):
            triples.add_type(node, PIPELINE.Input)
            triples.add(node, PIPELINE.hasInputPath, read.path)
            triples.add(node, DATA.hasMemberName, read.member)
        following = [*self._statements[1:], None]
        for node, statement, after in zip(
            self._statements, self._notebook.statements, following, strict=False
        ):
            triples.add(node, PIPELINE.hasNextStatement, after)
            self._describe_statement(node, statement)
        describe_lineage(triples, triples.graph, self._notebook, self._statements)

    def _describe_statement(self, node: NamedNode, statement: Statement) -> None:
        triples = self._triples
        triples.add_type(node, KGLIDS.Statement)
        triples.add(node, PIPELINE.hasText, statement.text)
        triples.add(node, PIPELINE.hasLeadingText, statement.leading_text or None)
        triples.add_all(node, PIPELINE.fitsModel, statement.models)
        triples.add_all(node, PIPELINE.inControlFlow, map(_context, statement.control))
        triples.add_all(node, PIPELINE.hasInput, (self._inputs[n] for n in statement.reads))
        for earlier in statement.flows_from:
            triples.add(self._statements[earlier], PIPELINE.hasDataFlowTo, node)
        for call in statement.calls:
            self._describe_call(node, call)
        for read in dict.fromkeys(read for read, _ in statement.columns):
            names = tuple(sorted({name for each, name in statement.columns if each == read}))
            triples.add(node, PIPELINE.namesSelection, self._selection(Selection(read, names)))
        triples.add_all(node, PIPELINE.predictsSelection, map(self._selection, statement.targets))
        for number, operation in enumerate(statement.operations):
            step = iris.aside(node, f"o{number + 1}")
            triples.add(node, PIPELINE.hasOperation, step)
            triples.add_type(step, _FAMILIES[operation.family])
            triples.add(step, PIPELINE.hasOperationName, operation.name)
            triples.add(step, PIPELINE.appliesToSelection, self._selection(operation.columns))

    def _describe_call(self, statement: NamedNode, call: Call) -> None:
        triples, api = self._triples, _api(call.name)
        triples.add(statement, CALLS[self._notebook.apis[call.name]], api)
        for name, value in call.parameters:
            triples.add(statement, PIPELINE.hasParameter, name)
            if value is None:
                continue
            if (argument := self._arguments.get((call.name, name, value))) is None:
                argument = iris.aside(triples.graph, f"a{len(self._arguments) + 1}")
                self._arguments[call.name, name, value] = argument
                triples.add(argument, PIPELINE.isPassedTo, api)
                triples.add(argument, PIPELINE.withParameterName, name)
                triples.add(argument, PIPELINE.withParameterValue, value)
            triples.add(statement, PIPELINE.hasArgument, argument)

    def _selection(self, selection: Selection) -> NamedNode:
        if (node := self._selections.get(selection)) is None:
            node = iris.aside(self._triples.graph, f"c{len(self._selections) + 1}")
            self._selections[selection] = node
            self._triples.add(node, PIPELINE.selectsFrom, self._inputs[selection.input])
            self._triples.add(node, PIPELINE.hasSelector, as_json(selection))
        return node
