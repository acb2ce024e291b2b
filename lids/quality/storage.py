"""Rules, issues and a user's rejections as triples. No issue that is saved quotes a cell."""

from collections.abc import Iterable, Sequence

import msgspec
from pyoxigraph import NamedNode

from .. import queries
from ..catalog.table import Table
from ..graph import GraphFolder, View, Writer
from ..ontology import iris
from ..ontology.terms import DATA
from ..ontology.triples import Triples
from ..privacy.masking import is_harmless
from .checks.expectations import CATEGORY_RULES
from .issues import Rule
from .table import CheckedTable


def load_rules(view: View, table: Table) -> list[Rule]:
    """Return the rules that a graph holds for a table."""
    rows = sorted(queries.run(view, "quality/rules", table=table.node))
    return [
        Rule(name, _decode(columns), _decode(terms), text, version=version)
        for name, columns, terms, text, version in rows
    ]


def load_rejected(view: View, table: Table) -> frozenset[str]:
    return frozenset(id for (id,) in queries.run(view, "quality/rejected", table=table.node))


def describe_rules(triples: Triples, checked: CheckedTable) -> Triples:
    table = checked.table.node
    sensitive = {column.name for column in checked.profiles if column.sensitivity}
    rejected = [rule for rule in checked.held if rule.id in checked.rejected]  # to be restored
    versions = {rule.id: rule.version for rule in checked.held}
    for rule in (*checked.rules_in_force, *rejected):
        if rule.name in CATEGORY_RULES and (
            rule.columns[0] in sensitive or not all(map(is_harmless, rule.terms))
        ):
            continue
        node = iris.aside(table, f"rule-{rule.id}")
        triples.add(table, DATA.hasRule, node)
        triples.add_type(node, DATA.Rule)
        triples.add(node, DATA.hasRuleId, rule.id)
        triples.add(node, DATA.hasRuleKind, rule.name)
        triples.add(node, DATA.wasFoundInVersion, versions.get(rule.id, checked.version) or None)
        triples.add(node, DATA.hasRuleText, rule.text)
        triples.add(node, DATA.hasRuleColumnNames, _encode(rule.columns))
        terms = DATA.hasRuleCategories if rule.name in CATEGORY_RULES else DATA.hasRuleTerms
        triples.add(node, terms, _encode(rule.terms))
        triples.add_all(node, DATA.isAboutColumn, _column_nodes(checked, rule.columns))
    return triples


def describe_issues(triples: Triples, checked: CheckedTable) -> Triples:
    triples.add(checked.table.node, DATA.hasIssueCount, len(checked.issues))
    for number, issue in enumerate(checked.issues, 1):
        node = iris.aside(triples.graph, str(number))
        triples.add(checked.table.node, DATA.hasIssue, node)
        triples.add_type(node, DATA.Issue)
        triples.add(node, DATA.hasIssueKind, issue.kind.value)
        triples.add(node, DATA.hasSeverity, issue.severity.value)
        triples.add(node, DATA.hasIssueRowCount, issue.size)
        triples.add(node, DATA.hasIssueText, f"{issue.what}. {issue.advice}")
        triples.add(node, DATA.hasRuleId, issue.rule.id)
        triples.add_all(node, DATA.isAboutColumn, _column_nodes(checked, [issue.column_name]))
    return triples


def save_results(graph: GraphFolder, tables: Sequence[CheckedTable]) -> None:
    with Writer(graph) as writer:
        for checked in tables:
            writer.replace(describe_rules(checked.table.result("rules"), checked))
            writer.replace(describe_issues(checked.table.result("issues"), checked))
        writer.commit()


def save_rejections(graph: GraphFolder, tables: Sequence[CheckedTable]) -> None:
    with Writer(graph) as writer:
        for checked in tables:
            triples = checked.table.result("rejected-rules")
            triples.add_all(checked.table.node, DATA.rejectsRule, sorted(checked.rejected))
            writer.replace(triples if checked.rejected else triples.graph)
        writer.commit()


def _column_nodes(checked: CheckedTable, names: Iterable[str | None]) -> list[NamedNode]:
    wanted = set(names)
    return [NamedNode(column.iri) for column in checked.profiles if column.name in wanted]


def _encode(texts: tuple[str, ...]) -> str:
    return msgspec.json.encode(texts).decode()


def _decode(text: str) -> tuple[str, ...]:
    return msgspec.json.decode(text, type=tuple[str, ...])
