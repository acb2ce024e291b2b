"""A column's profile as the values of properties, and back. Each field is named here once."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from pyoxigraph import NamedNode

from ..ontology.terms import DATA, SCHEMA
from ..profiler.profile import ColumnProfile
from ..tables.format import COMMA, DATE_ORDERS, DAY_FIRST, MONTH_FIRST, POINT, YEAR_FIRST, Format
from ..tables.roles import Role

_FORMAT = {
    "type": DATA.hasDataType,
    "unit": DATA.hasUnit,
    "notation": DATA.hasNotation,
    "first_year": DATA.hasFirstYear,
    "offset": DATA.hasUtcOffset,
}
_PROFILE = {
    "declared": DATA.hasDeclaredDataType,
    "entity_kind": DATA.hasEntityKind,
    "sensitivity": DATA.hasSensitivity,
    "sensitive_kind": DATA.hasSensitiveKind,
    "declared_sensitivity": DATA.hasDeclaredSensitivity,
    "total": DATA.hasTotalValueCount,
    "distinct": DATA.hasDistinctValueCount,
    "missing": DATA.hasMissingValueCount,
    "minimum": DATA.hasMinValue,
    "maximum": DATA.hasMaxValue,
    "mean": DATA.hasMeanValue,
    "median": DATA.hasMedianValue,
    "iqr": DATA.hasInterquartileRange,
    "deviation": DATA.hasStandardDeviation,
    "skew": DATA.hasSkew,
    "true_ratio": DATA.hasTrueRatio,
    "serial_correlation": DATA.hasSerialCorrelation,
    "stored_sketch": DATA.hasValueSketch,
    "word_sketch": DATA.hasWordSketch,
    "embedding": DATA.hasEmbedding,
    "label_embedding": DATA.hasLabelEmbedding,
}
_UNLESS_ZERO = {"infinite": DATA.hasInfiniteValueCount, "strays": DATA.hasStrayValueCount}
_WORDS = "words"


def column_facts(column: ColumnProfile) -> dict[NamedNode, Sequence[Any]]:
    """Return the values of each property that a profile can give a column."""
    format = column.format
    false_word, true_word = format.truth_words or (None, None)
    unusual = {COMMA, MONTH_FIRST, YEAR_FIRST} & {format.decimal_mark, format.date_order}
    facts = {
        **{term: getattr(format, field) for field, term in _FORMAT.items()},
        **{term: getattr(column, field) for field, term in _PROFILE.items()},
        **{term: getattr(column, field) or None for field, term in _UNLESS_ZERO.items()},
        DATA.hasSpelling: _WORDS if format.truth_words else min(unusual, default=None),
        DATA.hasFalseWord: false_word,
        DATA.hasTrueWord: true_word,
        DATA.hasRole: column.role and column.role.value,
        DATA.hasFrequentValueCounts: _json(column.frequent),
        DATA.hasHistogram: _json(column.histogram),
        DATA.hasExamples: _json(column.examples),
    }
    return {
        **{predicate: () if value is None else (value,) for predicate, value in facts.items()},
        DATA.hasFrequentValue: [value for value, _ in column.frequent if isinstance(value, str)],
        DATA.hasMissingToken: format.missing_tokens,
        DATA.hasFlag: column.flags,
        DATA.hasEstimated: column.estimated,
    }


def profile_fields(facts: Mapping[str, list[Any]]) -> dict[str, Any]:
    """Return the fields of a profile, given the values of each property by its IRI."""

    def one(term: NamedNode, default: Any = None) -> Any:
        return facts[term.value][0] if term.value in facts else default

    def every(term: NamedNode) -> tuple[Any, ...]:
        return tuple(sorted(facts.get(term.value, ())))

    variant, flags, role = one(DATA.hasSpelling), every(DATA.hasFlag), one(DATA.hasRole)
    is_undecided = one(DATA.hasDataType) == "date" and "ambiguous" in flags
    words = one(DATA.hasFalseWord, "False"), one(DATA.hasTrueWord, "True")
    format = Format(
        decimal_mark=COMMA if variant == COMMA else POINT,
        date_order=None if is_undecided else variant if variant in DATE_ORDERS else DAY_FIRST,
        truth_words=words if variant == _WORDS else None,
        missing_tokens=every(DATA.hasMissingToken),
        is_declared=one(DATA.hasDeclaredDataType) is not None,
        **{field: one(term) for field, term in _FORMAT.items()},
    )
    return {
        **{field: one(term) for field, term in _PROFILE.items()},
        **{field: one(term, 0) for field, term in _UNLESS_ZERO.items()},
        "name": one(SCHEMA.name),
        "format": format,
        "role": role and Role(role),
        "flags": flags,
        "estimated": every(DATA.hasEstimated),
        "frequent": tuple(map(tuple, msgspec.json.decode(one(DATA.hasFrequentValueCounts, "[]")))),
        "examples": tuple(msgspec.json.decode(one(DATA.hasExamples, "[]"))),
        "histogram": tuple(msgspec.json.decode(one(DATA.hasHistogram, "[]"))),
    }


def _json(values: Sequence[object]) -> str | None:
    return msgspec.json.encode(values).decode() if values else None
