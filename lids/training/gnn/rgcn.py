"""The network that all three recommenders share, and the one trainer that fits it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import RGCNConv

from ...gnn import inputs as shapes
from ...gnn.inputs import Floats, Inputs
from ...gnn.network import LAYERS
from ...gnn.operations import FAMILIES
from .labels import Labels


@dataclass(frozen=True)
class Schedule:
    hidden: int = 24
    members: int = 5
    epochs: int = 50
    learning_rate: float = 0.01
    weight_decay: float = 1.0
    vector_decay: float = 30.0  # embeddings are many numbers, and the tables few
    dropout: float = 0.2
    vote_share: float = 1.0
    balance: float = 0.75  # at 1, a rare habit would count as much as a common one


class RGCN(nn.Module):  # type: ignore[misc]
    """Relational graph convolutions (Schlichtkrull et al., 2018), with a skip round each.

    A layer adds relu(W₀ xᵢ + Σᵣ mean over j in Nᵣ(i) of Wᵣ xⱼ) to each node. The result is
    [nodes, families + 1, operations]: a gain for each family of models, then the logits of votes.
    """

    def __init__(self, operations: int, hidden: int, dropout: float = 0) -> None:
        super().__init__()
        self.table = nn.Linear(shapes.TABLE_FEATURES, hidden)
        self.table_vector = nn.Linear(shapes.TABLE_VECTOR, hidden)
        self.column = nn.Linear(shapes.COLUMN_FEATURES, hidden)
        self.column_vector = nn.Linear(shapes.COLUMN_VECTOR, hidden)
        relations = len(shapes.RELATIONS)
        self.layers = nn.ModuleList(RGCNConv(hidden, hidden, relations) for _ in range(LAYERS))
        self.head = nn.Linear(hidden, (len(FAMILIES) + 1) * operations)
        self.dropout = dropout

    def forward(self, inputs: Inputs) -> Tensor:
        tables, table_vectors, columns, column_vectors, edges = (
            torch.from_numpy(getattr(inputs, field.name)) for field in fields(inputs)
        )
        x = torch.cat([self.table(tables), self.column(columns)])
        meaning = torch.cat([self.table_vector(table_vectors), self.column_vector(column_vectors)])
        if self.training:  # half of the nodes must do without their embeddings
            bare = torch.cat(
                [
                    self.table_vector.bias.expand(len(tables), -1),
                    self.column_vector.bias.expand(len(columns), -1),
                ]
            )
            meaning = torch.where(torch.rand(len(x), 1) < 0.5, meaning, bare)
        x = (x + meaning).relu()
        for layer in self.layers:
            x = x + layer(x, edges[:2], edges[2]).relu()
        x = functional.dropout(x, self.dropout, self.training)
        return self.head(x).reshape(len(x), len(FAMILIES) + 1, -1)


def fit(
    inputs: Inputs,
    labels: Labels,
    schedule: Schedule,
    seed: int,
    start: Mapping[str, Floats] | None = None,
) -> dict[str, Floats]:
    """Train each member, from nothing or from `start`, and stack their weights."""
    gains, weights, votes = (
        torch.from_numpy(array) for array in (labels.gains, labels.weights, labels.votes)
    )
    votes = votes / votes.sum(dim=0).clamp(min=1) ** schedule.balance
    members = []
    for member in range(schedule.members):
        torch.manual_seed(seed * schedule.members + member)
        network = RGCN(votes.shape[1], schedule.hidden, schedule.dropout)
        if start:
            network.load_state_dict({name: torch.tensor(w[member]) for name, w in start.items()})
        optimiser = _optimiser(network, schedule)
        slowing = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, schedule.epochs)
        for _ in range(schedule.epochs):
            out = network(inputs)
            misses = (out[:, :-1] - gains) ** 2 / 4
            loss = (misses.mean(dim=1) * weights).sum() / weights.sum().clamp(min=1e-9)
            surprise = -(out[:, -1].log_softmax(dim=1) * votes).sum() / votes.sum().clamp(min=1e-9)
            optimiser.zero_grad()
            (loss + schedule.vote_share * surprise).backward()
            optimiser.step()
            slowing.step()
        members.append(network.state_dict())
    return {name: np.stack([each[name].numpy() for each in members]) for name in members[0]}


def _optimiser(network: RGCN, schedule: Schedule) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [weights],
            "weight_decay": (
                schedule.vector_decay if name.endswith("vector.weight") else schedule.weight_decay
            ),
        }
        for name, weights in network.named_parameters()
    ]
    return torch.optim.AdamW(groups, lr=schedule.learning_rate)
