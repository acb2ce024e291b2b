"""Read from the graph the words by which tables, pipelines and datasets are found."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from pyoxigraph import NamedNode

from ... import queries
from ...tables.location import split_suffix
from ..lake import Dataset, Lake
from ..links.records import table_stem
from .fields import Document, Label

_APIS = ("library", "class")


def table_documents(lake: Lake) -> Iterator[Document]:
    folders, column = _Folders(lake), cache(lambda name: Label(name, "column", name))
    for table in lake.index.tables:
        dataset, name, path = lake.datasets[table.dataset], table_stem(table), table.path or ""
        file = [Label(_stem(path), "file", "the file")] if table.member else []
        yield Document(
            *(table.iri, name, dataset.name, path, folder := folders.of(path), str(table.dataset)),
            title=[Label(name, "table", "the table")],
            parts=list(map(column, table.columns)),
            context=_once([*_about(dataset), *file, *_folder_labels(folder)]),
            description=_description(dataset),
        )


def pipeline_documents(lake: Lake, words: Sequence[tuple[str, ...]]) -> Iterator[Document]:
    """`words` are the rows of `discovery/pipeline_words`."""
    folders, label = _Folders(lake), cache(lambda text, kind: Label(text, kind, text))
    apis = map(NamedNode, {text for _, kind, text in words if kind in _APIS})
    names = dict[str, str](queries.run(lake.view, "discovery/api_names", apis=apis))
    facts = defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
    for iri, kind, text in words:
        facts[iri][kind].append(names.get(text, "") if kind in _APIS else text)

    def labels(texts: dict[str, list[str]], *kinds: str) -> list[Label]:
        return [label(text, kind) for kind in kinds for text in sorted(texts[kind]) if text]

    for iri, own in sorted(facts.items()):
        if not (own["title"] and own["path"]):
            continue
        name, path = own["title"][0], own["path"][0]
        datasets = [lake.datasets[d] for d in sorted(own["dataset"]) if d in lake.datasets]
        home, folder = datasets[0].name if datasets else None, folders.of(path)
        own["input"] = [_stem(each) for each in own["input"]]
        context = [*labels(own, "tag", "author"), *(e for d in datasets for e in _about(d))]
        yield Document(
            *(iri, name, home, path, folder, iri),
            title=_once(
                [Label(name, "title", "the title"), Label(_stem(path), "file", "the file")]
            ),
            parts=_once(labels(own, "input", "class", "library")),
            context=_once([*_folder_labels(folder), *context]),
        )


def dataset_documents(lake: Lake) -> Iterator[Document]:
    tables = defaultdict(list)
    for iri, name in sorted(queries.run(lake.view, "discovery/dataset_tables")):
        tables[iri].append(Label(_stem(name), "table", name))
    for iri, dataset in sorted(lake.datasets.items(), key=lambda item: str(item[0])):
        about = _once(_about(dataset))
        yield Document(
            *(str(iri), dataset.name, dataset.name, "", "", str(iri)),
            title=[label for label in about if label.kind != "tag"],
            parts=tables[iri],
            context=[label for label in about if label.kind == "tag"],
            description=_description(dataset),
        )


class _Folders:
    """The folders above what was ingested, such as `/home/ann`, say nothing of a file."""

    def __init__(self, lake: Lake) -> None:
        sources = queries.run(lake.view, "sources")
        self._roots = {path.replace(os.sep, "/").rstrip("/") for _, path in sources}

    def of(self, path: str) -> str:
        root = folder = path.replace(os.sep, "/").rpartition("/")[0]
        while root and root not in self._roots:
            root = root.rpartition("/")[0]
        above = (root if root in self._roots else folder).rpartition("/")[0]
        return folder.removeprefix(above).lstrip("/")


def _stem(path: str) -> str:
    return split_suffix(path.replace("\\", "/").rpartition("/")[2])[0]


def _about(dataset: Dataset) -> list[Label]:
    texts = [("dataset", dataset.name), ("title", dataset.title)]
    texts += [("tag", tag) for tag in dataset.tags]
    return [Label(text, kind, "the dataset") for kind, text in texts if text]


def _description(dataset: Dataset) -> list[Label]:
    text = dataset.description
    return [Label(text, "description", "the description")] if text else []


def _folder_labels(folder: str) -> list[Label]:
    return [Label(name, "folder", "the folder") for name in folder.split("/")]


def _once(labels: Iterable[Label]) -> list[Label]:
    """Leave out what an earlier label says, as a dataset's name does of its folders."""
    kept, said = [], set()
    for label in labels:
        if label.text not in said:
            kept.append(label)
            said.update([label.text, *label.text.split("/")])
    return kept
