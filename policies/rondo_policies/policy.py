"""The policy: one module from raw readings to a command. It is trained as it is, and exported whole."""

from collections.abc import Mapping
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from rondo_core.camera import IMAGE, Camera
from rondo_core.policy_file import Body, PolicySpec, Provenance
from rondo_core.readings import MESSAGES, SHIRT, Readings, Signal, game_readings, messages, own_motion, proprioception
from rondo_core.rules import RED, TEAM_NAMES, OwnRules, TrackingRules, by_shirt
from rondo_policies.features import OWN
from rondo_policies.helm import Helm
from rondo_policies.legs.athlete import Athlete
from rondo_policies.legs.gait import Gait
from rondo_policies.legs.gaze import Gaze
from rondo_policies.legs.helm import LegHelm
from rondo_policies.legs.rise import Rise
from rondo_policies.mixed_helm import MixedHelm
from rondo_policies.own_helm import OwnHelm
from rondo_policies.settings import Training
from rondo_policies.sight.eyes import Eyes
from rondo_policies.speech import AXIS, message
from rondo_policies.student import Driver, Student
from rondo_policies.tracker_helm import TrackerHelm
from rondo_policies.wheel_helm import WheelHelm
from rondo_sim.games.own.umpire import Umpire
from rondo_sim.robot import real_limits
from rondo_sim.scenario import Scenario

LARGEST_READING = 1e5


class Post(NamedTuple):
    """Teammates share networks if they have the same."""

    role: str
    body: str


class Policy(nn.Module):
    """A whole team's: with several roles or bodies, each robot's shirt picks its student."""

    _role_of_shirt: Tensor

    def __init__(self, scenario: Scenario, settings: Training, team: int) -> None:
        super().__init__()
        self.scenario, self.team, kit = scenario, team, scenario.kit(team)
        robot, self._kit = kit[0], kit if len(set(kit)) > 1 else []
        self.camera = camera = scenario.camera.on(robot) if scenario.camera else None
        self.helm, legs = _helm(scenario, team, camera, settings), robot.legs
        self.eyes = Eyes(scenario, team, robot, camera) if camera else None
        roles = settings.roles[: scenario.teams[team]] if team == scenario.side else settings.roles[:1]
        shirts = [Post(by_shirt(roles, n), by_shirt(kit, n).name) for n in range(max(len(roles), len(kit)))]
        self.posts = list(dict.fromkeys(shirts))
        self.roles = ["-".join(post) if self._kit else post.role for post in self.posts]
        """A name for each post."""
        self.register_buffer("_role_of_shirt", torch.tensor([*map(self.posts.index, shirts)]), persistent=False)
        game = scenario.game.name
        own = proprioception(legs.names) if legs else own_motion(robot.drive.command)
        senses = (camera.signal, *own) if camera else (*own, *game_readings(game))
        self.local = settings.network.local
        self.message_size = settings.network.message and AXIS + settings.network.message
        senses += (messages(self.message_size),) if self.message_size else ()
        self.signals = senses + ((SHIRT,) if len(self.roles) > 1 else ())
        self.state_size = settings.network.memory
        self.memory_size = self.helm.state_size + self.state_size + (self.eyes.state_size if self.eyes else 0)
        """All that it carries from step to step: the helm's state, the GRU's, then any eyes' or its last message."""
        self.memory_size += self.message_size
        rows = {"teammates": scenario.teams[team] - 1, "opponents": scenario.teams[1 - team]}
        listed = rows | {
            MESSAGES: rows["teammates"],
            "targets": rows["opponents"],
            "obstacles": scenario.arena.obstacles,
        }
        listed = {name: min(count, scenario.senses.neighbours) for name, count in listed.items()}
        blank = self.blank_readings(1, listed if settings.network.encoder == "mlp" else rows)
        if self.eyes:
            blank |= self.eyes.readings(torch.zeros(1, self.eyes.state_size))
            blank |= {name: blank[name][:, :count] for name, count in rows.items()}
        example = self.helm.features(blank, torch.zeros(1, self.helm.state_size))
        flees = team == RED and game == "pursuit"
        students = nn.ModuleList(
            Athlete(example, settings.network, len(legs.names)) if legs else Driver(example, settings.network, flees)
            for _ in self.roles
        )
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
        memory, helm = _clean(memory, is_set=False), self.helm
        carried, state, tracks = memory.tensor_split([helm.state_size, helm.state_size + self.state_size], 1)
        if self.eyes:
            believed, tracks = self.eyes(readings[IMAGE], helm.motion(readings, carried), tracks)
            readings |= believed
        carried = helm.follow(carried, readings)
        parts = readings | helm.features(readings, carried)
        action, state = self.act(parts, state, keep=memory.new_ones(()))
        rest = [tracks] if self.eyes else []
        if self.message_size:
            rest.append(message(carried, self.students[0].words(parts[OWN])))
        command, carried = helm.command(action, readings, carried)
        return command, torch.cat([carried, state, *rest], -1)

    def describe(self, provenance: Provenance) -> PolicySpec:
        robot, memory = self.helm.robot, Signal(name="memory", shape=(self.memory_size,))
        return PolicySpec(
            robot=robot.name,
            radius=robot.radius,
            control_rate=robot.control_rate,
            inputs=(*self.signals, memory),
            outputs=(robot.drive.command, memory.model_copy(update={"name": "next_memory"})),
            limits=real_limits(robot),
            bodies=tuple(Body(robot=body.name, radius=body.radius, limits=real_limits(body)) for body in self._kit),
            message_size=self.message_size,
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


def _helm(scenario: Scenario, team: int, camera: Camera | None, settings: Training) -> Helm:
    robot = (kit := scenario.kit(team))[0]
    if legs := robot.legs:
        period = 1 / robot.control_rate
        gaze = Gaze(legs, camera, pitch.rules.ball_radius, period) if camera and (pitch := scenario.pitch) else None
        return LegHelm(robot, legs, not scenario.solo, Gait(legs, period), Rise(legs, period), gaze)
    if isinstance(scenario.game, TrackingRules):
        return TrackerHelm(robot, scenario.game.sensor_range)
    network, largest = settings.network, max(body.radius for body in kit)
    shared = scenario.senses.range / 2 if network.local else None, network.message > 0
    helms = [WheelHelm(body, settings.barrier, camera is not None, largest - body.radius, *shared) for body in kit]
    helm: Helm = MixedHelm(tuple(helms)) if len(set(kit)) > 1 else helms[0]
    if isinstance(rules := scenario.game, OwnRules):
        return OwnHelm(helm, rules, team, scenario.senses.neighbours, Umpire(rules))
    return helm
