"""Choose the primary and foreign keys of a database together."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..arrays import Floats
from ..evidence import Evidence
from ..findings import Key
from ..models import Models
from .foreign import choose_foreign, composite_options
from .foreign_features import References
from .primary import choose_primary, primary_options


def find_keys(
    evidence: Evidence, models: Models, scores: Floats, exact: Floats, *, verified: bool
) -> list[Key]:
    """`scores` rates each candidate as a foreign key, and `exact` is its share of matching rows."""
    schema, candidates = evidence.schema, evidence.candidates
    contents = evidence.contents if verified else None
    options = evidence.primary if verified else primary_options(schema, evidence.roles, None)
    rated = models.score_as_primary(options.features)
    primary = choose_primary(schema, options, rated, contents)
    if not len(candidates):
        return primary
    foreign = References(evidence, scores, exact).choose(primary, verified=verified)
    if not verified:
        return primary + choose_foreign(foreign)
    foreign = _with_composite(evidence, models, primary, foreign)
    return [_completed(key, foreign, evidence) for key in primary] + foreign


def _with_composite(
    evidence: Evidence, models: Models, primary: list[Key], single: list[Key]
) -> list[Key]:
    wide = composite_options(evidence.schema, evidence.candidates, primary, evidence.contents)
    scores = models.score_as_composite(wide.features).tolist()
    keys = [replace(key, score=score) for key, score in zip(wide.keys, scores, strict=True)]
    seldom_repeated = {key for at, key in enumerate(keys) if wide.features["uniqueness"][at] > 0.4}
    chosen = choose_foreign(single + keys)
    return [k for k in chosen if not (k in seldom_repeated and _leads_to_a_junction(k, chosen))]


def _leads_to_a_junction(key: Key, foreign: Sequence[Key]) -> bool:
    """Two tables of facts about the same things overlap, without one referring to the other."""
    within = (other.columns for other in foreign if set(other.columns) < set(key.referenced))
    return set().union(*within) == set(key.referenced)


def _completed(key: Key, foreign: Sequence[Key], evidence: Evidence) -> Key:
    """A key that tells rows apart by their parent takes in the whole reference to it.

    A city's name may do so far, but the city is known by its province too.
    """
    columns, own = evidence.schema.columns, set(key.columns)
    if any(set(other.referenced) == own for other in foreign):
        return key
    for other in foreign:
        held = [columns[b] for a, b in other.pairs if a in key.columns]
        has_gaps = any(columns[number].missing for number in other.columns)
        if 0 < len(held) < len(other.columns) and not has_gaps:
            rows = evidence.contents.rows(held)
            if len(np.unique(rows)) >= 0.9 * len(rows):
                own.update(other.columns)
    return replace(key, columns=tuple(sorted(own)))
