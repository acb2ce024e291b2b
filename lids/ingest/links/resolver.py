"""Find the table that a path in a notebook means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from ...tables.location import COMPRESSED_SUFFIXES

_KAGGLE_INPUT = re.compile(r"(?:^/?kaggle|^\.\.|/kaggle)/input/(.+)")
_PACKED = re.compile(rf"({'|'.join(map(re.escape, (*COMPRESSED_SUFFIXES, '.zip')))})$")


@dataclass(frozen=True)
class KnownDataset:
    iri: str
    slug: str  # in lower case; a plain folder or archive goes by its name
    owner: str | None
    version: int
    names: frozenset[str]  # the handle and Kaggle identifiers by which metadata may name it


@dataclass(frozen=True)
class KnownTable:
    iri: str
    graph: str
    path: str
    dataset: KnownDataset
    member: str | None = None
    position: int | None = None


class Resolver:
    def __init__(self, tables: Iterable[KnownTable], datasets: Iterable[KnownDataset]) -> None:
        self._in_file: dict[str, list[KnownTable]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._in_dataset: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._in_folder: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._exact: dict[str, list[str]] = defaultdict(list)
        for table in tables:
            if table.path not in self._in_file:
                self._index(table)
            self._in_file[table.path].append(table)
        self._named: dict[str, list[KnownDataset]] = defaultdict(list)
        for dataset in datasets:
            for name in (*dataset.names, dataset.slug):
                self._named[name].append(dataset)

    def _index(self, table: KnownTable) -> None:
        *folders, name = _steps(table.path)
        self._by_name[name].append(table.path)
        self._in_dataset[table.dataset.iri, name].append(table.path)
        for folder in set(folders):
            self._in_folder[folder, name].append(table.path)
        path = _slashed(table.path)
        self._exact[path].append(table.path)
        if archive := re.match(r"(?i).*\.zip(?=/)", path):  # pandas reads a zip that holds one file
            self._exact[archive[0]].append(table.path)

    def datasets(self, names: Iterable[str]) -> list[KnownDataset]:
        """Return the datasets that a notebook's metadata names, each in its latest version."""
        found = []
        for name in names:
            # A download that is only a zip file says nothing of its owner.
            bare = (d for d in self._named.get(name.rpartition("/")[2], ()) if not d.names)
            found += _latest(self._named.get(name) or list(bare))
        return found

    def resolve(
        self, written: str, member: str | None, notebook: str, declared: Sequence[str] = ()
    ) -> KnownTable | None:
        """Return the table meant by a path in the notebook at `notebook`, if only one can be."""
        path = _slashed(unquote(urlsplit(written).path) if _is_url(written) else written)
        folder = posixpath.dirname(_slashed(notebook))
        files = self._exact.get(posixpath.normpath(posixpath.join(folder, path)), [])
        if len(files) != 1 and (steps := _steps(path)):
            files = self._narrow(self._candidates(path, steps[-1], declared), steps, folder)
        return self._member(self._in_file[files[0]], member) if len(files) == 1 else None

    def _candidates(self, path: str, name: str, declared: Sequence[str]) -> list[str]:
        own = self.datasets(declared)
        slug, owner = _kaggle_dataset(path)
        named = [
            d for d in self._named.get(slug or "", ()) if not owner or d.owner in (owner, None)
        ]
        if homes := [d for d in named if d in own] or _latest(named) or own:
            if slug and not named:
                # The first folder was not a dataset after all, unless the metadata says it is one.
                homes = [] if any(each.endswith(f"/{slug}") for each in declared) else homes
            return [file for home in homes for file in self._in_dataset.get((home.iri, name), ())]
        if slug and (in_folder := self._in_folder.get((slug, name))):
            files = in_folder
        elif "*" in name and len(name.partition(".")[0].replace("*", "")) > 2:
            pattern = "*".join(map(escape, name.split("*")))
            files = [
                f for n, some in self._by_name.items() if fnmatchcase(n, pattern) for f in some
            ]
        else:
            files = self._by_name.get(name, [])
        if slug or declared:
            # The notebook says which dataset it means, so no other Kaggle dataset's file will do.
            files = [file for file in files if not self._in_file[file][0].dataset.names]
        return files

    def _narrow(self, files: list[str], steps: list[str], folder: str) -> list[str]:
        """Keep the files whose folders agree most with the path, then those by the notebook."""
        if len(files) < 2:
            return files
        for step in reversed(steps[:-1]):
            inside = set(self._in_folder.get((step, steps[-1]), ()))
            files = [file for file in files if file in inside] or files
        near = [file for file in files if _slashed(file).startswith(f"{folder}/")]
        files = near or files
        if len({self._in_file[file][0].dataset.slug for file in files}) > 1:
            return files
        # One dataset may be there both zipped and unpacked.
        return [file for file in files if ".zip/" not in file.lower()] or files

    @staticmethod
    def _member(tables: list[KnownTable], member: str | None) -> KnownTable | None:
        if len(tables) == 1 and tables[0].member is None:
            return tables[0]
        wanted = (member or "0").lower()
        named = [table for table in tables if (table.member or "").lower() == wanted]
        is_workbook = not re.search(r"(?i)\.(db3?|sqlite3?)$", tables[0].path)
        placed = [
            t for t in tables if str(t.position) == wanted and (is_workbook or len(tables) == 1)
        ]
        return next(iter(named or placed), None)


def _is_url(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9+]+://[^\[\]]*$", path, re.IGNORECASE) is not None


def _slashed(path: str) -> str:
    return normalize("NFC", path.strip().replace("\\", "/"))


def _steps(path: str) -> list[str]:
    """The names along a path, without letter case and without the suffixes of packing."""
    steps = [_PACKED.sub("", step) for step in _slashed(path).lower().split("/")]
    return [step for step in steps if step not in ("", ".", "..")]


def _kaggle_dataset(path: str) -> tuple[str | None, str | None]:
    """Return the slug and the owner that a path below Kaggle's input folder gives."""
    found = _KAGGLE_INPUT.search(path.lower())
    match [step for step in found[1].split("/") if step] if found else []:
        case ["datasets", "organizations", owner, slug, _, *_] | [
            "d" | "datasets",
            owner,
            slug,
            _,
            *_,
        ]:
            return slug, owner
        case ["c" | "competitions", slug, _, *_] | [slug, _, *_] if "*" not in slug:
            return slug, None
    return None, None


def _latest(datasets: Sequence[KnownDataset]) -> list[KnownDataset]:
    newest: dict[str | None, int] = defaultdict(int)
    for dataset in datasets:
        newest[dataset.owner] = max(newest[dataset.owner], dataset.version)
    return [dataset for dataset in datasets if dataset.version == newest[dataset.owner]]
