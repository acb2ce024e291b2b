"""The collection of a graph's pipelines, which outlasts the commits that leave them as they are."""

from ... import queries
from ...queries.by_graph import RowsByGraph
from ..lake import Lake
from .collection import Collection
from .documents import pipeline_documents


class Pipelines:
    def __init__(self) -> None:
        self._words = RowsByGraph("discovery/pipeline_words")
        self._last: tuple[object, Collection] | None = None

    def collection(self, lake: Lake) -> Collection:
        words, model = self._words.read(lake.view), lake.settings.encoders().words
        homes = {text: lake.datasets.get(text) for _, kind, text in words if kind == "dataset"}
        basis = words, homes, model, queries.run(lake.view, "sources").rows
        if not self._last or self._last[0] != basis:
            self._last = basis, Collection(list(pipeline_documents(lake, words)), model)
        return self._last[1]
