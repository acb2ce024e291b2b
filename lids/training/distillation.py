"""Fit fastText's word and subword rows to a teacher's vectors of whole texts."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from lids.profiler.encoders.arrays import Floats, unit
from lids.profiler.encoders.vocabulary import Vocabulary

from .word_texts import Lesson

_BATCH, _EPOCHS = 2048, 8
_ROW_STEP, _WEIGHT_STEP = 0.012, 0.02
_log = logging.getLogger(__name__)


def centre_and_reduce(vectors: Floats, dimensions: int) -> Floats:
    """Remove what all texts share, so that unrelated ones score near 0; keep the main axes."""
    centred = vectors - vectors.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ np.ascontiguousarray(axes[:, ::-1][:, :dimensions]))


def fit_rows(
    start: Floats,
    vocabulary: Vocabulary,
    lessons: Sequence[Lesson],
    targets: Floats,
    seed: int,
) -> Floats:
    """Return the matrix whose summed rows have the highest cosine with each lesson's target."""
    bags = _count_rows(vocabulary, lessons)
    rows = torch.from_numpy(start.copy())
    # A separate weight lets "of" and "the" fade quickly, without large steps on their direction.
    log_weights = torch.zeros(len(start), 1, requires_grad=True)
    weight_optimiser = torch.optim.Adam([log_weights], lr=_WEIGHT_STEP)
    # Adagrad with one sum per row: rare words take large steps, and a step touches few rows.
    squared_gradients = torch.full((len(start), 1), 1e-4)
    rng = np.random.default_rng(seed)
    for epoch in range(_EPOCHS):
        remaining = 1 - epoch / _EPOCHS
        weight_optimiser.param_groups[0]["lr"] = _WEIGHT_STEP * remaining
        total = 0.0
        for batch in np.array_split(rng.permutation(len(lessons)), len(lessons) // _BATCH + 1):
            bag = bags[batch]
            used, positions = map(torch.from_numpy, np.unique(bag.indices, return_inverse=True))
            used_rows = rows[used].requires_grad_()
            texts = functional.embedding_bag(
                positions,
                used_rows * log_weights[used].exp(),
                torch.from_numpy(bag.indptr[:-1]).long(),
                mode="sum",
                per_sample_weights=torch.from_numpy(bag.data),
            )
            cosine = (functional.normalize(texts) * torch.from_numpy(targets[batch])).sum()
            weight_optimiser.zero_grad()
            (-cosine).backward()
            weight_optimiser.step()
            gradient = used_rows.grad
            squared_gradients[used] += gradient.square().mean(dim=1, keepdim=True)
            step = _ROW_STEP * remaining * squared_gradients[used].rsqrt()
            rows[used] = used_rows.detach() - step * gradient
            total += cosine.item()
        _log.info("words: epoch %d, cosine with the teacher %.3f", epoch + 1, total / len(lessons))
    return (rows * log_weights.detach().exp()).numpy()


def _count_rows(vocabulary: Vocabulary, lessons: Sequence[Lesson]) -> sparse.csr_array:
    """Return a lessons-by-rows matrix of the weights with which inference would add rows."""
    columns: list[int] = []
    weights: list[float] = []
    starts = [0]
    for lesson in lessons:
        for position, word in enumerate(lesson.words):
            is_spelled = position == lesson.spelled
            rows, weight = (vocabulary.subword_rows if is_spelled else vocabulary.weighted_rows)(
                word
            )
            columns += rows
            weights += [weight] * len(rows)
        starts.append(len(columns))
    return sparse.csr_array(
        (np.array(weights, np.float32), np.array(columns), np.array(starts)),
        shape=(len(lessons), len(vocabulary.words) + vocabulary.buckets),
    )
