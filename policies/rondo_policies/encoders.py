"""From a set of neighbours, `[..., row, feature]`, to one vector. Each kind of neighbour has an encoder of its own."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rondo_policies.features import OWN, SETS
from rondo_policies.layers.dense import dense
from rondo_policies.settings import HEADS, Network

SHARPEST = 12.0
"""The bound on an attention score, so that its exponential needs no shifting."""


class PooledEncoder(nn.Module):
    """A weighted mean of each member's encoding, so neither their order nor their number matters."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.member = nn.Linear(features, width)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        members = members.movedim(-2, 0).contiguous()  # A sum over the first axis is five times as fast.
        return (dense(self.member, members, rectified=True) * members[..., -1:]).sum(0)


class GraphEncoder(nn.Module):
    """Attention over the edges from a robot to its neighbours, after LEGO (arXiv 2509.14431).

    An edge is encoded from both of its ends. Each head may also attend to nobody, so that it can tell few from
    many, and has an answer when there are none.
    """

    _channels: Tensor
    """`[head, width]`: which channels of an edge each head weighs."""

    def __init__(self, features: int, width: int, own: int) -> None:
        super().__init__()
        self.member, self.own = nn.Linear(features, width), nn.Linear(own, width, bias=False)
        self.score = nn.Linear(width, HEADS)
        self.register_buffer("_channels", torch.eye(HEADS).repeat_interleave(width // HEADS, 1), persistent=False)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        edges = (dense(self.member, members) + self.own(own).unsqueeze(-2)).relu()
        # A member's last feature falls with its distance, and is 0 if it is absent: attention starts out as pooling.
        interest = self.score(edges).clamp(max=SHARPEST).exp() * members[..., -1:]
        attention = interest / (interest.sum(-2, keepdim=True) + 0.25)
        return (edges * (attention @ self._channels)).sum(-2)


class FlatEncoder(nn.Module):
    """A plain layer over the nearest few, side by side. It depends on their order, and is there for comparison."""

    def __init__(self, features: int, width: int, rows: int) -> None:
        super().__init__()
        self._rows, self.members = rows, nn.Linear(rows * features, width)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        nearest = pad(members, (0, 0, 0, self._rows))[..., : self._rows, :]
        return dense(self.members, nearest.flatten(-2), rectified=True)


class SetEncoders(nn.ModuleDict):
    """From all of a robot's features to one vector of `width`."""

    def __init__(self, example: Mapping[str, Tensor], network: Network) -> None:
        """`example` holds features with as many rows in each set as training will have."""
        own, width = example[OWN].shape[-1] if OWN in example else 0, network.embedding

        def encoder(rows: int, features: int) -> nn.Module:
            if network.encoder == "graph":
                return GraphEncoder(features, width, own)
            return PooledEncoder(features, width) if network.encoder == "pooled" else FlatEncoder(features, width, rows)

        super().__init__({name: encoder(*example[name].shape[-2:]) for name in SETS if name in example})
        self.width = own + len(self) * width

    def forward(self, parts: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([parts[OWN], *(encoder(parts[name], parts[OWN]) for name, encoder in self.items())], -1)
