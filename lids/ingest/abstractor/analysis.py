"""From a file's bytes to its abstraction."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from lids.errors import UnreadableFileError

from .cells import read_cells
from .interpreter import Interpreter
from .model import Notebook
from .outline import Outline
from .report import report


def abstract(content: bytes, suffix: str, name: str = "query") -> Notebook:
    """Describe the notebook (".ipynb") or script (".py", ".sql") whose bytes are `content`.

    `name` is the file's stem, by which a dbt model or a file of one query is known.
    """
    language, cells, sources = read_cells(content, suffix)
    if language == "sql":
        from .sql import abstract_script

        return abstract_script("".join(cells.values()), name)
    if language != "python":
        return Notebook((), (), {}, language)
    with _collector_paused():
        return replace(_analyse(cells, is_script=suffix.lower() == ".py"), sources=sources)


def _analyse(cells: dict[int, str], *, is_script: bool) -> Notebook:
    outline = Outline(cells, is_script=is_script)
    if is_script and outline.unparsed and not outline.steps:
        raise UnreadableFileError("no part of it is valid Python")
    return report(outline, Interpreter(outline).run())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Syntax trees stay alive to the end, so scanning them for garbage only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
