"""The policy: one module from raw readings to a command. It is trained as it is, and exported whole."""

from collections.abc import Mapping

import torch
from rsl_rl.modules import MLP
from torch import Tensor, nn
from torch.nn.functional import normalize

from rondo_core.readings import COMMAND, READINGS, Readings
from rondo_policies.barrier import barrier
from rondo_policies.features import OWN, SETS, features
from rondo_policies.settings import Training
from rondo_sim.robot import Robot

LARGEST_READING = 1e4


def example_readings(robots: int, rows: int) -> Readings:
    """Zeros of the right shapes."""
    return {signal.name: torch.zeros(robots, *(size or rows for size in signal.shape)) for signal in READINGS}


class SetEncoder(nn.Module):
    """A weighted mean of each member's encoding, so neither their order nor their number matters."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.member = nn.Linear(features, width)

    def forward(self, members: Tensor) -> Tensor:
        return (self.member(members).relu() * members[..., -1:]).sum(-2)


class Memory(nn.Module):
    """A GRU over the robot's own readings, and the latent that it makes of them."""

    def __init__(self, inputs: int, width: int, latent: int) -> None:
        super().__init__()
        self.from_input, self.from_state = (
            nn.Linear(inputs, 3 * width),
            nn.Linear(width, 3 * width, bias=False),
        )
        self.head = nn.Linear(width, latent)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Latents for `inputs` `[time, robot, feature]`, and the last state. Where `keep` is 0, it forgets first.

        Written out because `nn.GRU` cannot forget mid-sequence, and `nn.GRUCell` projects inputs step by step.
        """
        width, states = state.shape[-1], []
        for projected, kept in zip(self.from_input(inputs).unbind(), keep.unbind(), strict=True):
            state = state * kept
            gates, candidate = projected.split([2 * width, width], -1)
            own_gates, own_candidate = self.from_state(state).split([2 * width, width], -1)
            reset, update = (gates + own_gates).sigmoid().split(width, -1)
            state = torch.lerp(torch.addcmul(candidate, reset, own_candidate).tanh(), state, update)
            states.append(state)
        return normalize(self.head(torch.stack(states)), dim=-1), state


class Student(nn.Module):
    def __init__(self, robot: Robot, settings: Training) -> None:
        super().__init__()
        self._robot, self._barrier, network = robot, settings.barrier, settings.network
        self.memory_size = network.memory
        example = self.features(example_readings(1, 1))
        self.sets = nn.ModuleDict(
            {name: SetEncoder(example[name].shape[-1], network.embedding) for name in SETS}
        )
        width = self.embed(example).shape[-1]
        self.memory = Memory(width, network.memory, network.latent)
        self.actor = MLP(width + network.latent, len(COMMAND.columns), network.hidden, "relu")
        with torch.no_grad():  # So that exploration starts unbiased.
            self.actor.output_layer.weight.mul_(0.1)
            self.actor.output_layer.bias.zero_()

    def features(self, readings: Readings) -> dict[str, Tensor]:
        return features(readings, self._robot.drive)

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        pooled = [encoder(parts[name]) for name, encoder in self.sets.items()]
        return torch.cat([parts[OWN], *pooled], -1)

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        """The mean action, where ±1 is each limit. The latent is the student's own, or the teacher's."""
        return self.actor(torch.cat([embedding, latent], -1))

    def command(self, action: Tensor, readings: Readings) -> Tensor:
        """From an action `[robot, 2]`, sampled or mean, to a twist that the wheels can follow and is safe."""
        drive = self._robot.drive
        twist = drive.feasible(action.clamp(-1, 1) * action.new_tensor(drive.limits.high))
        if self._barrier.enabled:
            twist = drive.feasible(barrier(twist, readings, self._robot, self._barrier))
        return twist

    def forward(self, readings: Readings, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One control step of many robots, on readings from anywhere: to commands and the next memory."""
        readings = {signal.name: _clean(readings[signal.name], signal.is_set) for signal in READINGS}
        embedding = self.embed(self.features(readings))
        latent, memory = self.memory(embedding[None], _clean(memory, is_set=False), keep=torch.ones(1))
        return self.command(self.action(embedding, latent[0]), readings), memory


def _clean(values: Tensor, is_set: bool) -> Tensor:
    # Only `where` removes a NaN: it passes through `clamp`, and through a mask that multiplies.
    sound = values.abs() < LARGEST_READING
    if not is_set:
        return torch.where(sound, values, 0.0)
    members = torch.where(sound.all(-1, keepdim=True) & (values[..., -1:] > 0.5), values, 0.0)
    return nn.functional.pad(members, (0, 0, 0, 1))  # An absent member, so that no set has zero rows.
