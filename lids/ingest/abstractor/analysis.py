"""From a file's bytes to its abstraction."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lids.errors import UnreadableFileError

from .cells import read_cells
from .interpreter import Interpreter
from .model import Notebook
from .outline import Outline
from .report import report


def abstract(content: bytes, suffix: str) -> Notebook:
    """Describe the notebook (".ipynb") or script (".py") whose bytes are `content`."""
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
