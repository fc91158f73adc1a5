"""The policy: one module from raw readings to a command. It is trained as it is, and exported whole."""

from collections.abc import Mapping

import torch
from rsl_rl.modules import MLP
from torch import Tensor, nn
from torch.nn.functional import normalize

from rondo_core.readings import COMMAND, READINGS, Readings
from rondo_policies.barrier import safe_twist
from rondo_policies.features import OWN, SETS, features
from rondo_policies.focus import FOCUS_SIZE, axes, bearing, follow
from rondo_policies.settings import Training
from rondo_sim.robot import Robot

LARGEST_READING = 1e5


def example_readings(robots: int, rows: int) -> Readings:
    """Zeros of the right shapes."""
    return {
        signal.name: torch.zeros(robots, *(size or rows for size in signal.shape)) for signal in READINGS["pursuit"]
    }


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
        self.width = width
        self.head = nn.Linear(width, latent)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Latents for `inputs` `[time, robot, feature]`, and the last state. Where `keep` is 0, it forgets first.

        Written out because `nn.GRU` cannot forget mid-sequence, and `nn.GRUCell` projects inputs step by step.
        """
        width, states = self.width, []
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
        self.memory_size = FOCUS_SIZE + network.memory
        """All that it carries from step to step: the focus, then the GRU's state."""
        example = features(example_readings(1, 1), torch.zeros(1, FOCUS_SIZE), robot.drive)
        self.sets = nn.ModuleDict({name: SetEncoder(example[name].shape[-1], network.embedding) for name in SETS})
        width = self.embed(example).shape[-1]
        self.memory = Memory(width, network.memory, network.latent)
        self.actor = MLP(width + network.latent, len(COMMAND.columns), network.hidden, "relu")
        # Exploration starts around heading for the focus, because noise about a standstill goes nowhere.
        with torch.no_grad():
            self.actor.output_layer.weight.mul_(0.1)
            self.actor.output_layer.bias.copy_(torch.tensor([1.0, 0.0]))

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        pooled = [encoder(parts[name]) for name, encoder in self.sets.items()]
        return torch.cat([parts[OWN], *pooled], -1)

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        """The mean velocity in the focus's axes, where 1 is full speed. The latent is its own, or the teacher's."""
        return self.actor(torch.cat([embedding, latent], -1))

    def command(self, action: Tensor, readings: Readings, focus: Tensor) -> Tensor:
        """From an action `[robot, 2]`, sampled or mean, to a twist that the wheels can follow and is safe."""
        drive = self._robot.drive
        velocity = drive.max_speed * (axes(bearing(focus)) * action[:, None]).sum(-1)
        if self._barrier.enabled:
            return safe_twist(velocity, readings, self._robot, self._barrier)
        return drive.steer(velocity)

    def forward(self, readings: Readings, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One control step of many robots, on readings from anywhere: to commands and the next memory."""
        readings = {signal.name: _clean(readings[signal.name], signal.is_set) for signal in READINGS["pursuit"]}
        memory = _clean(memory, is_set=False)
        focus = follow(memory[:, :FOCUS_SIZE], readings, 1 / self._robot.control_rate)
        embedding = self.embed(features(readings, focus, self._robot.drive))
        latent, state = self.memory(embedding[None], memory[:, FOCUS_SIZE:], keep=torch.ones(1))
        return self.command(self.action(embedding, latent[0]), readings, focus), torch.cat([focus, state], -1)


def _clean(values: Tensor, is_set: bool) -> Tensor:
    """Zero each row that holds a value that is not finite, or absurd."""
    # Only `where` removes a NaN: it passes through `clamp`, and through a mask that multiplies.
    sound = values.abs().sum(-1, keepdim=True) < LARGEST_READING
    values = torch.where(sound, values, 0.0)
    return nn.functional.pad(values, (0, 0, 0, 1)) if is_set else values  # An absent member: no set has zero rows.
