"""From a schema to its inclusions and keys."""

from collections.abc import Iterable

import numpy as np

from .arrays import Floats, Indices, take
from .candidates.features import Candidates
from .candidates.verification import Check
from .evidence import Evidence
from .findings import Findings, Inclusion, Key
from .keys.foreign import LEAST_SCORE
from .keys.selection import find_keys
from .models import Models
from .typos.typo_rates import NOISY

THRESHOLD = 0.5
_WORTH_VERIFYING, _SURE = 0.1, 0.8
_MOST_ABSENT = 0.05  # of a foreign key's rows, for it to count as an inclusion too


def discover(evidence: Evidence, models: Models, *, verified: bool) -> Findings:
    """Unless `verified`, this reads the graph alone, and keys have one column each."""
    candidates = evidence.candidates
    if not len(candidates):
        return Findings(
            [], find_keys(evidence, models, np.zeros(0), np.zeros(0), verified=verified)
        )
    scores = models.score_from_graph(candidates.features)
    key_scores, possible = np.zeros(len(candidates)), candidates.could_be_key()
    key_scores[possible] = models.score_as_key(take(candidates.features, possible))
    exact = candidates.features["row_containment"].astype(float)
    is_unseen = candidates.features["compared_values"] == 0  # there is only a name to go by
    exact[is_unseen] = 0
    checks = {}
    if verified:
        pairs = _shortlist(candidates, scores, key_scores)
        # Coincidences are the most by far, and are seldom asked for.
        is_idle = (candidates.could_be_chance() & (key_scores < _WORTH_VERIFYING / 10))[pairs]
        is_idle &= candidates.features["dependent_kind"][pairs] == 0
        features = evidence.verify(pairs[~is_idle], roughly=pairs[is_idle])
        scores[pairs[~is_idle]] = models.verified.score(features)
        checks = {pair: evidence.checks[pair] for pair in pairs.tolist()}
        exact[pairs] = [check.exact for check in checks.values()]
    else:
        scores[is_unseen] = 0
    keys = find_keys(evidence, models, key_scores, exact, verified=verified)
    inclusions = _inclusions(candidates, scores, exact, checks, keys, verified=verified)
    return Findings(inclusions, keys, candidates.capped)


def _shortlist(candidates: Candidates, scores: Floats, key_scores: Floats) -> Indices:
    each = candidates.features
    # Only the values can show whether text that misses is mistyped, so it gets the benefit.
    is_open = (each["dependent_kind"] == 3) & (each["row_containment"] >= 0.7)
    is_open &= each["dependent_real_distinct"] > 4
    # A number or a date that misses is simply absent, unless typos are about.
    rate = np.maximum(each["dependent_typo_rate"], each["referenced_typo_rate"])
    is_likely = (scores >= _WORTH_VERIFYING) & ((rate >= NOISY) | (each["dependent_kind"] == 3))
    # Where the sketches are too thin to tell, only a name like a key's is worth reading for.
    is_named = (each["dependent_keylike"] > 0) | (each["named_after_table"] > 0.7)
    is_seen = (each["compared_values"] > 0) | is_named
    is_promising = is_likely | is_open | (each["lacked_values"] == 0) | (key_scores >= LEAST_SCORE)
    return np.flatnonzero(is_seen & (is_promising | candidates.could_refer_to_itself()))


def _inclusions(
    candidates: Candidates,
    scores: Floats,
    exact: Floats,
    checks: dict[int, Check],
    keys: Iterable[Key],
    *,
    verified: bool,
) -> list[Inclusion]:
    key_scores = {ends: key.score for key in keys for ends in key.pairs}
    by_chance = candidates.could_be_chance()
    is_noisy = candidates.typo_rate >= NOISY
    found = []
    for pair, ends in enumerate(candidates.pairs()):
        score, check = float(scores[pair]), checks.get(pair)
        if verified and not check:
            continue
        is_whole = exact[pair] == 1
        absent = 1 - exact[pair] - check.approximate if check else 0
        if is_noisy:  # typos fill the gaps between short values, so a whole match proves little
            holds = score >= THRESHOLD
        elif check:  # with no sign of typos elsewhere, the misses must show them
            holds = is_whole or (score >= _WORTH_VERIFYING and absent < check.approximate / 3)
        else:
            holds = is_whole or score >= _SURE
        is_likely = holds or absent <= _MOST_ABSENT or (is_noisy and score >= _WORTH_VERIFYING)
        if ends in key_scores and is_likely:
            score, is_coincidence = max(score, key_scores[ends]), False
        elif holds:
            score, is_coincidence = max(score, THRESHOLD), bool(by_chance[pair])
        elif is_whole or (by_chance[pair] and check and absent <= _MOST_ABSENT and is_noisy):
            is_coincidence = True
        else:
            continue
        shares = float(exact[pair]), check.approximate if check else None
        found.append(
            Inclusion(*ends, score, *shares, check.examples if check else [], is_coincidence)
        )
    return found
