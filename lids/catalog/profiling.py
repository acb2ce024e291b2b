"""Profile the tables of one source under the types that a user declared. Knows no store."""

import warnings
from collections.abc import Sequence
from typing import Any

from ..errors import LidsError, LidsWarning, nearest
from ..profiler.conclusions import with_stray_cells
from ..profiler.profile import TableProfile
from ..profiler.profiling import profile_table
from ..tables.location import split_suffix
from ..tables.opening import file_name, is_path, wrap_read_errors
from ..tables.options import Types
from ..tables.readers import TableReader
from .type_rules import TypeRule, declared_types, flatten_types


def profile_readers(
    source: Any,
    readers: Sequence[TableReader],
    types: Types | None,
    earlier: Sequence[TypeRule] = (),
    for_search: bool = False,
) -> list[TableProfile]:
    """Profile the tables opened from `source`, and warn of doubts. `types` overrule `earlier`."""
    rules = [TypeRule("", *rule) for rule in flatten_types(types or {})]
    name, profiles = file_name(source) if is_path(source) else "", []
    for reader in readers:
        names = [name, split_suffix(name)[0], reader.member]
        with wrap_read_errors(source):
            declared = declared_types(names, earlier, rules)
            profiles.append(profile_table(reader, declared, sketches=for_search))
        for warning in with_stray_cells(profiles[-1]):
            prefix = f"{reader.member}: " if reader.member else ""
            warnings.warn(prefix + warning, LidsWarning, stacklevel=3)
    columns = [column.name for profile in profiles for column in profile.columns]
    for rule in rules:
        if rule.column not in columns and not for_search:
            raise LidsError(f"There is no column {rule.column!r}.{nearest(rule.column, columns)}")
    return profiles
