"""Read the small JSON files that Kaggle's tools and KGLiDS write beside data and code."""

import json
import math
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from ...errors import UnreadableFileError
from ...ontology.triples import storable
from ...tables.location import Location
from .entries import DatasetFacts, NotebookFacts

DATASET_FILE = "dataset-metadata.json"
KERNEL_FILE = "kernel-metadata.json"
PIPELINE_FILE = "pipeline_info.json"
METADATA_FILES = (DATASET_FILE, KERNEL_FILE, PIPELINE_FILE)

_LARGEST_BYTES = 16 << 20

Json = dict[str, Any]


def read_metadata(location: Location) -> Json:
    try:
        content = json.loads(location.read(_LARGEST_BYTES))
        if isinstance(content, str):  # version 1.7.4 of the CLI encodes it twice
            content = json.loads(content)
    except (ValueError, RecursionError):
        raise UnreadableFileError("it is not valid JSON") from None
    if not isinstance(content, dict):
        raise UnreadableFileError("it is not a JSON object")
    return content


def dataset_facts(content: Json) -> DatasetFacts:
    info = content["info"] if isinstance(content.get("info"), dict) else content
    owner, slug = _split_id(content)
    number = to_integer(info.get("datasetId", content.get("id_no")))
    about = info.get("subtitle"), info.get("description")
    return DatasetFacts(
        slug=to_text(info.get("datasetSlug")) or slug,
        owner=to_text(info.get("ownerUser")) or owner,
        title=to_text(info.get("title")),
        description="\n".join(filter(None, map(to_text, about))) or None,
        licences=_names(info.get("licenses")),
        tags=_names(info.get("keywords")),
        votes=to_integer(info.get("totalVotes")),
        ids=(f"dataset/{number}",) if number else (),
    )


def listed_files(content: Json) -> tuple[str, ...]:
    """Return the files that a dataset's metadata says it has."""
    info = content["info"] if isinstance(content.get("info"), dict) else content
    return _names(info.get("data")) + _names(info.get("resources"), "path")


def kernel_facts(content: Json) -> NotebookFacts:
    owner, slug = _split_id(content)
    sources = [
        f"{kind}s/{'/'.join(name.split('/')[:2])}".lower()
        for kind in ("dataset", "competition")
        for name in _names(content.get(f"{kind}_sources"))
    ]
    return NotebookFacts(
        title=to_text(content.get("title")),
        author=owner,
        url=notebook_url(owner, slug),
        tags=_names(content.get("keywords")),
        sources=tuple(sources),
        language=(to_text(content.get("language")) or "").lower() or None,
    )


def pipeline_facts(content: Json) -> NotebookFacts:
    score = to_number(content.get("score"))
    # The KGLiDS script that writes no tags draws the score at random from this range.
    if "tags" not in content and score is not None and 0.5 <= score <= 1:
        score = None
    return NotebookFacts(
        title=to_text(content.get("title")),
        author=to_text(content.get("author")),
        date=to_date(content.get("date")),
        votes=to_integer(content.get("votes")),
        score=score,
        url=to_text(content.get("url")),
        tags=_names(content.get("tags")),
    )


def notebook_url(owner: str | None, slug: str | None) -> str | None:
    return f"https://www.kaggle.com/code/{owner}/{slug}" if owner and slug else None


def to_text(value: Any) -> str | None:
    return storable(value.strip()) or None if isinstance(value, str) else None


def to_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def to_integer(value: Any) -> int | None:
    number = to_number(value)
    return int(number) if number is not None and abs(number) < 2**53 else None


def to_date(value: Any) -> str | None:
    """Return ISO 8601, which sorts as text, from that or from Meta Kaggle's format."""
    text = to_text(value) or ""
    layout = "%m/%d/%Y %H:%M:%S" if " " in text else "%m/%d/%Y"
    try:
        moment = datetime.strptime(text, layout) if "/" in text else datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.isoformat()


def unique(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, texts))))


def _names(values: Any, key: str = "name") -> tuple[str, ...]:
    listed = values if isinstance(values, list) else []
    return unique(to_text(v.get(key) if isinstance(v, dict) else v) for v in listed)


def _split_id(content: Json) -> tuple[str | None, str | None]:
    owner, _, slug = (to_text(content.get("id")) or "").partition("/")
    return (owner, slug) if slug else (None, None)
