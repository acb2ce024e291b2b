"""Add to a profile what the models make of it: the kinds of text, and the embeddings."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .encoders import Encoders
from .profile import ColumnProfile, TableProfile

EMBEDDED_TYPES = ("int", "float", "date", "named_entity", "natural_language_text", "string")
EMBEDDING_SIZE = 300


def with_text_types(profile: TableProfile, encoders: Encoders) -> TableProfile:
    """Divide `string` into names, natural language and the rest."""

    def classify(column: ColumnProfile) -> ColumnProfile:
        is_plain = not {"empty", "nested", "binary"} & set(column.flags)
        if column.type != "string" or column.declared or not is_plain:
            return column
        column_type, kind = encoders.classify_text(column.name, column.distinct_sample)
        return replace(column, type=column_type, entity_kind=kind)

    return replace(profile, columns=tuple(map(classify, profile.columns)))


def with_embeddings(profile: TableProfile, encoders: Encoders) -> TableProfile:
    columns = (
        replace(column, embedding=encoders.embed_column(column.type, column.sample))
        for column in profile.columns
    )
    return replace(profile, columns=tuple(columns))


def embed_table(profile: TableProfile) -> NDArray[np.float32] | None:
    """Join the mean embedding of each type, with zeros for a type that the table lacks."""
    means = np.zeros((len(EMBEDDED_TYPES), EMBEDDING_SIZE), np.float32)
    for row, wanted in enumerate(EMBEDDED_TYPES):
        of_type = [c.embedding for c in profile.columns if c.type == wanted]
        if embeddings := [embedding for embedding in of_type if embedding is not None]:
            means[row] = np.mean(embeddings, axis=0)
    return means.ravel() if means.any() else None
