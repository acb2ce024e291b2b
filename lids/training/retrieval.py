"""Score an embedding by how well it pairs things that belong together."""

from lids.profiler.encoders.arrays import Floats


def mean_reciprocal_rank(similarities: Floats) -> float:
    """Rank each row's entry on the diagonal within its row. Tied entries share their ranks."""
    margins = similarities - similarities.diagonal()[:, None]
    ranks = (margins > 1e-6).sum(axis=1) + ((abs(margins) <= 1e-6).sum(axis=1) + 1) / 2
    return float((1 / ranks).mean())
