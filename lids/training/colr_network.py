"""The CoLR network of one column type, and its contrastive training."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lids.profiler.encoders.arrays import Floats
from lids.profiler.encoders.colr import DIMENSIONS

_HIDDEN, _BATCH = 96, 256
# Lower temperatures would separate columns of the same kind as sharply as unrelated ones.
_TEMPERATURE = 0.1
_FEATURE_DROPOUT = 0.1
_RELATIVE_SHARE = 0.5


class ColrNetwork(nn.Module):  # type: ignore[misc]
    """unit(D x + O relu(H x + h) + o), for a sample's centred features x.

    Takes (columns, features) and returns (columns, 300). The direct path D starts orthogonal, so
    differences that training never saw still reach the embedding.
    """

    def __init__(self, centre: Floats) -> None:
        super().__init__()
        self.register_buffer("centre", torch.tensor(centre))
        self.direct = nn.Linear(len(centre), DIMENSIONS, bias=False)
        self.hidden = nn.Linear(len(centre), _HIDDEN)
        self.output = nn.Linear(_HIDDEN, DIMENSIONS)
        nn.init.orthogonal_(self.direct.weight)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Floats]) -> "ColrNetwork":
        network = cls(weights["centre"])
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network

    def forward(self, features: Tensor) -> Tensor:
        centred = functional.dropout(features - self.centre, _FEATURE_DROPOUT, self.training)
        return functional.normalize(self.direct(centred) + self.output(self.hidden(centred).relu()))

    def embed(self, features: Floats) -> Floats:
        with torch.no_grad():
            return self.eval()(torch.from_numpy(features)).numpy()

    def save(self, path: Path) -> None:
        np.savez(
            path, **{name: tensor.half().numpy() for name, tensor in self.state_dict().items()}
        )


def train_contrastively(
    network: ColrNetwork, pairs: Floats, families: Sequence[str], steps: int, rate: float
) -> None:
    """Minimise InfoNCE (van den Oord et al., 2018) on `pairs`: (columns, draws, 2, features).

    Each sample must pick its partner out of a batch. Mostly that is the other sample of its
    column. Sometimes it comes from another column of its family, which holds the same kind of
    content; a batch has one column per family, so that relatives are never pushed apart.
    """
    features = torch.from_numpy(pairs)
    _, family_of_column, sizes = np.unique(families, return_inverse=True, return_counts=True)
    members = torch.from_numpy(np.argsort(family_of_column, kind="stable"))
    sizes, starts = torch.from_numpy(sizes), torch.from_numpy(np.cumsum(sizes) - sizes)
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    network.train()
    for _ in range(steps):
        chosen = torch.randperm(len(sizes))[:_BATCH]
        offsets = torch.randint(1 << 30, (2, len(chosen))) % sizes[chosen]
        columns, relatives = members[starts[chosen] + offsets]
        partners = torch.where(torch.rand(len(chosen)) < _RELATIVE_SHARE, relatives, columns)
        draws = torch.randint(features.shape[1], columns.shape)
        first, second = network(features[columns, draws, 0]), network(features[partners, draws, 1])
        logits = first @ second.T / _TEMPERATURE
        answers = torch.arange(len(chosen)).repeat(2)
        loss = functional.cross_entropy(torch.cat([logits, logits.T]), answers)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
