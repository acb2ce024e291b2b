"""Rules vote on each step, and a label model turns their votes into a probability."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from ...errors import LidsError, QueryError
from ...graph import View
from ..variables import Floats
from .history import History

RULES = Path(__file__).with_name("rules")

# How often a vote is taken to be right before any are seen. An objection is surer than praise.
_PRIOR = {1: 0.7, -1: 0.95}
_USERS_WEIGHT = {1: 3.0, -1: 12.0}  # log-odds; a user's objection outweighs all praise
_BIAS = -1.0  # a step that no rule speaks for is more likely aimless than not
_PRIOR_SHARE, _ROUNDS = 0.6, 20


@dataclass(frozen=True)
class Rules:
    shipped: Mapping[str, str]
    users: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        """Return the shipped rules, and those in `folder`, which replace any of the same name."""
        users = {} if folder is None else _read(folder)
        if folder is not None and not users:
            raise LidsError(f"{folder} holds no rules; each is a file whose name ends in .rq.")
        for name, query in users.items():
            try:
                variables = View.in_memory([]).query(query).columns
            except QueryError as error:
                raise QueryError(f"The rule {name}.rq cannot be used. {error}") from None
            if variables != ["step", "vote"]:
                raise QueryError(f"The rule {name}.rq must begin with SELECT ?step ?vote.")
        return cls({name: q for name, q in _read(RULES).items() if name not in users}, users)

    @property
    def names(self) -> list[str]:
        return [*self.shipped, *self.users]

    def vote(self, history: History, steps: int) -> Floats:
        """Return [new steps, rules]: 1 for coherent, -1 for not, and 0 for no opinion."""
        votes = np.zeros((steps, len(self.names)))
        for rule, (name, query) in enumerate({**self.shipped, **self.users}.items()):
            for at, (vote,) in history.ask(query):
                if not isinstance(vote, int | float | None):
                    raise QueryError(f"The rule {name}.rq voted {vote!r}; a vote is 1 or -1.")
                if vote and votes[at, rule] >= 0:
                    votes[at, rule] = 1 if vote > 0 else -1
        return votes


def _read(folder: Path) -> dict[str, str]:
    try:
        return {path.stem: path.read_text("utf-8-sig") for path in sorted(folder.glob("*.rq"))}
    except (OSError, UnicodeError) as error:
        raise LidsError(f"Cannot read the rules in {folder}: {error}") from None


@dataclass(frozen=True)
class LabelModel:
    """Each rule's praise, and its objection, is right at a rate of its own, independently."""

    accuracies: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def fit(cls, names: list[str], votes: Floats) -> Self:
        """Estimate the rates without labels, from how each rule agrees with all the others."""
        cast = np.stack([votes > 0, votes < 0])
        signs, prior = np.array([1, -1])[:, None, None], np.array([[_PRIOR[1]], [_PRIOR[-1]]])
        accuracies = np.broadcast_to(prior, (2, len(names)))
        for _ in range(_ROUNDS):
            evidence = (cast * signs * _logit(accuracies)[:, None]).sum(axis=0)
            odds = evidence.sum(axis=1, keepdims=True)
            # A vote's own weight stays at its prior, so that it cannot confirm itself.
            right = _sigmoid(signs * (odds - evidence) + _logit(prior)[:, None])
            # Rates are for even classes, however few of these steps were coherent.
            share = _sigmoid(signs * odds).mean(axis=1)
            agreeing = (right * cast).sum(axis=1) / share + prior
            disagreeing = ((1 - right) * cast).sum(axis=1) / (1 - share) + 1 - prior
            agreement = agreeing / (agreeing + disagreeing)
            accuracies = np.maximum(_PRIOR_SHARE * prior + (1 - _PRIOR_SHARE) * agreement, 0.55)
        return cls(dict(zip(names, map(tuple, accuracies.T.round(3).tolist()), strict=True)))

    def predict(self, rules: Rules, votes: Floats) -> Floats:
        unseen = _PRIOR[1], _PRIOR[-1]
        weights = [_logit(np.array(self.accuracies.get(name, unseen))) for name in rules.shipped]
        weights += [np.array([_USERS_WEIGHT[1], _USERS_WEIGHT[-1]])] * len(rules.users)
        praise, objection = np.array(weights).T
        return _sigmoid(_BIAS + (votes > 0) @ praise - (votes < 0) @ objection)


def _logit(chance: Floats) -> Floats:
    return np.log(chance / (1 - chance))


def _sigmoid(odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-odds))
