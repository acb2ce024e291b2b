"""The CoLR network of one column type, and its contrastive training."""

from collections.abc import Mapping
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


def train_contrastively(network: ColrNetwork, pairs: Floats, steps: int, rate: float) -> None:
    """Minimise InfoNCE (van den Oord et al., 2018) on `pairs`: (columns, draws, 2, features).

    Each sample must pick the other sample of its column out of a batch of columns.
    """
    features = torch.from_numpy(pairs)
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    network.train()
    for _ in range(steps):
        columns = torch.randperm(len(features))[:_BATCH]
        batch = features[columns, torch.randint(features.shape[1], columns.shape)]
        logits = network(batch[:, 0]) @ network(batch[:, 1]).T / _TEMPERATURE
        partners = torch.arange(len(columns))
        loss = functional.cross_entropy(torch.cat([logits, logits.T]), partners.repeat(2))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
