"""The forward pass of the network in `lids.training.entity_pipeline`."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .token_features import ROWS_PER_FEATURE, token_keys
from .tokenizer import Tokenizer
from .weights import BEGIN, INSIDE, LAST, OUTSIDE, UNIT, Layer, read_layers, read_transitions

_VARIANCE_FLOOR = np.float32(1e-8)  # Thinc's


class Recogniser:
    """Hashed embeddings, residual convolutions, and a greedy transition-based tagger."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer(folder / "tokenizer")
        layers = read_layers(folder / "ner" / "model")
        self._tables = [layer["E"] for layer in layers["hashembed"]]
        self._table_sizes = np.array([len(table) for table in self._tables], np.uint32)[:, None]
        self._mix, *self._convolutions = map(_Maxout, layers["maxout"], layers["layernorm"])
        self._output, self._projection = layers["linear"]
        (state,) = layers["precomputable_affine"]
        # A state has three tokens: the next one, and the first and last of an open entity.
        self._state_weights = state["W"].transpose(0, 3, 2, 1).reshape(3, state["W"].shape[-1], -1)
        self._no_token = state["pad"][0].transpose(0, 2, 1).reshape(3, 1, -1)
        self._state_bias = state["b"].T.ravel()
        self._transitions = read_transitions(folder / "ner" / "moves")
        self._penalties = _forbid_transitions(self._transitions)
        self._opens = np.array([action in (BEGIN, INSIDE) for action, _ in self._transitions])

    def find_entities(self, texts: Sequence[str]) -> list[list[tuple[str, str]]]:
        """Return the text and the label of each entity in each of `texts`."""
        tokens = [self.tokenizer.split(text) for text in texts]
        if not any(tokens):
            return [[] for _ in texts]
        chosen = self._choose_transitions(self.encode(tokens), np.array(list(map(len, tokens))))
        transitions = map(self._transitions.__getitem__, chosen.tolist())
        found = []
        for text, own in zip(texts, tokens, strict=True):
            entities, start, end = [], 0, 0
            for token, (action, label) in zip(own, transitions, strict=False):
                end = text.index(token, end) + len(token)
                if action in (BEGIN, UNIT):
                    start = end - len(token)
                if action in (LAST, UNIT):
                    entities.append((text[start:end], label))
            found.append(entities)
        return found

    def encode(self, texts: Sequence[Sequence[str]]) -> Floats:
        """Return one row for each token of each text, which tells of the token in its context."""
        keys = np.frombuffer(b"".join(token_keys(t) for text in texts for t in text), "<u4")
        rows = keys.reshape(-1, len(self._tables), ROWS_PER_FEATURE) % self._table_sizes
        embedded = self._mix(
            np.hstack(
                [t.take(rows[:, n].T, axis=0).sum(axis=0) for n, t in enumerate(self._tables)]
            )
        )
        # Texts lie in one array, with as many zero rows between them as the convolutions reach.
        reach = len(self._convolutions)
        ends = list(accumulate(len(text) + reach for text in texts))
        places = [
            n for text, end in zip(texts, ends, strict=True) for n in range(end - len(text), end)
        ]
        vectors = np.zeros((ends[-1] + reach, embedded.shape[1]), np.float32)
        vectors[places] = embedded
        for convolve in self._convolutions:
            vectors[1:-1] += convolve(np.hstack([vectors[:-2], vectors[1:-1], vectors[2:]]))
        return vectors[places] @ self._projection["W"].T + self._projection["b"]

    def _choose_transitions(self, tokens: Floats, lengths: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return each token's transition. All texts take their nth step together."""
        as_next, as_first, as_last = np.hstack([tokens @ self._state_weights, self._no_token])
        as_next += self._state_bias
        chosen = np.empty(len(tokens), np.intp)
        left = lengths[lengths > 0]
        at = left.cumsum() - left
        first = previous = np.full(len(at), -1)  # -1 is the row for no token, or no open entity
        while len(at):
            is_open = first >= 0
            pieces = as_next[at] + as_first[first] + as_last[np.where(is_open, at - 1, -1)]
            hidden = pieces.reshape(len(at), -1, self._output["W"].shape[1]).max(axis=1)
            scores = hidden @ self._output["W"].T + self._output["b"]
            scores += self._penalties[previous, np.minimum(left - 1, 1)]
            chosen[at] = previous = scores.argmax(axis=1)
            first = np.where(self._opens[previous], np.where(is_open, first, at), -1)
            goes_on = left > 1
            at, left = at[goes_on] + 1, left[goes_on] - 1
            first, previous = first[goes_on], previous[goes_on]
        return chosen


class _Maxout:
    """A maxout layer and the layer normalisation after it."""

    def __init__(self, maxout: Layer, normalisation: Layer) -> None:
        self._width, self._pieces, inputs = maxout["W"].shape
        self._weights = np.ascontiguousarray(maxout["W"].transpose(1, 0, 2).reshape(-1, inputs))
        self._bias = maxout["b"].T.reshape(-1, 1)
        self._scale, self._shift = normalisation["G"][:, None], normalisation["b"][:, None]

    def __call__(self, inputs: Floats) -> Floats:
        # With a column for each token, every reduction runs over long rows.
        pieces = self._weights @ inputs.T + self._bias
        values = pieces.reshape(self._pieces, self._width, -1).max(axis=0)
        values -= values.sum(axis=0) / self._width
        values /= np.sqrt((values * values).sum(axis=0) / self._width + _VARIANCE_FLOOR)
        return (values * self._scale + self._shift).T


def _forbid_transitions(transitions: Sequence[tuple[int, str]]) -> Floats:
    """Return 0 or minus infinity by the last transition, whether tokens follow, and the next.

    An extra last row stands for the start of a text.
    """

    def is_allowed(last: tuple[int, str], has_more: bool, action: int, label: str) -> bool:
        if action in (BEGIN, INSIDE) and not has_more:
            return False
        if last[0] in (BEGIN, INSIDE):
            return action in (INSIDE, LAST) and label == last[1]
        return action == OUTSIDE or (action in (BEGIN, UNIT) and label != "")

    allowed = [
        [[is_allowed(last, has_more, *each) for each in transitions] for has_more in (False, True)]
        for last in [*transitions, (OUTSIDE, "")]
    ]
    return np.where(allowed, np.float32(0), np.float32(-np.inf))
