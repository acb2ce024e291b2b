"""What the methods and functions of strings and paths return."""

import posixpath
import re

from .pieces import MAX_TEXT, as_text, built, concatenate, join_path
from .trace import Invocation
from .values import HOLE, MAX_ITEMS, Text, Value, as_names

_PERCENT_FIELD = re.compile(r"%(?:\((\w++)\))?([-+ #0]*+\d{0,2}(?:\.\d{1,2})?[a-z%])")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{([^{}:!]*+)(?:![rsa])?(?::([^{}]*+))?\}")
_PLAIN_METHODS = frozenset(
    {"lower", "upper", "title", "capitalize", "strip", "lstrip", "rstrip", "removesuffix"}
    | {"removeprefix", "startswith", "endswith", "split", "rsplit"}
)
_SAME_PATH = frozenset(
    {"abspath", "realpath", "normpath", "expanduser", "expandvars", "relpath", "fspath", "str"}
    | {"resolve", "absolute", "as_posix", "open", "urlopen", "encode", "decode", "text"}
)
_PATH_CLASSES = frozenset({"Path", "PurePath", "PosixPath", "WindowsPath", "PureWindowsPath"})


def percent_format(template: Text, operand: Value) -> Text:
    values = operand if isinstance(operand, list) else [operand]
    remaining = iter(values)

    def fill(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        value = operand.get(field[1]) if isinstance(operand, dict) else next(remaining, None)
        return as_text(value, field[2])[:MAX_TEXT]

    return built(_PERCENT_FIELD.sub(fill, template[: MAX_TEXT + 1]), [template, *values])


def _brace_format(template: Text, call: Invocation) -> Text:
    remaining = iter(call.args)

    def fill(field: re.Match[str]) -> str:
        name = field[1]
        if name is None:
            return field[0][0]
        position = int(name) if name.isdecimal() and len(name) < 4 else None
        value = call.get(position, name) if name else next(remaining, None)
        return as_text(value, field[2] or "")[:MAX_TEXT]

    content = _BRACE_FIELD.sub(fill, template[: MAX_TEXT + 1])
    return built(content, [template, *call.args, *call.keywords.values()])


def attribute(text: Text, name: str) -> Value:
    """Return the `parent`, `name` or `stem` of a path."""
    folder, file = posixpath.split(text)
    if name == "parent":
        return built(folder or HOLE, [text], is_path=True)
    return built(file if name == "name" else posixpath.splitext(file)[0], [text])


def method(text: Text, call: Invocation) -> Value:
    first, words = call.get(0), as_names(call.args)
    match call.name:
        case "format":
            return _brace_format(text, call)
        case "join" if isinstance(first, list) and len(text) <= MAX_TEXT:
            return built(text.join(as_text(item)[:MAX_TEXT] for item in first), [text, *first])
        case "joinpath":
            return join_path([text, *call.args], is_path=True)
        case "with_suffix":
            return built(posixpath.splitext(text)[0] + as_text(first), [text], is_path=True)
        case "with_name":
            return join_path([posixpath.dirname(text), first], is_path=True)
        case "glob" | "rglob" | "iterdir":
            return _files(join_path([text, first]), is_path=True)
        case "replace" if words and len(words) == 2 and len(text) * len(words[1]) < MAX_TEXT**1.5:
            return built(text.replace(words[0], words[1]), [text, *call.args])
        case name if name in _SAME_PATH:
            return text
        case name if name in _PLAIN_METHODS and words is not None and HOLE not in text:
            try:
                result = getattr(str(text[:MAX_TEXT]), name)(*words)
            except (TypeError, ValueError):
                return None
            if isinstance(result, list):
                return [built(piece, [text]) for piece in result[:MAX_ITEMS]]
            return built(result, [text]) if isinstance(result, str) else result
    return None


def function(full_name: str, call: Invocation) -> Value:
    """Model the library functions that make paths."""
    first, library = call.get(0), full_name.partition(".")[0]
    match library, call.name:
        case "os" | "posixpath", "join":
            return join_path(call.args)
        case "os", "dirname" if isinstance(first, str):
            return built(posixpath.dirname(first) or HOLE, [first])
        case "os", "basename" if isinstance(first, Text):
            return attribute(first, "name")
        case "os", "getenv" | "get":
            return call.get(1, "default")
        case "glob", "glob" | "iglob":
            return _files(first)
        case "urllib", "urljoin":
            return concatenate(call.args)
        case "pathlib", "cwd" | "home":
            return built(HOLE, (), is_path=True)
        case _, name if name in _PATH_CLASSES:
            return join_path(call.args, is_path=True)
        case "builtin", "str" if type(first) is int:
            return concatenate([first])
        case _, name if name in _SAME_PATH and isinstance(first, Text):
            return built(first, [first])
        case "kagglehub", "dataset_download":
            return kaggle_path("datasets", call.get(0, "handle"), call.get(1, "path"))
        case "kagglehub", "competition_download":
            return kaggle_path("competitions", call.get(0, "handle"), call.get(1, "path"))
    return None


def kaggle_path(section: str, handle: Value, file: Value) -> Text:
    """Spell a kagglehub download as the path that it has on Kaggle itself."""
    folder = f"/kaggle/input/{section}/{as_text(handle).partition('/versions/')[0]}"
    return join_path([folder, file] if isinstance(file, str) and file else [folder])


def _files(pattern: Value, *, is_path: bool = False) -> list[Value]:
    return [built(as_text(pattern).replace("*", HOLE), [pattern], is_path=is_path)]
