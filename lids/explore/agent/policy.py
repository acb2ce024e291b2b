"""The actor and the critic. Every column is scored by the same weights, so any schema will do.

The functions use only what numpy's arrays and torch's tensors share, and training calls them too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from zipfile import BadZipFile

import msgspec
import numpy as np

from ...errors import LidsError
from ...models import find_model
from ...tables.location import PathLike
from ..meaning import MeaningModel
from ..variables import Ints
from .coherency import LabelModel
from .environment import (
    ACTION_KINDS,
    BY_AGGREGATE,
    BY_OPERATOR,
    BY_TERM_BIN,
    CHOICES,
    COLUMN_FEATURES,
    OVERALL_FEATURES,
    TO_AGGREGATE,
    TO_FILTER,
    TO_GROUP,
    Observation,
)

Array = Any
Parameters = Mapping[str, Array]

PARTS = KIND, COLUMN, OPERATOR, TERM_BIN, AGGREGATE, OF = range(6)
FORBIDDEN = -1e4

_COLUMN, _WHOLE = 48, 96
SHAPES = {
    "column": (COLUMN_FEATURES, _COLUMN),
    "mean": (_COLUMN, _WHOLE),
    "focus": (_COLUMN, _WHOLE),
    "overall": (OVERALL_FEATURES, _WHOLE),
    "whole_bias": (_WHOLE,),
    "own": (_COLUMN, _COLUMN),
    "context": (_WHOLE, _COLUMN),
    "choices": (_COLUMN, CHOICES),
    "choices_bias": (CHOICES,),
    "pooled": (_COLUMN, _WHOLE),
    "deeper": (_WHOLE, _WHOLE),
    "kinds": (_WHOLE, len(ACTION_KINDS)),
    "value": (_WHOLE, 1),
}


class Scores(NamedTuple):
    kinds: Array  # [episodes, kinds]
    choices: Array  # [episodes, columns, choices]
    value: Array  # [episodes]
    hidden: Array  # [episodes, columns, units]


def forward(w: Parameters, seen: Observation) -> Scores:
    features = seen["columns"]
    real, focus = features[:, :, :1], features[:, :, 1:2]

    def mean(units: Array, among: Array) -> Array:
        return (among.swapaxes(1, 2) @ units)[:, 0] / among.sum(1)

    alone = (features @ w["column"]).clip(min=0)
    whole = mean(alone, real) @ w["mean"] + mean(alone, focus) @ w["focus"]
    whole = (whole + seen["overall"] @ w["overall"] + w["whole_bias"]).clip(min=0)
    hidden = (alone @ w["own"] + (whole @ w["context"])[:, None]).clip(min=0)
    whole = (whole @ w["deeper"] + mean(hidden, real) @ w["pooled"]).clip(min=0)
    return Scores(
        whole @ w["kinds"] + FORBIDDEN * (1 - seen["allowed_kinds"]),
        hidden @ w["choices"] + w["choices_bias"] + FORBIDDEN * (1 - seen["allowed"]),
        (whole @ w["value"])[:, 0],
        hidden,
    )


def logits(scores: Scores, part: int, actions: Ints) -> Array:
    """The twofold output layer: one softmax for each part of an action, given the earlier parts."""
    episodes, column = np.arange(len(actions)), actions[:, COLUMN]
    if part == KIND:
        return scores.kinds
    if part == COLUMN:
        return scores.choices[episodes, :, np.minimum(actions[:, KIND], TO_GROUP)]
    if part == OF:
        others = scores.choices[:, :, TO_AGGREGATE] + 0
        others[episodes, column] = 2 * FORBIDDEN
        return others
    span = {OPERATOR: BY_OPERATOR, TERM_BIN: BY_TERM_BIN, AGGREGATE: BY_AGGREGATE}[part]
    return scores.choices[episodes, column, span]


def parts_used(actions: Ints) -> Array:
    """Return [episodes, parts]: whether each part has a bearing on the action."""
    filters, groups = actions[:, KIND] == TO_FILTER, actions[:, KIND] == TO_GROUP
    used = [filters | True, filters | groups, filters, filters, groups]
    return np.stack([*used, groups & (actions[:, AGGREGATE] > 0)], axis=1)


@dataclass(frozen=True)
class Policy:
    parameters: Parameters
    labels: LabelModel
    meaning: MeaningModel

    @classmethod
    def untrained(
        cls, rng: np.random.Generator, labels: LabelModel, meaning: MeaningModel | None = None
    ) -> Self:
        """Return a policy that picks evenly among what is allowed. It has the shipped meanings."""
        parameters = {
            name: rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32)
            * (len(shape) == 2 and name not in ("choices", "kinds", "value"))
            for name, shape in SHAPES.items()
        }
        return cls(parameters, labels, meaning or MeaningModel.load(find_model("explore", None)))

    @classmethod
    def load(cls, models: PathLike | None = None) -> Self:
        """Return the policy that `lids train` wrote to `models`, or else the shipped one."""
        folder = find_model("explore", models)
        try:
            with np.load(folder / "policy.npz") as stored:
                parameters = {name: stored[name].reshape(shape) for name, shape in SHAPES.items()}
            labels = msgspec.json.decode((folder / "labels.json").read_bytes(), type=LabelModel)
            meaning = MeaningModel.load(folder)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise LidsError(
                f"The explore model in {folder} is damaged or of an earlier release ({error}). "
                "Rebuild it with `lids train`, or reinstall LiDS."
            ) from error
        return cls(parameters, labels, meaning)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / "policy.npz", **self.parameters)
        self.meaning.save(folder)
        (folder / "labels.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.labels)))

    def act(self, seen: Observation, rng: np.random.Generator, temperature: Array = 1) -> Ints:
        """Draw an action for each episode. A heat above 1 makes unlikely ones likelier."""
        scores = forward(self.parameters, seen)
        actions = np.zeros((len(scores.value), len(PARTS)), np.int64)
        for part in PARTS:
            options = logits(scores, part, actions)
            actions[:, part] = (options + temperature * rng.gumbel(size=options.shape)).argmax(
                axis=1
            )
        return actions

    def judge(self, w: Parameters, seen: Observation, actions: Ints) -> tuple[Array, Array, Array]:
        """With tensors: return each action's log-probability, the entropy, and the value."""
        scores, used = forward(w, seen), parts_used(actions)
        log_chance = entropy = 0
        for part in PARTS:
            options = logits(scores, part, actions).log_softmax(1)
            counts = options.new_tensor(used[:, part])
            log_chance += counts * options[np.arange(len(actions)), actions[:, part]]
            # The kind is settled first in training, and would never be questioned again.
            entropy -= (3 if part == KIND else 1) * counts * (options.exp() * options).sum(1)
        return log_chance, entropy, scores.value
