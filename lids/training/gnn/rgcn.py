"""The recommender's network, and the trainer that fits it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import RGCNConv

from ...gnn import inputs as shapes
from ...gnn.context import CORRELATION
from ...gnn.inputs import Floats, Inputs
from ...gnn.network import GAIN_UNIT, LAYERS
from ...gnn.operations import FAMILIES, OPERATIONS, OUTPUTS, PLACES
from .labels import Labels

_ABSENCES = {"similar": 0.5, CORRELATION: 0.15}


@dataclass(frozen=True)
class Schedule:
    hidden: int = 24
    members: int = 5
    epochs: int = 35
    learning_rate: float = 0.01
    weight_decay: float = 1.0
    vector_decay: float = 30.0  # embeddings are many numbers, and the tables few
    dropout: float = 0.2
    vote_share: float = 0.1
    balance: float = 0.75  # at 1, a rare habit would count as much as a common one


class RGCN(nn.Module):  # type: ignore[misc]
    """Relational graph convolutions (Schlichtkrull et al., 2018), with a skip round each.

    A layer adds relu(W₀ xᵢ + Σᵣ mean over j in Nᵣ(i) of Wᵣ xⱼ) to each node. The result is
    [nodes, families + 1, outputs]: a gain for each family of models, then the logits of votes.
    """

    def __init__(self, hidden: int, dropout: float = 0) -> None:
        super().__init__()
        self.node = nn.Linear(shapes.FEATURES, hidden)
        self.vector = nn.Linear(shapes.VECTOR, hidden)
        relations = len(shapes.RELATIONS)
        self.layers = nn.ModuleList(RGCNConv(hidden, hidden, relations) for _ in range(LAYERS))
        self.head = nn.Linear(hidden, (len(FAMILIES) + 1) * len(OUTPUTS))
        self.dropout = dropout

    def start_at(self, gains: Tensor) -> None:
        """Predict these [families, outputs] for every node, until the data says otherwise."""
        with torch.no_grad():
            self.head.weight.zero_()
            self.head.bias.zero_()[: gains.numel()] = gains.flatten()
            self.vector.weight.zero_()

    def forward(self, inputs: Inputs) -> Tensor:
        features, vectors, edges = (
            torch.from_numpy(getattr(inputs, field.name)) for field in fields(inputs)
        )
        meaning = self.vector(vectors)
        if self.training:  # half of the nodes must do without their embeddings
            meaning = torch.where(torch.rand(len(meaning), 1) < 0.5, meaning, self.vector.bias)
        x = (self.node(features) + meaning).relu()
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
    rows = np.flatnonzero(labels.weights.any(axis=1) | labels.votes.any(axis=1))
    gains, weights, votes = (
        torch.from_numpy(array[rows])
        for array in (np.arcsinh(labels.gains / GAIN_UNIT), labels.weights, labels.votes)
    )
    votes = votes / votes.sum(dim=0).clamp(min=1) ** schedule.balance
    votes_by_kind = [(PLACES[kind], votes[:, PLACES[kind]]) for kind in OPERATIONS]
    random = np.random.default_rng(seed)
    members = []
    for member in range(schedule.members):
        torch.manual_seed(seed * schedule.members + member)
        network = RGCN(schedule.hidden, schedule.dropout)
        if start:
            network.load_state_dict({name: torch.tensor(w[member]) for name, w in start.items()})
        else:
            network.start_at((gains * weights[:, None]).sum(dim=0) / (weights.sum(dim=0) + 1))
        optimiser = _optimiser(network, schedule)
        slowing = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, schedule.epochs)
        for _ in range(schedule.epochs):
            out = network(_with_fewer_edges(inputs, random))[rows]
            misses = ((out[:, :-1] - gains) ** 2).mean(dim=1)
            loss = (misses * weights).sum() / weights.sum().clamp(min=1e-9)
            surprise = sum(
                -(out[:, -1, place].log_softmax(dim=1) * cast).sum() / cast.sum().clamp(min=1e-9)
                for place, cast in votes_by_kind
            )
            optimiser.zero_grad()
            (loss + schedule.vote_share * surprise).backward()
            optimiser.step()
            slowing.step()
        members.append(network.state_dict())
    return {name: np.stack([each[name].numpy() for each in members]) for name in members[0]}


def _with_fewer_edges(inputs: Inputs, random: np.random.Generator) -> Inputs:
    """Advice is asked for without a lake, and on a graph's pages without measured correlations."""
    absent = [kind for kind, chance in _ABSENCES.items() if random.random() < chance]
    dropped = [at for at, name in enumerate(shapes.RELATIONS) if name.endswith(tuple(absent))]
    return replace(inputs, edges=inputs.edges[:, ~np.isin(inputs.edges[2], dropped)])


def _optimiser(network: RGCN, schedule: Schedule) -> torch.optim.Optimizer:
    decays = {"vector.weight": schedule.vector_decay, "head.bias": 0}
    groups = [
        {"params": [weights], "weight_decay": decays.get(name, schedule.weight_decay)}
        for name, weights in network.named_parameters()
    ]
    return torch.optim.AdamW(groups, lr=schedule.learning_rate)
