"""The triples of what code writes and joins, as far as they can be told without any table."""

from collections.abc import Sequence

import msgspec
from pyoxigraph import NamedNode

from ...errors import UnreadableFileError
from ...ontology import iris
from ...ontology.terms import DATA, PIPELINE
from ...ontology.triples import Triples
from ..abstractor import Input, Join, Notebook, Output


class Summary(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that the linker needs to know of a pipeline or a view."""

    inputs: tuple[Input, ...] = ()
    outputs: tuple[Output, ...] = ()
    joins: tuple[Join, ...] = ()


def as_json(record: msgspec.Struct) -> str:
    """Names may be of the abstractor's own subclass of `str`."""
    return msgspec.json.encode(record, enc_hook=str).decode()


def output_iri(owner: NamedNode, number: int) -> NamedNode:
    return iris.aside(owner, f"w{number + 1}")


def describe_lineage(
    triples: Triples, owner: NamedNode, notebook: Notebook, statements: Sequence[NamedNode]
) -> None:
    """`statements` has a node for each of the notebook's."""
    outputs: list[Output] = []
    for statement, each in zip(statements, notebook.statements, strict=True):
        for output in each.outputs:
            node = output_iri(owner, len(outputs))
            outputs.append(output)
            triples.add(statement, PIPELINE.hasOutput, node)
            triples.add_type(node, PIPELINE.Output)
            triples.add(node, PIPELINE.hasOutputPath, output.target.path)
            triples.add(node, DATA.hasMemberName, output.target.member)
    joins = tuple(dict.fromkeys(join for each in notebook.statements for join in each.joins))
    if outputs or joins or any(source.schema is not None for source in notebook.inputs):
        summary = Summary(notebook.inputs, tuple(outputs), joins)
        triples.add(owner, PIPELINE.hasLineageSummary, as_json(summary))


def describe_view(
    triples: Triples, database: str, name: str, definition: str, dialect: str | None = None
) -> list[str]:
    """Add the lineage of a view to any named graph, and return the warnings.

    `database` is a path, or a URL without its password. `name` is `view` or `schema.view`.
    `definition` is the view's query or its CREATE statement, in one of sqlglot's dialects.
    """
    from ..abstractor.sql import abstract_view

    schema, _, own = name.partition(".") if "." in name else ("", "", name)
    try:
        view = abstract_view(Input(database, own, schema), definition, dialect)
    except UnreadableFileError:
        view = Notebook((), (), {})
    if not any(statement.outputs for statement in view.statements):
        return [f"the definition of the view {name!r} does not parse"]
    node = iris.aside(triples.graph, f"view-{iris.segment(name)}")
    triples.add_type(node, PIPELINE.View)
    triples.add(node, PIPELINE.hasViewText, "\n".join(each.text for each in view.statements))
    describe_lineage(triples, node, view, [node] * len(view.statements))
    return []
