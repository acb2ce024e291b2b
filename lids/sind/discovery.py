"""From a catalogue to its inclusions and keys."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from .arrays import Features, Floats, Indices, Mask, from_records, take
from .candidates import Candidates, find_candidates
from .catalogue import Catalogue, Column
from .contents import LEADING_ROWS, Contents
from .findings import Findings, Inclusion, Key
from .foreign import LEAST_SCORE, choose_foreign, composite_options
from .hierarchy import rescore_self_reference
from .models import Models
from .noise import NOISY
from .primary import PrimaryOptions, choose_primary, key_parts, primary_options
from .verification import WHOLE, Check, verify

THRESHOLD = 0.5
_WORTH_VERIFYING, _SURE = 0.1, 0.8
_MOST_ABSENT = 0.05  # of a foreign key's rows, for it to count as an inclusion too


class Evidence:
    """All that is known of a database before any model has a say, gathered as it is asked for."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.candidates: Candidates = find_candidates(catalogue)
        self.contents = Contents()
        self.checks: dict[int, Check] = {}  # by candidate

    def ends(self, pair: int) -> tuple[Column, Column]:
        columns, candidates = self.catalogue.columns, self.candidates
        return columns[candidates.dependent[pair]], columns[candidates.referenced[pair]]

    def verify(self, pairs: Indices) -> Features:
        """Check these candidates against the values, and return all of their features."""
        candidates = self.candidates
        if len(pairs):
            self.checks |= dict.fromkeys(pairs[candidates.is_proven()[pairs]].tolist(), WHOLE)
        ends = {pair: self.ends(pair) for pair in pairs.tolist() if pair not in self.checks}
        ordered = [
            column for own in self.catalogue.columns_of.values() for column in key_parts(own)
        ]
        for pair in pairs[_could_refer_to_itself(candidates)[pairs]].tolist():
            ordered += [column for column in self.ends(pair) if column.total <= LEADING_ROWS]
        self.contents.load(
            values=(column for both in ends.values() for column in both), rows=ordered
        )
        for pair, both in ends.items():
            self.checks[pair] = verify(*both, self.contents, candidates.noises)
        checked = from_records([self.checks[pair].features for pair in pairs.tolist()])
        return checked and take(candidates.features, pairs) | checked

    @cached_property
    def primary(self) -> PrimaryOptions:
        return primary_options(self.catalogue, self.candidates, self.contents)


def discover(evidence: Evidence, models: Models, *, verified: bool) -> Findings:
    """Unless `verified`, this reads the graph alone, and keys have one column each."""
    catalogue, candidates = evidence.catalogue, evidence.candidates
    scores = models.score_from_graph(candidates.features)
    key_scores = np.zeros(len(candidates))
    exact = candidates.features.get("row_containment", scores).astype(float)
    if len(candidates):
        possible = candidates.could_be_key()
        key_scores[possible] = models.score_as_key(take(candidates.features, possible))
    checks = {}
    if verified:
        pairs = _shortlist(candidates, scores, key_scores)
        features = evidence.verify(pairs)
        scores[pairs] = models.verified.score(features)
        checks = {pair: evidence.checks[pair] for pair in pairs.tolist()}
        exact[pairs] = [check.exact for check in checks.values()]
        for pair in pairs[_could_refer_to_itself(candidates)[pairs]].tolist():
            key_scores[pair] = rescore_self_reference(
                key_scores[pair], *evidence.ends(pair), evidence.contents
            )
    elif len(candidates):  # with no value in common, there is only a name to go by
        unseen = candidates.features["compared_values"] == 0
        scores[unseen] = key_scores[unseen] = exact[unseen] = 0

    contents = evidence.contents if verified else None
    options = evidence.primary if verified else primary_options(catalogue, candidates, None)
    primary = choose_primary(
        catalogue,
        options,
        models.score_as_primary(options.features),
        contents,
        candidates.typo_rate,
    )
    foreign = [
        Key(
            (int(candidates.dependent[pair]),),
            (int(candidates.referenced[pair]),),
            float(key_scores[pair]),
            float(exact[pair]),
        )
        for pair in np.flatnonzero(key_scores >= LEAST_SCORE).tolist()
        # Whatever the names say, the values must agree.
        if exact[pair] >= 0.5
        or (exact[pair] > 0 and candidates.features["real_containment"][pair] >= 0.45)
    ]
    if contents:
        wide = composite_options(catalogue, candidates, primary, contents)
        rated = zip(wide.keys, models.score_as_composite(wide.features).tolist(), strict=True)
        foreign += [replace(key, score=score) for key, score in rated]
    foreign = choose_foreign(foreign)
    inclusions = _inclusions(candidates, scores, exact, checks, foreign, verified=verified)
    return Findings(inclusions, primary + foreign, candidates.capped)


def _could_refer_to_itself(candidates: Candidates) -> Mask:
    if not len(candidates):
        return np.zeros(0, bool)
    each = candidates.features
    is_within = (each["same_table"] > 0) & (each["referenced_is_first"] > 0)
    return is_within & (each["is_parent"] > 0.3) & (each["dependent_kind"] != 1)


def _shortlist(candidates: Candidates, scores: Floats, key_scores: Floats) -> Indices:
    if not len(candidates):
        return np.zeros(0, int)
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
    return np.flatnonzero(is_seen & (is_promising | _could_refer_to_itself(candidates)))


def _inclusions(
    candidates: Candidates,
    scores: Floats,
    exact: Floats,
    checks: dict[int, Check],
    foreign: Iterable[Key],
    *,
    verified: bool,
) -> list[Inclusion]:
    if not len(candidates):
        return []
    key_scores = {ends: key.score for key in foreign for ends in key.pairs}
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
