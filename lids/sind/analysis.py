"""A database's findings: worked out once, kept beside the graph, and published as triples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import msgspec
from pyoxigraph import NamedNode

from ..catalog.settings import Settings
from ..errors import GraphBusyError
from ..graph import View, Writer
from ..graph.ledger import Ledger, digest
from ..models import find_model
from ..ontology import iris
from ..ontology.terms import DATA, PROV
from ..ontology.triples import Triples
from ..profiler.encoders.versions import hash_files
from .database import Database, warn
from .discovery import discover
from .evidence import Evidence
from .findings import Findings, Inclusion, Key
from .keys.decisions import (
    DECLARED,
    INFERRED,
    describe_key,
    keys_in_force,
    record_decision,
    stated_keys,
)
from .models import Models

# Raise it when the same graph and models would now give other findings.
_METHOD_VERSION = 5
_NAMED_IN_A_WARNING = 3  # keys; each takes a line


class Analysis:
    def __init__(self, database: Database, *, verified: bool) -> None:
        self.database, self.schema, self.verified = database, database.schema, verified
        self.stated = stated_keys(database.view, self.schema)
        self._models = find_model("sind", Settings.from_graph(database.view).models)

    @cached_property
    def findings(self) -> Findings:
        findings = self._stored(verified=self.verified)
        if not findings:
            models = Models.load(self._models)
            findings = discover(Evidence(self.schema), models, verified=self.verified)
            findings.stamp = self._stamp
            # The caller is owed the result even if another process has the graph.
            with suppress(GraphBusyError), Writer(self.database.graph) as writer:
                self._save(writer, findings)
        if findings.capped:
            warn(f"{findings.capped:,} columns had too many candidates; the likeliest were kept")
        return findings

    def keys_in_force(self, *, use_declared: bool = True, warns: bool = True) -> list[Key]:
        """`warns` names the foreign keys whose parent is in doubt, since results rest on them."""
        stated = [key for key in self.stated if use_declared or key.origin != DECLARED]
        keys = keys_in_force(self.schema, stated, self.findings.keys)
        if warns and (level := [key for key in keys if key.referenced and key.alternatives]):
            for key in level[:_NAMED_IN_A_WARNING]:
                own, parent = self.name_columns(key.columns), self.name_columns(key.referenced)
                other, *rest = map(self.name_columns, key.alternatives)
                more = f" (and {len(rest):,} more)" if rest else ""
                remedy = "Settle it with confirm_key (--confirm)."
                warn(f"{own} may refer to {parent}, but {other} is about as likely{more}. {remedy}")
            if unnamed := level[_NAMED_IN_A_WARNING:]:
                warn(f"More keys may refer to another parent: {len(unnamed):,}. --keys lists them.")
        return keys

    def settled_keys(self) -> list[Key]:
        """Return the keys in force, less those that might as well lead to another parent."""
        return [key for key in self.keys_in_force() if not (key.referenced and key.alternatives)]

    def name_columns(self, numbers: Sequence[int]) -> str:
        """Name some columns of one table as the command takes them: `lines::order,n`."""
        columns = [self.schema.columns[number] for number in numbers]
        return f"{columns[0].table.name}::{','.join(column.name for column in columns)}"

    def inclusions(self, findings: Findings | None = None) -> list[Inclusion]:
        """Return the inclusions, best first. One that is stated to be a key is no coincidence."""
        keys = keys_in_force(self.schema, self.stated, [])
        meant = {pair for key in keys for pair in key.pairs}
        found = [
            msgspec.structs.replace(each, is_coincidence=False, score=max(each.score, each.exact))
            if (each.dependent, each.referenced) in meant
            else each
            for each in (findings or self.findings).inclusions
        ]
        return sorted(found, key=lambda each: (each.is_coincidence, -each.score))

    def decide(self, key: Key, origin: str | None) -> None:
        """Record a user's word on a key, and bring the published findings in line with it."""
        with self.database.deciding() as writer:
            record_decision(writer, self.schema, key, origin)
            self.stated = stated_keys(writer, self.schema)
            if findings := self._stored(verified=True) or self._stored(verified=False):
                self._publish(writer, findings)
            writer.commit()

    @cached_property
    def _stamp(self) -> str:
        files = self._file_stamps(self.database.view)
        return digest(_METHOD_VERSION, self.schema.digest, files, hash_files(self._models))

    def _file_stamps(self, view: View) -> list[str]:
        paths = {table.path for table in self.schema.tables}
        records = Ledger.from_graph(view).files.values()
        return sorted(record.stamp for record in records if record.path in paths)

    def _file(self, *, verified: bool) -> str:
        """It holds numbers only: neither a name nor a cell."""
        tables = digest([table.iri for table in self.schema.tables])
        return f"sind/{tables}-{'verified' if verified else 'unverified'}.json"

    def _stored(self, *, verified: bool) -> Findings | None:
        if path := self.database.view.file(self._file(verified=verified)):
            with suppress(msgspec.DecodeError):
                findings = msgspec.json.decode(path.read_bytes(), type=Findings)
                return findings if findings.stamp == self._stamp else None
        return None

    def _save(self, writer: Writer, findings: Findings) -> None:
        if self._file_stamps(writer) != self._file_stamps(self.database.view):
            return  # an ingest came between, and these findings describe what it replaced
        writer.write_file(self._file(verified=self.verified), msgspec.json.encode(findings))
        if self.verified or not self._stored(verified=True):
            self._publish(writer, findings)
        writer.commit()

    def _publish(self, writer: Writer, findings: Findings) -> None:
        for triples in self._describe(findings):
            writer.replace(triples)

    def _describe(self, findings: Findings) -> Iterator[Triples]:
        """Yield a named graph for each table, with what leads out of it."""
        columns, tables = self.schema.columns, self.schema.tables
        graphs = {
            table: Triples(iris.aside(NamedNode(table.iri), "inclusions")) for table in tables
        }
        files = {table: {table.file} for table in tables}
        for each in self.inclusions(findings):
            if each.is_coincidence:
                break
            dependent, referenced = columns[each.dependent], columns[each.referenced]
            start, end = NamedNode(dependent.iri), NamedNode(referenced.iri)
            link, triples = (
                iris.aside(start, f"inclusion-{digest(end.value)}"),
                graphs[dependent.table],
            )
            triples.add(start, DATA.hasInclusionDependency, end)
            triples.add_type(link, DATA.Link)
            triples.add(link, DATA.linksFrom, start)
            triples.add(link, DATA.linksTo, end)
            triples.add(link, DATA.withCertainty, each.score)
            triples.add(link, DATA.withExactShare, each.exact)
            triples.add(link, DATA.withApproximateShare, each.approximate)
            files[dependent.table].add(referenced.table.file)
        for key in keys_in_force(self.schema, self.stated, findings.keys):
            if key.origin == INFERRED:
                table = columns[key.columns[0]].table
                describe_key(graphs[table], self.schema, key)
                files[table].update(columns[number].table.file for number in key.referenced)
        for table, triples in graphs.items():
            if len(triples):
                sources = map(NamedNode, sorted(files[table]))
                triples.add_all(triples.graph, PROV.wasDerivedFrom, sources)
            yield triples
