"""Record a user's word on whether a column is secret, personal or neither."""

import msgspec

from ..catalog.settings import Settings
from ..catalog.table import Column
from ..graph import GraphFolder, View, Writer
from ..graph.ledger import Ledger
from ..graph.rewriting import rewrite_as_writer
from ..tables.options import AUTO
from .scrubbing import copy_scrubbed


def record_label(graph: GraphFolder, column: Column, label: str) -> None:
    """Withhold the cells at once if need be, and have the next ingest describe the table anew."""

    def copy(old: View, writer: Writer) -> None:
        settings = Settings.from_graph(old)
        labels = dict(settings.labels) | {column.iri: label}
        kept = tuple(sorted(pair for pair in labels.items() if pair[1] != AUTO))
        settings = msgspec.structs.replace(settings, labels=kept)
        ledger = Ledger.from_graph(writer)
        if record := ledger.files.get(column.table.graph):
            ledger.files[column.table.graph] = msgspec.structs.replace(record, stamp="")
        ledger.save(writer)
        copy_scrubbed(old, writer, settings, column.table.node)

    rewrite_as_writer(graph, copy)
