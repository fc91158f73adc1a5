"""An actor that another learner has trained on a `VectorisedGame`, as a module from readings to commands."""

from collections.abc import Callable, Mapping

import torch
from tensordict import TensorDict
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.camera import IMAGE
from rondo_core.readings import SHIRT, Readings
from rondo_policies.policy.module import PolicyModule
from rondo_sim.env.scenario import Scenario

JOINT_SCALE = 0.5
"""On legs, an action of 1 moves a joint's target this many radians from the stance."""
Actor = Callable[[TensorDict], Tensor]


class ForeignPolicy(PolicyModule):
    """It remembers nothing. Each set is cut, or filled up, to the `rows` that the actor trained with."""

    memory_size = 1
    _rest: Tensor
    _scale: Tensor
    _low: Tensor
    _high: Tensor

    def __init__(self, scenario: Scenario, actor: Actor, rows: Mapping[str, int]) -> None:
        super().__init__(scenario, scenario.side)
        self.signals += (SHIRT,)
        self.actor, self._rows = actor, dict(rows)
        low = torch.tensor([robot.drive.limits.low for robot in self.kit])
        high = torch.tensor([robot.drive.limits.high for robot in self.kit])
        rest = torch.tensor([robot.drive.rest for robot in self.kit])
        scale = high if self.kit[0].drive.takes_twists else torch.full_like(high, JOINT_SCALE)
        for name, values in {"_rest": rest, "_scale": scale, "_low": low, "_high": high}.items():
            self.register_buffer(name, values, persistent=False)

    def forward(self, readings: Readings, memory: Tensor) -> tuple[Tensor, Tensor]:
        readings = self.cleaned(readings)
        for name, count in self._rows.items():
            readings[name] = pad(readings[name], (0, 0, 0, count))[:, :count]
        return self.commands(self.actor(TensorDict(grouped(readings))), readings[SHIRT.name]), 0 * memory.nan_to_num()

    def commands(self, actions: Tensor, shirts: Tensor) -> Tensor:
        """Within each body's limits. A twist is slowed along its arc to reach them, and other commands are clipped."""
        body = shirts[:, 0].clamp(0, len(self.kit) - 1).long()
        if self.kit[0].drive.limits.wheels:
            actions = actions / actions.abs().amax(-1, keepdim=True).clamp(min=1)
        return (self._rest[body] + self._scale[body] * actions).clamp(self._low[body], self._high[body])


def grouped(readings: Readings) -> dict[str, Tensor]:
    """The observation groups that a robot can sense."""
    groups = {"policy": flat({name: values for name, values in readings.items() if name != IMAGE})}
    if IMAGE in readings:
        groups[IMAGE] = readings[IMAGE].permute(0, 3, 1, 2) / 255
    return groups


def flat(readings: Readings) -> Tensor:
    return torch.cat([readings[name].flatten(1) for name in sorted(readings)], 1)
