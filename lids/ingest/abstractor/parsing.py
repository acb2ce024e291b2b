"""Parse a cell that may hold magics, shell lines or Python 2."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .newer_syntax import from_newer_python
from .source import STRING_OR_COMMENT, MaskedCode

MAX_CELL_CHARACTERS = 2_000_000
# IPython tokenizes the whole cell again for each magic, so their product is limited.
_MAX_MAGIC_WORK = 2_000_000
_MAGIC_SIGN = re.compile(r"^[ \t]*+[%!?]|=[ \t]*+[%!]|\?[ \t]*+$|^(?:>>>|In \[)", re.MULTILINE)
_AUTOMAGIC = re.compile(
    r"^(?=(?:pip|conda|cd|ls|cat|mkdir|run|matplotlib) +[^\s=(,])", re.MULTILINE
)
_PRINT_STATEMENT = re.compile(
    r"(^[ \t]*+|[:;][ \t]*+)print\b(?![ \t]*+(?:[(=]|$))[ \t]*+(?:>>)?", re.MULTILINE
)
_LEADING_COMMENTS = re.compile(r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+")
_OLD_EXCEPT = re.compile(r"^([ \t]*+except [\w.]++), *+(\w++):", re.MULTILINE)
_BLOCK_START = re.compile(r"^(?!(?:else|elif|except|finally)\b)[\w@%!]", re.MULTILINE)
_PYTHON_MAGICS = frozenset({"time", "timeit", "capture", "prun", "memit", "python", "python3"})
_OTHER_LANGUAGES = frozenset(
    {"r", "rr", "sparkr", "scala", "julia", "ruby", "perl", "cython", "stata", "sas", "octave"}
)
# Their bodies are not run. That of any other magic is analysed if it is Python.
_NOT_CODE = frozenset(
    {"html", "markdown", "md", "md-sandbox", "latex", "svg", "javascript", "js", "writefile"}
    | {"file", "script", "skip", "configure", "configure_spark", "fs", "run", "pip", "cmd"}
)
_SQL_MAGICS = frozenset({"sql", "sparksql", "bigquery", "dql", "read_sql", "hive"})
_SPARK_CONTEXT = re.compile(r"(?:-c|-l|--context|--language)[ =](\w++)")
_SQL_OPTIONS = re.compile(
    r"\s*+(?:(?P<database>\w[\w+]*+://\S*+)|(?:-o|--output)\s++(?P<output>\w++)|(?P<name>\w++)\s*+=?<<"
    r"|(?:-[cnsmrl]|--(?:save|with|alias|project|maxrows))\s++\S++|--?[a-z][\w-]*+)"
)
_DOES_SOMETHING = re.compile(r"\w\(|\w *+=[^=]|^import ", re.MULTILINE)
_TIMING_OPTIONS = re.compile(r"(?:-[nrp] ?\d+ +|-[a-z] +)*+")
_SHELL_MAGICS = frozenset({"bash", "sh", "shell", "system"})


@dataclass(frozen=True, slots=True)
class Magic:
    text: str  # as it is typed in a notebook
    python: str = ""  # code that the magic runs
    is_foreign: bool = False  # its body is in a language that is not analysed
    sql: str | None = None  # the end of `text`
    database: str = ""  # the URL of one to which it connects
    result: str = ""  # the variable that gets the result of the SQL


def parse(code: str) -> tuple[MaskedCode, list[ast.stmt]] | None:
    """Return the first reading of `code` that is valid Python, if any is."""
    if len(code) > MAX_CELL_CHARACTERS:
        return None
    with warnings.catch_warnings(action="ignore"):  # of invalid escapes and the like
        for reading in _readings(code):
            try:
                body = ast.parse(reading).body
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
            return MaskedCode(reading), body
    return None


def without_leading_comments(code: str) -> str:
    return _LEADING_COMMENTS.sub("", code, count=1)


def top_level_blocks(code: str) -> list[str]:
    """Split a script before each unindented line that can start a statement."""
    starts = [0, *(match.start() for match in _BLOCK_START.finditer(_blanked(code)))]
    return [code[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def as_magic(node: ast.stmt) -> Magic | None:
    """Recognise the call that IPython, or an export to a script, turns a magic into."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
            words = [str(arg.value) for arg in args if isinstance(arg, ast.Constant)]
        case ast.Assign([ast.Name(result)], ast.Call(_, [ast.Constant("sql"), _]) as call):
            magic = as_magic(ast.Expr(call))
            return magic and replace(magic, text=f"{result} = {magic.text}", result=result)
        case _:
            return None
    if method == "magic" and words:
        method, words = "run_line_magic", list(words[0].partition(" ")[::2])
    match method, words:
        case "system" | "getoutput", [command]:
            return Magic(f"!{command}")
        case "run_line_magic", [name, line] if name in _PYTHON_MAGICS:
            return Magic(f"%{name}", _TIMING_OPTIONS.sub("", line, count=1))
        case "run_line_magic", [name, line] if name in _SQL_MAGICS:
            return _sql_magic(f"%{name} {line}".rstrip(), line, None)
        case "run_line_magic", [name, line]:
            return Magic(f"%{name} {line}".rstrip())
        case "run_cell_magic", [name, line, body]:
            return _cell_magic(name, line, body)
    return None


def _cell_magic(name: str, line: str, body: str) -> Magic:
    head, kind = f"%%{name} {line}".rstrip(), name.lower()
    if kind == "spark" and (context := _SPARK_CONTEXT.search(line)):
        kind = context[1].lower()
    if kind in _SQL_MAGICS:
        return _sql_magic(f"{head}\n{body}".rstrip(), line, body)
    if kind in _SHELL_MAGICS:
        return Magic(f"{head}\n{body}".rstrip())
    if kind in _PYTHON_MAGICS:
        return Magic(head, body)
    if kind in _NOT_CODE or not body.strip():
        return Magic(head)
    if kind in _OTHER_LANGUAGES or not parse(body):
        return Magic(head, is_foreign=True)
    return Magic(head, body if _DOES_SOMETHING.search(body) else "")


def _sql_magic(text: str, line: str, body: str | None) -> Magic:
    """The line may hold a connection, options, a variable for the result, and the query's start."""
    given: dict[str, str] = {}
    while option := _SQL_OPTIONS.match(line):
        given |= {name: value for name, value in option.groupdict().items() if value}
        line = line[option.end() :]
    line = line.strip()
    if line.isidentifier() and line.lower() not in ("select", "with"):
        given["name"], line = line, ""
    sql = line if body is None else f"{line}\n{body}" if line else body
    result = given.get("output") or given.get("name", "")
    return Magic(text, sql=sql, database=given.get("database", ""), result=result)


def _readings(code: str) -> Iterator[str]:
    yield code
    code = _AUTOMAGIC.sub("%", textwrap.dedent(without_leading_comments(code)))
    if 0 < len(_MAGIC_SIGN.findall(code)) * len(code) <= _MAX_MAGIC_WORK:
        code = _without_magics(code)
    yield code
    if (newer := from_newer_python(code)) != code:
        yield newer
    yield _from_python2(code)
    # Text pasted from web pages and word processors.
    yield _from_python2(code.replace("\xa0", " ").replace("\ufeff", "").expandtabs(8))


def _without_magics(code: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(code)
    except (SyntaxError, RuntimeError, IndexError, ValueError):
        return code


def _blanked(code: str) -> str:
    """Blank out comments and strings, keeping every offset."""
    return STRING_OR_COMMENT.sub(
        lambda match: (" " if match[0][0] == "#" else '"') * len(match[0]), code
    )


def _from_python2(code: str) -> str:
    blanked = _blanked(code)
    pieces, done = [], 0
    for match in _PRINT_STATEMENT.finditer(blanked):
        if match.start() >= done:
            end = _statement_end(blanked, match.end())
            pieces += [code[done : match.end(1)], "print(", code[match.end() : end], ")"]
            done = end
    return _OLD_EXCEPT.sub(r"\1 as \2:", "".join([*pieces, code[done:]]))


def _statement_end(blanked: str, start: int) -> int:
    depth, end = 0, start
    for place in range(start, len(blanked)):
        character = blanked[place]
        if depth <= 0 and character in ";\n" and blanked[place - 1] != "\\":
            break
        depth += (character in "([{") - (character in ")]}")
        if not character.isspace():
            end = place + 1
    return end
