"""Write a tour's files, and replace none that holds a user's work."""

import io
import json
import re
from pathlib import Path
from typing import Any

import nbformat

from ...errors import LidsError
from ...outputs import EXPLORATION_DIGEST, EXPLORATION_SUFFIXES, digest_cells, make_folder, writing
from ..exploration import Exploration
from .notebook import write_notebook
from .page import write_page
from .sections import Sections


def file_stem(name: str) -> str:
    """A sheet's name may hold anything."""
    safe = re.sub(r'[\x00-\x1f\ud800-\udfff<>:"/\\|?*]', "_", name).lstrip(".")
    return safe.encode()[:150].decode(errors="ignore") or "table"


def paths_in(folder: Path, name: str, *, source: Path | None, overwrite: bool) -> list[Path]:
    """Return where the notebook, page, JSON and data go, if they may."""
    stem = file_stem(name)
    paths = [folder / f"{stem}.{suffix}" for suffix in EXPLORATION_SUFFIXES]
    try:
        taken = [path for path in paths if path.exists()]
        if source and source.exists() and any(path.samefile(source) for path in taken):
            raise LidsError(f"Saving in {folder} would replace the table; choose another folder.")
    except OSError as error:
        raise LidsError(f"Cannot write to {folder}: {error.strerror}.") from error
    if taken and not overwrite and not _is_untouched(paths[0], paths[2]):
        raise LidsError(
            f"{taken[0]} is not as LiDS left it. Choose another folder, or overwrite it."
        )
    return paths


def save(
    exploration: Exploration, story: Sections, record: dict[str, Any], paths: list[Path]
) -> None:
    notebook = write_notebook(exploration, story, paths[-1].name)
    record = record | {EXPLORATION_DIGEST: digest_cells(notebook.cells)}
    data = io.BytesIO()
    explored = exploration.subject.source
    explored.frame.assign(**explored.strays).to_parquet(data, index=False)
    texts = [nbformat.writes(notebook) + "\n", write_page(exploration, story)]
    texts.append(json.dumps(record, indent=1, ensure_ascii=False, default=str) + "\n")
    contents = [*(text.encode(errors="replace") for text in texts), data.getvalue()]
    sources = [table.path for table in (explored.table, *explored.parents)]
    make_folder(paths[0].parent)
    for path, content in zip(paths, contents, strict=True):
        # An ingest knows these files by the record, as it knows those of earlier releases.
        with writing(path, sources, marked=False) as draft:
            draft.write_bytes(content)


def _is_untouched(notebook: Path, record: Path) -> bool:
    """Whether an earlier save wrote these files, and no cell has been edited since."""
    try:
        digest = json.loads(record.read_bytes())[EXPLORATION_DIGEST]
        return not notebook.exists() or digest == digest_cells(
            json.loads(notebook.read_bytes())["cells"]
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False
