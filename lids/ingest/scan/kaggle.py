"""Recognise the folders that Kaggle's tools and KGLiDS lay out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from ...errors import UnreadableFileError
from ...tables.failures import ARCHIVE_ERRORS, cause
from ...tables.location import split_suffix
from ...tables.suffixes import TABLES
from . import croissant, metadata
from .entries import DatasetFacts, NotebookFacts
from .walk import Found, Parts

_SPLITS = ("train", "test")
# What a folder or an archive is called when its name says nothing of the dataset in it.
_GENERIC_NAMES = frozenset(
    {"archive", "data", "dataset", "datasets", "input", "inputs", "raw", "csv", "files", "images"}
    | {"download", "downloads", "valid", "val", "validation", *_SPLITS}
)


@dataclass(frozen=True)
class DatasetFolder:
    parts: Parts
    name: str
    facts: DatasetFacts
    has_data_folder: bool = False  # KGLiDS keeps the tables in data/


class Layouts:
    """Answers from the names of the files found, and from the metadata files among them."""

    def __init__(self, files: Sequence[Found]) -> None:
        self._children: dict[Parts, set[str]] = defaultdict(set)
        self._metadata: dict[Parts, metadata.Json] = {}
        self._described: dict[Parts, list[DatasetFacts]] = defaultdict(list)
        self._folders: dict[Parts, DatasetFolder | None] = {(): None}
        for found in files:
            parts = found.parts
            while parts and parts[-1] not in (siblings := self._children[parts[:-1]]):
                siblings.add(parts[-1])
                parts = parts[:-1]
        for found in files:
            name = found.parts[-1]
            if (_is_metadata(name) or croissant.may_be_croissant(name)) and not found.failure:
                self._read(found)
        self._kglids_sources = {
            parts[:-4]
            for parts in self._metadata
            if parts[-1] == metadata.PIPELINE_FILE and parts[-3:-2] == ("notebooks",)
        }

    def _read(self, found: Found) -> None:
        name = found.parts[-1]
        try:
            if not (_is_metadata(name) or croissant.begins_as_croissant(found.location)):
                return
            content = metadata.read_metadata(found.location)
        except (UnreadableFileError, OSError, NotImplementedError, *ARCHIVE_ERRORS) as error:
            if _is_metadata(name):  # any other file may still hold a table
                found.failure = cause(error)
            return
        if croissant.is_croissant(content):
            self._describe(found.parts[:-1], croissant.croissant_facts(content))
        elif name == metadata.DATASET_FILE:
            self._describe(found.parts[:-1], metadata.dataset_facts(content))
        elif not _is_metadata(name):
            return
        self._metadata[found.parts] = content

    def _describe(self, folder: Parts, facts: DatasetFacts) -> None:
        """Two files in one folder may describe the same dataset."""
        known = self._described[folder]
        for place, other in enumerate(known):
            if other.slug == facts.slug or not (other.slug and facts.slug):
                known[place] = facts.over(other)
                return
        known.append(facts)

    def is_content(self, parts: Parts) -> bool:
        """Metadata, markers, models and notebooks' outputs are neither tables nor notebooks."""
        if _is_metadata(parts[-1]) or parts in self._metadata or parts[-1].endswith(".complete"):
            return False
        return not any(
            (name == "models" or (name == "notebooks" and "output" in parts[at + 3 : at + 6]))
            and self._is_hub(parts[:at])
            and not self.dataset(parts[:at])
            for at, name in enumerate(parts[:-1])
            if name in ("models", "notebooks")
        )

    def dataset(self, folder: Parts) -> DatasetFolder | None:
        """Return the Kaggle dataset that `folder` is, or lies in."""
        if folder not in self._folders:
            outer = None if self._is_other_download(folder) else self.dataset(folder[:-1])
            marked = self._marked(folder)
            # An archive is a dataset only where nothing says more.
            self._folders[folder] = marked or outer or self._archive(folder)
        return self._folders[folder]

    def notebook(self, parts: Parts) -> NotebookFacts:
        folder = parts[:-1]
        if (info := self._metadata.get((*folder, metadata.PIPELINE_FILE))) is not None:
            dataset = self.dataset(folder)
            sources = metadata.unique([dataset.facts.handle] if dataset else [])
            return msgspec.structs.replace(metadata.pipeline_facts(info), sources=sources)
        info = self._metadata.get((*folder, metadata.KERNEL_FILE))
        if info is None:
            return NotebookFacts()
        # Several notebooks pulled into one folder leave the metadata of the last alone.
        named = str(info.get("code_file")).replace("\\", "/").rpartition("/")[2]
        is_only = len(self._children[folder]) == 2
        return metadata.kernel_facts(info) if named == parts[-1] or is_only else NotebookFacts()

    def _marked(self, folder: Parts) -> DatasetFolder | None:
        by_path, described = self._by_path(folder), self._described.get(folder, [])
        if by_path:
            described = [facts for facts in described if facts.slug == by_path.facts.slug] or (
                described if len(described) == 1 else []
            )
        elif self._is_shelf(folder):
            described = []
        elif not described and self._is_shelf(folder[:-1]):
            name = folder[-1].removesuffix(".zip")
            described = [facts for facts in self._described[folder[:-1]] if facts.slug == name]
        if not described:
            return by_path
        facts = described[0].over(by_path.facts if by_path else DatasetFacts())
        if by_path:
            return DatasetFolder(folder, by_path.name, facts, by_path.has_data_folder)
        return DatasetFolder(folder, facts.slug or folder[-1], facts)

    def _is_shelf(self, folder: Parts) -> bool:
        """Whether several datasets were downloaded here, so that metadata fits only its own."""
        described, inside = self._described.get(folder, ()), self._children[folder]
        if len(described) != 1:
            return bool(described)
        is_packed = f"{described[0].slug}.zip" in inside
        return is_packed and any(self._is_other_download((*folder, name)) for name in inside)

    def _is_other_download(self, archive: Parts) -> bool:
        """The CLI names a zip after its dataset, so one of another name is not the metadata's."""
        name, above = archive[-1][:-4], archive[:-1]
        if not _is_dataset_archive(archive[-1]) or is_generic(name):
            return False
        if above[-1:] == (name,) and above not in self._described:
            above = above[:-1]
        slugs = {facts.slug for facts in self._described.get(above, ())}
        listed = metadata.listed_files(self._metadata.get((*above, metadata.DATASET_FILE), {}))
        is_inside = any(map(_is_dataset_archive, above[-1:]))
        return any(slugs) and name not in slugs and not is_inside and archive[-1] not in listed

    def _by_path(self, folder: Parts) -> DatasetFolder | None:
        name, inside = folder[-1], self._children[folder]
        if folder[:-1] in self._kglids_sources and inside & {"data", "notebooks"}:
            owner, _, slug = name.rpartition(".")
            facts = DatasetFacts(slug, owner or None, is_competition=None if owner else True)
            return DatasetFolder(folder, name, facts, has_data_folder=True)
        match folder:
            case (*_, "datasets", owner, slug, "versions", number) if number.isdecimal():
                return DatasetFolder(folder, slug, DatasetFacts(slug, owner, int(number[:15])))
            case (*above, "datasets", owner, slug) if "versions" not in inside:
                if f"{slug}.zip" in inside or self._is_download_folder(tuple(above)):
                    return DatasetFolder(folder, slug, DatasetFacts(slug, owner))
            case (*above, "competitions", slug) if not slug.endswith(".zip"):
                is_marked = f"{slug}.complete" in self._children[folder[:-1]]
                if is_marked or f"{slug}.zip" in inside or self._is_download_folder(tuple(above)):
                    return DatasetFolder(folder, slug, DatasetFacts(slug, is_competition=True))
        return None

    def _is_download_folder(self, folder: Parts) -> bool:
        """Anyone may call a folder `datasets`, so it takes more than that to mean Kaggle's."""
        kinds = self._children[folder] & {"datasets", "competitions", "kernels"}
        is_named = bool(folder) and folder[-1].lower() == "kaggle"
        return is_named or len(kinds) > 1 or self._is_hub(folder)

    def _is_hub(self, folder: Parts) -> bool:
        """Whether this is kagglehub's cache."""
        competitions = self._children[(*folder, "competitions")]
        if folder[-1:] == ("kagglehub",) or any(n.endswith(".complete") for n in competitions):
            return True
        owners = [(*folder, "datasets", o) for o in sorted(self._children[(*folder, "datasets")])]
        return any(
            "versions" in self._children[(*owner, slug)]
            for owner in owners[:5]
            for slug in self._children[owner]
        )

    def _archive(self, folder: Parts) -> DatasetFolder | None:
        if not _is_dataset_archive(folder[-1]):
            return None
        inside = self._children[folder]
        if all(_is_dataset_archive(name) and name[:-4] not in _SPLITS for name in inside):
            return None  # a bundle of downloads
        return DatasetFolder(folder, folder[-1][:-4], DatasetFacts())


def _is_dataset_archive(name: str) -> bool:
    """`train.csv.zip` is only a packed table."""
    return name.lower().endswith(".zip") and split_suffix(name[:-4])[1] not in TABLES


def _is_metadata(name: str) -> bool:
    return name in metadata.METADATA_FILES or (
        name.lower().endswith(".jsonld") and croissant.may_be_croissant(name)
    )


def is_generic(name: str) -> bool:
    """A browser saves a second `archive.zip` as `archive (1).zip`."""
    return name.lower().rstrip(" ()0123456789_-") in _GENERIC_NAMES
