"""From a set of neighbours, `[..., row, feature]`, to one vector. Each kind of neighbour has an encoder of its own."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from rondo_policies.adapters.features import OWN, SETS, SPEAKERS
from rondo_policies.config.settings import COURSE, HEADS, Network
from rondo_sim.common.custom_code import checked, named_code

SHARPEST = 12.0
"""The bound on an attention score, so that its exponential needs no shifting."""
NOBODY = 0.25
"""The interest that attention takes in no member at all, beside members whose weights add up to 1."""


class Encoder(nn.Module):
    """From a set's `members` `[..., row, feature]` and the robot's `own` features `[..., own]` to `[..., width]`.

    A member's last feature is 0 if it is absent, and else its weight in a mean. A robot may have any number of rows.
    """

    def __init__(self, features: int, width: int, own: int, rows: int) -> None:
        """`rows` is how many training has."""
        super().__init__()


class PooledEncoder(Encoder):
    """A weighted mean of each member's encoding, so neither their order nor their number matters."""

    def __init__(self, features: int, width: int, own: int, rows: int) -> None:
        super().__init__(features, width, own, rows)
        self.member = nn.Linear(features, width)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        """No weight is negative, so it can be applied before the ReLU, where there are fewer columns."""
        members = members.movedim(-2, 0)  # A sum over the first axis is five times as fast.
        weighted = torch.cat([members * members[..., -1:], members[..., -1:]], -1).contiguous()
        layer = torch.cat([self.member.weight, self.member.bias[:, None]], 1)
        return linear(weighted, layer).relu().sum(0)


class GraphEncoder(Encoder):
    """Attention over the edges from a robot to its neighbours, after LEGO (arXiv 2509.14431).

    An edge is encoded from both of its ends. Each head may also attend to nobody, so that it can tell few from
    many, and has an answer when there are none.
    """

    _channels: Tensor
    """`[head, width]`: which channels of an edge each head weighs."""

    def __init__(self, features: int, width: int, own: int, rows: int) -> None:
        super().__init__(features, width, own, rows)
        self.member, self.own = nn.Linear(features, width), nn.Linear(own, width, bias=False)
        self.score = nn.Linear(width, HEADS)
        self.register_buffer("_channels", torch.eye(HEADS).repeat_interleave(width // HEADS, 1), persistent=False)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        edges = (self.member(members) + self.own(own).unsqueeze(-2)).relu()
        # A member's last feature falls with its distance, and is 0 if it is absent: attention starts out as pooling.
        interest = self.score(edges).clamp(max=SHARPEST).exp() * members[..., -1:]
        attention = interest / (interest.sum(-2, keepdim=True) + NOBODY)
        return (edges * (attention @ self._channels)).sum(-2)


class SteeringEncoder(Encoder):
    """Each member proposes a velocity, in axes that point at it, and attention weighs the proposals.

    It ends with that course, which is added to the action. So the course turns with the scene, and keeping away from a
    teammate or heading off an evader is learned once for all directions. At first every proposal is zero.
    """

    def __init__(self, features: int, width: int, own: int, rows: int) -> None:
        super().__init__(features, width, own, rows)
        self.member, self.proposal = nn.Linear(features, width - COURSE), nn.Linear(width - COURSE, COURSE + 1)
        nn.init.zeros_(self.proposal.weight)
        nn.init.zeros_(self.proposal.bias)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        """A member's first two features are its bearing."""
        members = members.movedim(-2, 0).contiguous()
        edges = self.member(members).relu()
        along, across, score = self.proposal(edges).float().movedim(-1, 0).contiguous()
        x, y, weight = (members[..., column].float() for column in (0, 1, -1))
        interest = (2 * score).clamp(max=SHARPEST).exp() * weight
        attention = interest / (interest.sum(0) + NOBODY)
        along, across = along * attention, across * attention
        course = torch.stack([(along * x - across * y).sum(0), (along * y + across * x).sum(0)], -1)
        pooled = (edges * attention[..., None].to(edges.dtype)).sum(0)
        return torch.cat([pooled, course.to(edges.dtype)], -1)


class FlatEncoder(Encoder):
    """A plain layer over the nearest few, side by side. It depends on their order, and is there for comparison."""

    def __init__(self, features: int, width: int, own: int, rows: int) -> None:
        super().__init__(features, width, own, rows)
        self._rows, self.members = rows, nn.Linear(rows * features, width)

    def forward(self, members: Tensor, own: Tensor) -> Tensor:
        nearest = pad(members, (0, 0, 0, self._rows))[..., : self._rows, :]
        return self.members(nearest.flatten(-2)).relu()


ENCODERS: dict[str, type[Encoder]] = {
    "pooled": PooledEncoder,
    "graph": GraphEncoder,
    "steering": SteeringEncoder,
    "mlp": FlatEncoder,
}
UNORDERED = "pooled", "graph", "steering"
"""Those whose weights do not depend on the number of rows."""


class SetEncoders(nn.ModuleDict):
    """From all of a robot's features to one vector of `width`."""

    def __init__(self, example: Mapping[str, Tensor], network: Network) -> None:
        """`example` holds features with as many rows in each set as training will have."""
        own, width = example[OWN].shape[-1] if OWN in example else 0, network.embedding
        kind = ENCODERS.get(network.encoder) or named_code(network.encoder, "training.network.encoder", Encoder)
        shapes = {name: example[name].shape[-2:] for name in SETS if name in example}
        super().__init__({name: kind(features, width, own, rows) for name, (rows, features) in shapes.items()})
        if network.encoder not in ENCODERS:
            for name, encoder in self.items():
                checked(encoder, [(len(example[OWN]), width)], example[name], example[OWN])
        self.width = own + len(self) * width
        ends = [own + width * number for number, name in enumerate(self, 1) if name != SPEAKERS]
        self.courses = [slice(end - COURSE, end) for end in ends] if kind is SteeringEncoder else []
        """Where its vector holds courses. Speakers propose none, as their features begin with their words."""

    def forward(self, parts: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([parts[OWN], *(encoder(parts[name], parts[OWN]) for name, encoder in self.items())], -1)
