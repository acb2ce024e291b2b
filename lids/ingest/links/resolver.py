"""Find the table that a path in a notebook means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from itertools import takewhile
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from ...tables.location import COMPRESSED_SUFFIXES, split_suffix
from ...tables.suffixes import DATABASES
from ..abstractor.model import BUILT_IN, UNKNOWN, Input
from ..scan.kaggle import is_generic

DEFAULT_SCHEMAS = frozenset({"", "main", "public", "dbo", "default"})
_KAGGLE_INPUT = re.compile(r"(?:^/?kaggle|^\.\.|/kaggle)/input/(.+)")
_KAGGLE_ID = re.compile(r"(?:competition|dataset|version)/\d+")
# Thousands of Kaggle's datasets have a file of such a name.
_COMMON_FILE = re.compile(r"(?:[xy]_)?(?:train|test|val|valid|data|dataset|labels)\b|.*submission")
_ARCHIVE = re.compile(r"(?i).*\.zip(?=/)")
_SERVER = re.compile(r"(?!s3|gc?s|abfs|az|http|file)[a-z][\w+]*+://[^/]*+/([^/?]*+)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_PACKED = re.compile(rf"({'|'.join(map(re.escape, (*COMPRESSED_SUFFIXES, '.zip')))})$")


@dataclass(frozen=True)
class KnownDataset:
    iri: str
    slug: str  # in lower case; a plain folder or archive goes by its name
    owner: str | None
    version: int
    names: frozenset[str]  # the handle and Kaggle identifiers by which metadata may name it

    def may_be(self, handle: str) -> bool:
        """A bare zip, or an organisation's metadata, says nothing of the owner."""
        is_dataset = any(name.startswith("dataset/") for name in self.names)
        is_unowned = all(map(_KAGGLE_ID.fullmatch, self.names))
        return is_unowned and not (is_dataset and handle.startswith("competitions/"))


@dataclass(frozen=True)
class KnownTable:
    iri: str
    graph: str
    path: str
    dataset: KnownDataset
    member: str | None = None
    position: int | None = None

    @property
    def spelling(self) -> Input:
        """How code would name it."""
        suffix = split_suffix(self.path)[1]
        if not self.member or not (suffix in DATABASES or _SERVER.match(self.path)):
            return Input(self.path, self.member)
        schema, _, name = self.member.rpartition(".")
        return Input(self.path, name, schema)


class Resolver:
    def __init__(self, tables: Iterable[KnownTable], datasets: Iterable[KnownDataset]) -> None:
        self._in_file: dict[str, list[KnownTable]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._in_dataset: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._in_folder: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._on_server: dict[tuple[str, str], list[KnownTable]] = defaultdict(list)
        self.tables = list(tables)
        for table in self.tables:
            if table.member and _SERVER.match(table.path):
                name = (table.spelling.member or "").lower()
                self._on_server[database_name(table.path), name].append(table)
            if table.path not in self._in_file:
                self._index(table)
            self._in_file[table.path].append(table)
        self._named: dict[str, list[KnownDataset]] = defaultdict(list)
        self._filled = {tables[0].dataset.iri for tables in self._in_file.values()}
        self.known_datasets = list(datasets)
        for dataset in self.known_datasets:
            for name in (*dataset.names, dataset.slug):
                self._named[name].append(dataset)

    def _index(self, table: KnownTable) -> None:
        *folders, name = _steps(table.path)
        self._by_name[name].append(table.path)
        self._in_dataset[table.dataset.iri, name].append(table.path)
        for folder in set(folders):
            self._in_folder[folder, name].append(table.path)
        path = slashed(table.path)
        self._exact[path].append(table.path)
        if archive := _ARCHIVE.match(path):  # pandas reads a zip that holds one file
            self._exact[archive[0]].append(table.path)

    def datasets(self, names: Iterable[str]) -> list[KnownDataset]:
        """Return the datasets that a notebook's metadata names, each in its latest version."""
        found = []
        for name in names:
            named, slug = self._named.get(name, []), name.rpartition("/")[2]
            alike = self._named.get(slug, ()) if not _KAGGLE_ID.fullmatch(name) else ()
            unowned = [dataset for dataset in alike if dataset.may_be(name)]
            # Meta Kaggle describes datasets whose tables lie elsewhere, or nowhere.
            filled = [dataset for dataset in named if dataset.iri in self._filled]
            found += _latest(filled) or _latest(named) + _latest(unowned)
        return found

    def resolve(
        self, written: str, member: str | None, notebook: str, declared: Sequence[str] = ()
    ) -> KnownTable | None:
        """Return the table meant by a path in the notebook at `notebook`, if only one can be."""
        files = self._files(written, notebook, declared)
        return self._member(self._in_file[files[0]], member) if len(files) == 1 else None

    def at(self, written: str, member: str | None, notebook: str) -> KnownTable | None:
        """Return the table that lies exactly where the path leads from the notebook."""
        files = self._exactly(slashed(written), posixpath.dirname(slashed(notebook)))
        return self._member(self._in_file[files[0]], member) if len(files) == 1 else None

    def in_database(self, name: Input, notebook: str) -> KnownTable | None:
        """Return the table that a name in SQL means, if its database is known and stored."""
        wanted, database = (name.member or "").lower(), database_name(name.path)
        if _SERVER.match(name.path):
            tables = self._on_server.get((database, wanted), [])
        else:
            files = self._files(name.path, notebook, ()) if database else []
            tables = self._in_file[files[0]] if len(files) == 1 else []
            tables = [t for t in tables if (t.spelling.member or "").lower() == wanted]
        schemas = {(name.schema or "").lower()}
        if schemas <= DEFAULT_SCHEMAS:
            schemas = set(DEFAULT_SCHEMAS)
        exact = [table for table in tables if (table.spelling.schema or "").lower() in schemas]
        # Without a schema, a name is sought along a path that the code does not show.
        found = exact or [t for t in tables if not (name.schema and t.spelling.schema)]
        return found[0] if len(found) == 1 else None

    def _exactly(self, path: str, folder: str) -> list[str]:
        whole = path if _is_url(path) else posixpath.normpath(posixpath.join(folder, path))
        return self._exact.get(whole) or self._exact.get(whole.replace(":/", "://", 1), [])

    def _files(self, written: str, notebook: str, declared: Sequence[str]) -> list[str]:
        if written.startswith(BUILT_IN):
            return []
        if files := self._exact.get(written):
            return files
        path = slashed(unquote(urlsplit(written).path) if _is_url(written) else written)
        folder = posixpath.dirname(slashed(notebook))
        files = self._exactly(path, folder)
        if len(files) != 1 and (steps := _steps(path)):
            files = self._candidates(path, steps[-1], declared, folder)
            files = self._narrow(files, steps, folder)
        return files

    def _candidates(self, path: str, name: str, declared: Sequence[str], folder: str) -> list[str]:
        own = list(dict.fromkeys(self.datasets(declared)))
        slug, owner = _kaggle_dataset(path)
        ids = [each for each in declared if _KAGGLE_ID.fullmatch(each)]
        named = [
            d for d in self._named.get(slug or "", ()) if not owner or d.owner in (owner, None)
        ]
        if homes := [d for d in named if d in own] or _latest(named) or own:
            if slug and not named:
                # The first folder was not a dataset after all, unless the metadata says it is one.
                is_absent = any(each.endswith(f"/{slug}") for each in declared)
                has_unmatched = len(own) < sum(not each.startswith("version/") for each in ids)
                homes = [] if is_absent or has_unmatched else homes
            files = [f for home in homes for f in self._in_dataset.get((home.iri, name), ())]
            # An identifier that matches nothing here may stand for any dataset that has none.
            if files or named or len(ids) < len(declared):
                return list(dict.fromkeys(files))
        if slug and (in_folder := self._in_folder.get((slug, name))):
            files = in_folder
        elif "*" in name and len(name.partition(".")[0].replace("*", "")) > 2:
            pattern = "*".join(map(escape, name.split("*")))
            files = [
                f for n, some in self._by_name.items() if fnmatchcase(n, pattern) for f in some
            ]
        else:
            files = self._by_name.get(name, [])
        slugs = [slug] if slug else [d.rpartition("/")[2] for d in declared if d not in ids]
        if slugs:
            # The notebook says which dataset it means, so no other dataset's file will do.
            return [file for file in files if self._may_be_of(file, slugs, folder)]
        return [file for file in files if self._may_have_id(file, ids)] if ids else files

    def _may_be_of(self, file: str, slugs: Sequence[str], folder: str) -> bool:
        """Tell whether a file may be a copy from an absent dataset, kept for the notebook."""
        dataset, path = self._in_file[file][0].dataset, slashed(file)
        if dataset.names:
            return False
        *above, name = _steps(path)
        archive = _ARCHIVE.match(path)
        home = archive[0] if archive else posixpath.dirname(path)
        if f"{folder}/".startswith(f"{home}/") or not set(slugs).isdisjoint(above):
            return True
        is_download = archive and not _PACKED.sub("", home.lower()).endswith(name)
        if not is_download and not _COMMON_FILE.match(name):
            return True
        # `titanic/data/train.csv` is Titanic's, unless the notebook is in `titanic` too.
        pairs = zip(path.split("/"), folder.split("/"), strict=False)
        shared = list(takewhile(lambda pair: pair[0] == pair[1], pairs))
        for step in reversed(_steps("/".join(path.split("/")[len(shared) : -1]))):
            if not is_generic(step) and step != name:
                words = set(_WORD.findall(step))
                return any(words <= set(_WORD.findall(slug)) for slug in slugs)
        return True

    def _may_have_id(self, file: str, ids: Sequence[str]) -> bool:
        names = self._in_file[file][0].dataset.names
        own = {name.partition("/")[0] for name in names}
        wanted = {each.partition("/")[0] for each in ids}
        if "competitions" in own:
            return "competition" in wanted - own
        return not names or (wanted != {"competition"} and not {"dataset"} <= own & wanted)

    def _narrow(self, files: list[str], steps: list[str], folder: str) -> list[str]:
        """Keep the files whose folders agree most with the path, then those by the notebook."""
        if len(files) < 2:
            return files
        for step in reversed(steps[:-1]):
            inside = set(self._in_folder.get((step, steps[-1]), ()))
            files = [file for file in files if file in inside] or files
        near = [file for file in files if slashed(file).startswith(f"{folder}/")]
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


def database_name(path: str) -> str:
    """Return what code and the graph both call a database, or nothing if it is unknown."""
    server = _SERVER.match(path)
    name = server[1] if server else slashed(path).rpartition("/")[2]
    return "" if UNKNOWN in name or name == ":memory:" else name.lower()


def is_remote(path: str) -> bool:
    """Tell whether a path leads to published data, which the code at hand has not written."""
    return path.startswith((BUILT_IN, "http")) or _KAGGLE_INPUT.search(path) is not None


def _is_url(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9+]+://[^\[\]]*$", path, re.IGNORECASE) is not None


def slashed(path: str) -> str:
    return normalize("NFC", path.strip().replace("\\", "/"))


def _steps(path: str) -> list[str]:
    """The names along a path, without letter case and without the suffixes of packing."""
    steps = [_PACKED.sub("", step) for step in slashed(path).lower().split("/")]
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
