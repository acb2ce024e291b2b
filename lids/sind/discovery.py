"""From a schema to its inclusions and keys."""

from collections.abc import Iterable

import numpy as np

from .arrays import Floats, Indices, Mask, take
from .candidates.features import Candidates
from .candidates.kinds import Kind
from .candidates.overlap import MOST_ROWS
from .candidates.shortlist import FEW_VALUES, PLAINLY_NAMED
from .candidates.verification import Check
from .evidence import Evidence
from .findings import Findings, Inclusion, Key
from .keys.selection import KeySearch
from .models import Models
from .typos.typo_rates import NOISY

THRESHOLD = 0.5  # likelier than not
# Set by hand on the relational databases.
_WORTH_VERIFYING, _WORTH_LOOKING_UP = 0.1, 0.01
_SURE = 0.8  # the score that an inclusion with misses needs, if they are not verified
_MOST_ABSENT = 0.05  # of a foreign key's rows, for it to count as an inclusion too
_TYPOS_PER_ABSENT = 3  # without typos elsewhere, a column's misses must be mostly typos


def discover(evidence: Evidence, models: Models, *, verified: bool) -> Findings:
    """Unless `verified`, this reads the graph alone, and keys have one column each."""
    candidates = evidence.candidates
    search = KeySearch(evidence, models.pair.score(evidence.foreign.features), verified=verified)
    if not len(candidates):
        return Findings([], search.find_keys(models, np.zeros(0)))
    scores, key_scores = np.zeros((2, len(candidates)))
    key_scores[evidence.foreign.pairs] = search.first_scores
    key_scores[evidence.is_joined] = 1
    exact = candidates.features["row_containment"].astype(float)
    is_unseen = candidates.features["compared_values"] == 0  # there is only a name to go by
    exact[is_unseen] = 0
    # Coincidences are the most by far, and are seldom asked for.
    is_idle = candidates.could_be_chance() & (key_scores < _WORTH_LOOKING_UP)
    is_idle &= candidates.features["dependent_kind"] == Kind.INTEGER
    # What shows no miss is verified whatever the graph's models say, and is scored afterwards.
    is_open = is_idle | is_unseen | (candidates.features["lacked_values"] > 0) | (not verified)
    scores[is_open] = models.score_from_graph(take(candidates.features, is_open))
    checks = {}
    if verified:
        pairs = _worth_verifying(candidates, scores, key_scores)
        closely, roughly = pairs[~is_idle[pairs]], pairs[is_idle[pairs]]
        features = evidence.verify(closely, roughly, search.needed_rows())
        scores[closely] = models.verified.score(features)
        checks = {pair: evidence.checks[pair] for pair in pairs.tolist()}
        exact[pairs] = [check.exact for check in checks.values()]
    else:
        scores[is_unseen] = 0
    keys = search.find_keys(models, exact)
    inclusions = _inclusions(candidates, scores, exact, checks, keys, verified=verified)
    return Findings(inclusions, keys, candidates.capped)


def _worth_verifying(candidates: Candidates, scores: Floats, key_scores: Floats) -> Indices:
    each = candidates.features
    is_text = each["dependent_kind"] == Kind.TEXT
    # Only the values can show whether text that misses is mistyped, so it gets the benefit.
    is_open = is_text & (each["row_containment"] >= MOST_ROWS)
    is_open &= each["dependent_real_distinct"] > FEW_VALUES
    # A number or a date that misses is simply absent, unless typos are about.
    is_likely = (scores >= _WORTH_VERIFYING) & ((candidates.typo_rates() >= NOISY) | is_text)
    # Where the sketches are too thin to tell, only a name like a key's is worth reading for.
    is_named = (each["dependent_keylike"] > 0) | (each["named_after_table"] > PLAINLY_NAMED)
    is_seen = (each["compared_values"] > 0) | is_named
    is_whole = each["lacked_values"] == 0
    return np.flatnonzero(
        is_seen & (is_likely | is_open | is_whole | (key_scores >= _WORTH_VERIFYING))
    )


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
    by_chance, is_implied = candidates.could_be_chance(), _implied_by_domains(candidates)
    heads = candidates.domain_heads
    members = np.bincount(heads[heads >= 0], minlength=len(heads))
    is_noisy = candidates.typo_rate >= NOISY
    found = []
    for pair, ends in enumerate(candidates.pairs()):
        score, check = float(scores[pair]), checks.get(pair)
        if (verified and not check) or (is_implied[pair] and ends not in key_scores):
            continue
        is_whole = exact[pair] == 1
        absent = 1 - exact[pair] - check.approximate if check else 0
        if is_noisy:  # typos fill the room between short values, so a whole match proves little
            holds = score >= THRESHOLD
        elif check:
            are_typos = absent < check.approximate / _TYPOS_PER_ABSENT
            holds = is_whole or (score >= _WORTH_VERIFYING and are_typos)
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
        examples, domain = check.examples if check else [], int(members[ends[1]])
        found.append(Inclusion(*ends, score, *shares, examples, is_coincidence, domain))
    return found


def _implied_by_domains(candidates: Candidates) -> Mask:
    """A domain's first column stands for all, and the others are only said to lie within it."""
    heads, dependent, referenced = (
        candidates.domain_heads,
        candidates.dependent,
        candidates.referenced,
    )
    is_from_member = (heads[dependent] >= 0) & (heads[dependent] != dependent)
    is_to_member = (heads[referenced] >= 0) & (heads[referenced] != referenced)
    return is_to_member | (is_from_member & (referenced != heads[dependent]))
