"""From a file's bytes to its abstraction."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lids.errors import UnreadableFileError

from .cells import read_cells, read_script
from .interpreter import Interpreter
from .model import Notebook
from .outline import Outline
from .report import report


def abstract(content: bytes, suffix: str, name: str = "query") -> Notebook:
    """Describe the notebook (".ipynb") or script (".py", ".sql") whose bytes are `content`.

    `name` is the file's stem, by which a dbt model or a file of one query is known.
    """
    if suffix.lower() == ".sql":
        from .sql import abstract_script

        return abstract_script(read_script(content), name)
    language, cells = read_cells(content, suffix)
    if language != "python":
        return Notebook((), (), {}, language)
    is_script = suffix.lower() == ".py"
    with _collector_paused():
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
