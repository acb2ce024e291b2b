"""The errors that a user can cause."""

import difflib
import re
from collections.abc import Iterable

# In a URL's login, also as `Path` folds it, and among its options or libpq's keywords.
_PASSWORD = re.compile(r"(\w:/+[^\s:/]*:)\S*(?=@)|(\b(?:\w*password|passwd|pwd)=)[^\s&;]+", re.I)


def mask_passwords(text: str) -> str:
    return _PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", text)


class _Masked(Exception):
    """Many messages repeat what they were given, and that may be a database's URL."""

    def __init__(self, *arguments: object) -> None:
        super().__init__(*(mask_passwords(a) if isinstance(a, str) else a for a in arguments))


class LidsError(_Masked):
    """Base of every error that bad input or a wrong call can raise."""


class UnreadableFileError(LidsError):
    """A file is not the table or notebook that it seems to be.

    The message is stored in the graph, so it gives the cause and never quotes the content.
    """


class UnknownGraphError(LidsError):
    """No graph has that name."""


class UnknownTableError(LidsError):
    """No table, or more than one, answers to that name."""


class GraphBusyError(LidsError):
    """Another process is writing to the graph."""


class GraphFormatError(LidsError):
    """The graph was stored in a format that this release does not read."""


class QueryError(LidsError):
    """A SPARQL query is malformed, or asks for something that is not allowed."""


class LidsWarning(_Masked, UserWarning):
    """Something in a table was left out, or could be read in two ways."""


def nearest(name: object, known: Iterable[object]) -> str:
    """Return a sentence to add to an error, with the known names that are most like `name`."""
    written = {text.casefold(): text for text in sorted(map(str, known))}
    wanted = str(name).casefold()
    close = difflib.get_close_matches(wanted, written, n=5)
    close += [text for text in written if wanted in text and text not in close]
    close = close[:5] or difflib.get_close_matches(wanted, written, cutoff=0)
    return f" The nearest are: {', '.join(written[text] for text in close)}." if close else ""


def needs_training_extra(error: ModuleNotFoundError) -> LidsError:
    return LidsError(
        f"Training needs {error.name}. Install LiDS with its extra: pip install '.[train]'."
    )
