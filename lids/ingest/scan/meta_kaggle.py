"""Look notebooks up in Meta Kaggle, whose tables are streamed and never held whole."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

import msgspec

from ...tables.failures import cause
from ...tables.location import Location
from .entries import DatasetFacts, NotebookFacts
from .metadata import notebook_url, to_date, to_integer, to_number, to_text, unique
from .walk import Found, Parts

MARKERS = {"KernelVersions.csv", "Kernels.csv"}
_TABLE = re.compile(
    r"(?:Competition(?:s|Tags)|Datasources|Dataset(?:s|Tags|Tasks|TaskSubmissions|Versions|Votes)"
    r"|Episode(?:s|Agents)|Forum(?:s|Topics|Messages|MessageVotes|MessageReactions)"
    r"|Kernel(?:s|AcceleratorTypes|Languages|Tags|Votes|Versions|Version[A-Z][A-Za-z]+)"
    r"|Model(?:s|Tags|Variations|VariationVersions|Versions|Votes)|Organizations|Submissions"
    r"|Tags|Team(?:s|Memberships)|User(?:s|Achievements|Followers|Organizations))\.csv"
)

Row = Mapping[str, str]
_NO_ROW: Row = {}


class Lookup(msgspec.Struct):
    notebooks: dict[str, NotebookFacts] = {}  # by version id
    datasets: dict[str, DatasetFacts] = {}  # by handle
    failures: dict[str, str] = {}  # by table's file name
    superseded: set[str] = set()  # versions of a notebook of which a later one is at hand


def is_meta_table(parts: Parts, meta_folder: Parts | None) -> bool:
    """Tell Meta Kaggle's own tables from what a user keeps beside them."""
    return parts[:-1] == meta_folder and _TABLE.fullmatch(parts[-1]) is not None


def version_id(parts: Parts) -> str | None:
    """Return the id of a file that lies where Meta Kaggle Code would put it."""
    stem = parts[-1].rpartition(".")[0]
    if len(parts) < 3 or not (stem.isascii() and stem.isdigit()):
        return None
    padded = stem.zfill(10)
    return stem.lstrip("0") if parts[-3:-1] == (padded[:4], padded[4:7]) else None


class MetaKaggle:
    def __init__(self, tables: Iterable[Found]) -> None:
        self._tables = {found.location.stem: found.location for found in tables}
        self._lookup = Lookup()

    def kernels(self) -> Iterator[tuple[str, str]]:
        """Yield each version's id with that of its notebook. `look_up` reports any damage."""
        with suppress(OSError, ValueError, KeyError, EOFError, csv.Error):
            for row in _matching_rows(self._tables["KernelVersions"], "Id", None, ["ScriptId"]):
                yield row.get("Id", ""), row.get("ScriptId", "")

    def look_up(self, ids: Collection[str]) -> Lookup:
        versions = self._by_id(
            "KernelVersions", ids, "ScriptId AuthorUserId Title CreationDate ScriptLanguageId"
        )
        kernel_ids = _values(versions.values(), "ScriptId")
        kernels = self._by_id(
            "Kernels", kernel_ids, "CurrentUrlSlug TotalVotes CurrentKernelVersionId"
        )
        self._lookup.superseded = _superseded(versions, kernels)
        ids = versions.keys() - self._lookup.superseded
        versions = {key: versions[key] for key in sorted(ids)}
        languages = self._by_id(
            "KernelLanguages", _values(versions.values(), "ScriptLanguageId"), "DisplayName"
        )
        tagged = self._grouped("KernelTags", "KernelId", kernel_ids, "TagId")
        tags = self._by_id("Tags", _values(_flat(tagged), "TagId"), "Name")
        submissions = self._grouped(
            "Submissions",
            "SourceKernelVersionId",
            ids,
            "PublicScoreFullPrecision PrivateScoreFullPrecision",
        )
        sources, users = self._sources(ids, _values(versions.values(), "AuthorUserId"))
        for key, version in versions.items():
            kernel = kernels.get(version.get("ScriptId", ""), _NO_ROW)
            author = users.get(version.get("AuthorUserId", ""), _NO_ROW).get("UserName")
            language = languages.get(version.get("ScriptLanguageId", ""), _NO_ROW)
            own_tags = _values(tagged.get(version.get("ScriptId", ""), []), "TagId")
            self._lookup.notebooks[key] = NotebookFacts(
                title=to_text(version.get("Title")),
                author=to_text(author),
                date=to_date(version.get("CreationDate")),
                votes=to_integer(kernel.get("TotalVotes")),
                score=_best_score(submissions.get(key, []), sources[key]),
                url=notebook_url(author, kernel.get("CurrentUrlSlug")),
                tags=unique(tags.get(tag, _NO_ROW).get("Name") for tag in own_tags),
                sources=unique(facts.handle for facts in sources[key]),
                language=language.get("DisplayName", "").lower() or None,
            )
        return self._lookup

    def _sources(
        self, ids: Collection[str], author_ids: set[str]
    ) -> tuple[dict[str, list[DatasetFacts]], dict[str, Row]]:
        """Return each version's sources, and the users among authors and owners."""
        entered = self._grouped(
            "KernelVersionCompetitionSources", "KernelVersionId", ids, "SourceCompetitionId"
        )
        competitions = self._by_id(
            "Competitions",
            _values(_flat(entered), "SourceCompetitionId"),
            "Slug Title EvaluationAlgorithmIsMax EnabledDate",
        )
        used = self._grouped(
            "KernelVersionDatasetSources", "KernelVersionId", ids, "SourceDatasetVersionId"
        )
        editions = self._by_id(
            "DatasetVersions",
            _values(_flat(used), "SourceDatasetVersionId"),
            "DatasetId Slug Title LicenseName",
        )
        datasets = self._by_id(
            "Datasets",
            _values(editions.values(), "DatasetId"),
            "OwnerUserId OwnerOrganizationId TotalVotes CreationDate",
        )
        users = self._by_id(
            "Users", author_ids | _values(datasets.values(), "OwnerUserId"), "UserName"
        )
        organisations = self._by_id(
            "Organizations", _values(datasets.values(), "OwnerOrganizationId"), "Slug"
        )
        known = {("SourceCompetitionId", k): _competition(k, r) for k, r in competitions.items()}
        for key, edition in editions.items():
            dataset = datasets.get(edition.get("DatasetId", ""), _NO_ROW)
            owner = organisations.get(dataset.get("OwnerOrganizationId", ""), _NO_ROW).get("Slug")
            owner = owner or users.get(dataset.get("OwnerUserId", ""), _NO_ROW).get("UserName")
            known["SourceDatasetVersionId", key] = DatasetFacts(
                slug=to_text(edition.get("Slug")),
                owner=to_text(owner),
                title=to_text(edition.get("Title")),
                licences=unique([edition.get("LicenseName")]),
                votes=to_integer(dataset.get("TotalVotes")),
                date=to_date(dataset.get("CreationDate")),
                ids=(f"dataset/{edition.get('DatasetId')}", f"version/{key}"),
            )
        # Later versions have larger ids, and their facts win.
        for _, facts in sorted(known.items(), key=lambda item: item[0][1].zfill(20)):
            if facts.handle:
                earlier = self._lookup.datasets.get(facts.handle, facts)
                self._lookup.datasets[facts.handle] = facts.over(earlier)
        sources: dict[str, list[DatasetFacts]] = defaultdict(list)
        for row in (*_flat(entered), *_flat(used)):
            sources[row["KernelVersionId"]] += [known[i] for i in row.items() if i in known]
        return sources, users

    def _by_id(self, table: str, ids: Collection[str], columns: str) -> dict[str, Row]:
        return {key: rows[0] for key, rows in self._grouped(table, "Id", ids, columns).items()}

    def _grouped(
        self, table: str, key: str, wanted: Collection[str], columns: str
    ) -> dict[str, list[Row]]:
        """A table that is absent or damaged costs only the facts that it would have given."""
        groups = defaultdict(list)
        if (location := self._tables.get(table)) and wanted:
            try:
                for row in _matching_rows(location, key, wanted, columns.split()):
                    groups[row[key]].append(row)
            except (OSError, ValueError, KeyError, EOFError, csv.Error) as error:
                self._lookup.failures[location.name] = cause(error)
        return groups


def _superseded(versions: Mapping[str, Row], kernels: Mapping[str, Row]) -> set[str]:
    """A notebook counts once: in its current version or, without that, in the last one here."""
    by_kernel = defaultdict(list)
    for key, version in versions.items():
        by_kernel[version.get("ScriptId") or f"version {key}"].append(key)
    superseded: set[str] = set()
    for kernel, keys in by_kernel.items():
        current = kernels.get(kernel, _NO_ROW).get("CurrentKernelVersionId")
        kept = current if current in keys else max(keys, key=int)
        superseded.update(key for key in keys if key != kept)
    return superseded


def _matching_rows(
    location: Location, key: str, wanted: Collection[str] | None, columns: list[str]
) -> Iterable[Row]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    names, keys = [key, *columns], pa.array(wanted or (), pa.string())
    with location.on_disk() as path:
        batches = pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(block_size=8 << 20),
            pyarrow.csv.ParseOptions(newlines_in_values=True, invalid_row_handler=lambda _: "skip"),
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                include_missing_columns=True,
                column_types=dict.fromkeys(names, pa.string()),
            ),
        )
        for batch in batches:
            # Keys that can be blank come out of pandas as 12.0.
            ids = pc.replace_substring(batch[key], ".0", "")
            for row in (batch.filter(pc.is_in(ids, keys)) if wanted else batch).to_pylist():
                yield {
                    name: cell.removesuffix(".0") if name.endswith("Id") else cell
                    for name, cell in row.items()
                    if cell
                }


def _competition(key: str, row: Row) -> DatasetFacts:
    is_max = row.get("EvaluationAlgorithmIsMax", "").lower()
    return DatasetFacts(
        slug=to_text(row.get("Slug")),
        is_competition=True,
        title=to_text(row.get("Title")),
        date=to_date(row.get("EnabledDate")),
        ids=(f"competition/{key}",),
        is_lower_better=is_max in ("false", "0") if is_max else None,
    )


def _best_score(submissions: list[Row], sources: list[DatasetFacts]) -> float | None:
    best = min if any(facts.is_lower_better for facts in sources) else max
    for board in ("PrivateScoreFullPrecision", "PublicScoreFullPrecision"):
        scores = (to_number(row.get(board)) for row in submissions)
        if (score := best((s for s in scores if s is not None), default=None)) is not None:
            return score
    return None


def _values(rows: Iterable[Row], column: str) -> set[str]:
    return {row[column] for row in rows if column in row}


def _flat(groups: Mapping[str, list[Row]]) -> list[Row]:
    return [row for rows in groups.values() for row in rows]
