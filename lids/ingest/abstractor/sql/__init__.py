"""Static analysis of SQL. Importing this package loads sqlglot, so do that only on meeting SQL."""

from .parsing import Parsed, parse_script
from .script import abstract_script, abstract_view
from .statements import Effect, Session

__all__ = ["Effect", "Parsed", "Session", "abstract_script", "abstract_view", "parse_script"]
