"""What any module needs in order to be exported as a policy file."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from rondo_core.policy_file import Body, PolicySpec, Provenance
from rondo_core.readings import GAME_MEMORY, Readings, Signal
from rondo_core.rules import TEAM_NAMES
from rondo_sim.config.consistency import require_lidars
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.loading import real_limits

LARGEST_READING = 1e5


class PolicyModule(nn.Module):
    """One team's. Its `forward` takes readings and a memory, and gives commands and the next memory."""

    signals: tuple[Signal, ...]
    memory_size: int
    message_size = 0

    def __init__(self, scenario: Scenario, team: int) -> None:
        super().__init__()
        self.scenario, self.team, self.kit = scenario, team, scenario.kit(team)
        robot = self.kit[0]
        self.mixed = len(set(self.kit)) > 1
        """Whether its robots' bodies differ."""
        self.camera = scenario.camera.on(robot) if scenario.camera else None
        self.code = [code] if (code := getattr(scenario.game, "code", None)) else []
        """The names of the lab's own code that is exported with it."""
        if scenario.sensors.lidar:
            require_lidars(scenario, team)
        own = robot.drive.own_signals + scenario.sensor_signals
        around = scenario.task.signals(scenario, team)
        told = [signal for signal in around if signal.name == GAME_MEMORY]
        self.signals = (self.camera.signal, *own, *told) if self.camera else (*own, *around)

    def blank_readings(self, robots: int, rows: Mapping[str, int]) -> Readings:
        """Zeros of the right shapes. A set that `rows` does not name has one row."""
        shapes = {s: (robots, *(size or rows.get(s.name, 1) for size in s.shape)) for s in self.signals}
        return {s.name: torch.zeros(shape, dtype=getattr(torch, s.dtype)) for s, shape in shapes.items()}

    def cleaned(self, readings: Readings) -> Readings:
        """Those that it takes, with zeros for what is not finite, and with an absent member added to each set."""
        return {signal.name: clean(readings[signal.name], signal.is_set) for signal in self.signals}

    def describe(self, provenance: Provenance) -> PolicySpec:
        robot, memory = self.kit[0], Signal(name="memory", shape=(self.memory_size,))
        bodies = [Body(robot=body.name, radius=body.radius, limits=real_limits(body)) for body in self.kit]
        return PolicySpec(
            robot=robot.name,
            radius=robot.radius,
            control_rate=robot.control_rate,
            inputs=(*self.signals, memory),
            outputs=(robot.drive.command, memory.model_copy(update={"name": "next_memory"})),
            limits=real_limits(robot),
            bodies=tuple(bodies) if self.mixed else (),
            message_size=self.message_size,
            senses=self.scenario.senses,
            camera=self.camera,
            game=self.scenario.game,
            team=TEAM_NAMES[self.team],
            arena=self.scenario.arena,
            provenance=provenance,
        )


def clean(values: Tensor, is_set: bool) -> Tensor:
    """Zero each row that holds a value that is not finite, or absurd."""
    if not values.is_floating_point():
        return values
    # Only `where` removes a NaN: it passes through `clamp`, and through a mask that multiplies.
    sound = values.abs().sum(-1, keepdim=True) < LARGEST_READING
    values = torch.where(sound, values, 0.0)
    return nn.functional.pad(values, (0, 0, 0, 1)) if is_set else values  # An absent member: no set has zero rows.
