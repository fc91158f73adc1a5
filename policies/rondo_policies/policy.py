"""The policy: one module from raw readings to a command. It is trained as it is, and exported whole."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from rondo_core.policy_file import PolicySpec, Provenance
from rondo_core.readings import COMMAND, OWN_MOTION, READINGS, SHIRT, Readings, Signal
from rondo_core.rules import RED, TEAM_NAMES
from rondo_policies.barrier import safe_twist
from rondo_policies.features import features
from rondo_policies.focus import FOCUS_SIZE, axes, bearing, follow, handedness
from rondo_policies.settings import BarrierSettings, Training
from rondo_policies.sight.eyes import Eyes
from rondo_policies.sight.gaze import facing
from rondo_policies.student import Student
from rondo_sim.robot import Robot, load_robot
from rondo_sim.scenario import Scenario

LARGEST_READING = 1e5


@dataclass(frozen=True)
class Helm:
    """What surrounds the networks. Nothing in it is learned, so policies with equal helms can share its work."""

    robot: Robot
    barrier: BarrierSettings
    has_camera: bool

    def follow(self, focus: Tensor, readings: Readings) -> Tensor:
        return follow(focus, readings, 1 / self.robot.control_rate)

    def command(self, action: Tensor, readings: Readings, focus: Tensor) -> Tensor:
        """From an action `[robot, 2]`, sampled or mean, to a twist that the wheels can follow and is safe."""
        drive = self.robot.drive
        velocity = drive.max_speed * (axes(bearing(focus)) * (action * handedness(focus, readings))[:, None]).sum(-1)
        if self.has_camera:
            velocity = facing(velocity, focus)
        if self.barrier.enabled:
            return safe_twist(velocity, readings, self.robot, self.barrier)
        return drive.steer(velocity)

    def action(self, twist: Tensor, readings: Readings, focus: Tensor) -> Tensor:
        """The other way, leaving out the barrier."""
        velocity = self.robot.drive.course(twist) / self.robot.drive.max_speed
        return (velocity[:, None] @ axes(bearing(focus)))[:, 0] * handedness(focus, readings)


class Policy(nn.Module):
    """A whole team's: with several roles, each robot's shirt picks its student."""

    _role_of_shirt: Tensor

    def __init__(self, scenario: Scenario, settings: Training, team: int) -> None:
        super().__init__()
        self.scenario, self.team, robot = scenario, team, load_robot(scenario.robot)
        if team == RED:
            robot = robot.model_copy(update={"drive": robot.drive.faster(scenario.opponent_speed)})
        self.camera = camera = scenario.camera.on(robot) if scenario.camera else None
        self.helm = Helm(robot, settings.barrier, camera is not None)
        self.eyes = Eyes(scenario, team, robot, camera) if camera else None
        shirts = settings.roles[: scenario.teams[team]] if team == scenario.side else settings.roles[:1]
        self.roles = list(dict.fromkeys(shirts))
        self.register_buffer("_role_of_shirt", torch.tensor([*map(self.roles.index, shirts)]), persistent=False)
        senses = (camera.signal, *OWN_MOTION) if camera else READINGS[scenario.game.name]
        self.signals = senses + ((SHIRT,) if len(self.roles) > 1 else ())
        self.state_size = settings.network.memory
        self.memory_size = FOCUS_SIZE + self.state_size + (self.eyes.tracker.state_size if self.eyes else 0)
        """All that it carries from step to step: the focus, the GRU's state, then any tracker's."""
        rows = {"teammates": scenario.teams[team] - 1, "opponents": scenario.teams[1 - team]}
        blank = self.blank_readings(1, rows)
        if self.eyes:
            blank, _ = self.eyes(blank, torch.zeros(1, self.eyes.tracker.state_size))
            blank |= {name: blank[name][:, :count] for name, count in rows.items()}
        example = features(blank, torch.zeros(1, FOCUS_SIZE), robot.drive)
        flees = team == RED and scenario.pitch is None
        students = nn.ModuleList(Student(example, settings.network, flees) for _ in self.roles)
        self.students = cast(list[Student], students)

    def blank_readings(self, robots: int, rows: Mapping[str, int]) -> Readings:
        """Zeros of the right shapes. A set that `rows` does not name has one row."""
        shapes = {s: (robots, *(size or rows.get(s.name, 1) for size in s.shape)) for s in self.signals}
        return {s.name: torch.zeros(shape, dtype=getattr(torch, s.dtype)) for s, shape in shapes.items()}

    def role(self, shirt: Tensor) -> Tensor:
        return self._role_of_shirt[shirt.clamp(0, len(self._role_of_shirt) - 1).long()]

    def act(self, parts: Mapping[str, Tensor], state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """The networks alone: from features and `shirt` to the mean action and the GRU's next state."""
        action, after = self.students[0](parts, state, keep)
        for role in range(1, len(self.students)):
            mine, (own_action, own_state) = (
                self.role(parts[SHIRT.name]) == role,
                self.students[role](parts, state, keep),
            )
            action, after = torch.where(mine, own_action, action), torch.where(mine, own_state, after)
        return action, after

    def forward(self, readings: Readings, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One control step of many robots, on readings from anywhere: to commands and the next memory."""
        readings = {signal.name: _clean(readings[signal.name], signal.is_set) for signal in self.signals}
        memory, robot = _clean(memory, is_set=False), self.helm.robot
        focus, state, tracks = memory.tensor_split([FOCUS_SIZE, FOCUS_SIZE + self.state_size], 1)
        if self.eyes:
            readings, tracks = self.eyes(readings, tracks)
        focus = self.helm.follow(focus, readings)
        parts = readings | features(readings, focus, robot.drive)
        action, state = self.act(parts, state, keep=memory.new_ones(()))
        kept = [focus, state, tracks] if self.eyes else [focus, state]
        return self.helm.command(action, readings, focus), torch.cat(kept, -1)

    def describe(self, provenance: Provenance) -> PolicySpec:
        robot, memory = self.helm.robot, Signal(name="memory", shape=(self.memory_size,))
        return PolicySpec(
            robot=robot.name,
            radius=robot.radius,
            control_rate=robot.control_rate,
            inputs=(*self.signals, memory),
            outputs=(COMMAND, memory.model_copy(update={"name": "next_memory"})),
            limits=robot.drive.limits,
            senses=self.scenario.senses,
            camera=self.camera,
            game=self.scenario.game,
            team=TEAM_NAMES[self.team],
            arena=self.scenario.arena,
            provenance=provenance,
        )


def _clean(values: Tensor, is_set: bool) -> Tensor:
    """Zero each row that holds a value that is not finite, or absurd."""
    if not values.is_floating_point():
        return values
    # Only `where` removes a NaN: it passes through `clamp`, and through a mask that multiplies.
    sound = values.abs().sum(-1, keepdim=True) < LARGEST_READING
    values = torch.where(sound, values, 0.0)
    return nn.functional.pad(values, (0, 0, 0, 1)) if is_set else values  # An absent member: no set has zero rows.
