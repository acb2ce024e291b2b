"""From a file's bytes to its abstraction."""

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
    outline = Outline(cells, is_script=is_script)
    if is_script and outline.unparsed and not outline.steps:
        raise UnreadableFileError("no part of it is valid Python")
    return report(outline, Interpreter(outline).run())
