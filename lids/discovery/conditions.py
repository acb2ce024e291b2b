"""Find tables by patterns in the names of their columns, as KGLiDS does."""

import re
from collections.abc import Sequence

from ..errors import LidsError
from ..profiler.encoders import split_words

Conditions = str | Sequence[str | Sequence[str]]


def names_meeting(conditions: Conditions, names: set[str]) -> list[set[str]]:
    """Return for each condition the names, or their labels, that one of its patterns occurs in."""
    groups = [[each] if isinstance(each, str) else each for each in _listed(conditions)]
    texts = {name: (name, " ".join(split_words(name))) for name in names}
    met = []
    for group in groups:
        patterns = [_compile(pattern) for pattern in _listed(group)]
        met.append(
            {
                name
                for pattern in patterns
                for name, (exact, label) in texts.items()
                if pattern.search(exact) or pattern.search(label)
            }
            | names.intersection(group)
        )
    return met


def _listed(conditions: Conditions) -> Sequence[str | Sequence[str]]:
    if not conditions or not isinstance(conditions, Sequence):
        raise LidsError("Give conditions such as ['age', ['wage', 'salary']]: and, then or.")
    return [conditions] if isinstance(conditions, str) else conditions


def _compile(pattern: object) -> re.Pattern[str]:
    if not isinstance(pattern, str):
        raise LidsError(f"A pattern is text, and {pattern!r} is not.")
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error:  # a name such as `size (cm` is meant as it stands
        return re.compile(re.escape(pattern), re.IGNORECASE)
