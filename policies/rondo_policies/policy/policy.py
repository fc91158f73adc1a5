"""The policy: one module from raw readings to a command. It is trained as it is, and exported whole."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from rondo_core.camera import IMAGE
from rondo_core.readings import MESSAGES, SHIRT, SIDE, Readings, messages
from rondo_core.rules import RED, by_shirt
from rondo_policies.adapters.features import OWN
from rondo_policies.adapters.legged import in_use
from rondo_policies.adapters.registry import adapter_of
from rondo_policies.config.settings import Training
from rondo_policies.networks.encoders import UNORDERED
from rondo_policies.networks.legged_actor import LeggedActor
from rondo_policies.networks.pixel_actor import LeggedPixelActor, WheeledPixelActor
from rondo_policies.networks.sight import Sight
from rondo_policies.networks.student import PlanarActor, Student
from rondo_policies.perception.estimator import StateEstimator
from rondo_policies.policy.module import PolicyModule, clean
from rondo_sim.env.scenario import Scenario


class ParameterGroup(NamedTuple):
    """Teammates share networks if they have the same role and body."""

    role: str
    body: str


class Policy(PolicyModule):
    """A whole team's: with several roles or bodies, each robot's shirt picks its student.

    A step is the adapter's `observe`, `act`, and the adapter's `command`. Training calls the same three.
    """

    _role_of_shirt: Tensor

    def __init__(self, scenario: Scenario, settings: Training, team: int) -> None:
        super().__init__(scenario, team)
        kit, network = self.kit, settings.network
        self.settings = settings
        self.code += settings.exported_code
        self.adapter = adapter_of(scenario, settings, team)
        self.from_pixels = bool(self.camera) and settings.sight.from_pixels
        self.eyes = None
        if self.camera and not self.from_pixels:
            self.eyes = StateEstimator(scenario, team, kit[0], self.camera, settings.sight.kind == "multi-tracker")
        self.sees_in_every_world = bool(self.camera) and settings.sight.simulated
        """In training. It then has no teacher with motion capture."""
        self.signals += (SIDE,) if self.camera and settings.sight.either_side and scenario.task.sides_alike else ()
        roles = settings.roles[: scenario.teams[team]] if team == scenario.side else settings.roles[:1]
        shirts = [ParameterGroup(by_shirt(roles, n), by_shirt(kit, n).name) for n in range(max(len(roles), len(kit)))]
        self.groups = list(dict.fromkeys(shirts))
        self.roles = ["-".join(group) if self.mixed else group.role for group in self.groups]
        """A name for each group."""
        self.register_buffer("_role_of_shirt", torch.tensor([*map(self.groups.index, shirts)]), persistent=False)
        self.message_size = self.adapter.report_size + network.message
        self.signals += (messages(self.message_size),) if self.message_size else ()
        self.signals += (SHIRT,) if len(self.roles) > 1 and SHIRT not in self.signals else ()
        example = self.example()
        self.students = cast(list[Student], nn.ModuleList(self._student(example) for _ in self.roles))
        self.state_size = self.students[0].state_size
        """Of the networks' own state."""
        tracks = self.eyes.state_size if self.eyes else 0
        self.memory_size = self.adapter.state_size + self.state_size + tracks + self.message_size
        """All that it carries from step to step, in that order."""

    def role(self, shirt: Tensor) -> Tensor:
        return self._role_of_shirt[shirt.clamp(0, len(self._role_of_shirt) - 1).long()]

    def act(self, parts: Mapping[str, Tensor], state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """The networks alone: from features and `shirt` to the mean action and their next state."""
        action, after = self.students[0](parts, state, keep)
        for role in range(1, len(self.students)):
            mine = self.role(parts[SHIRT.name]) == role
            own_action, own_state = self.students[role](parts, state, keep)
            action, after = torch.where(mine, own_action, action), torch.where(mine, own_state, after)
        return action, after

    def forward(self, readings: Readings, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One control step of many robots, on readings from anywhere: to commands and the next memory."""
        readings, memory, adapter = self.cleaned(readings), clean(memory, is_set=False), self.adapter
        carried, state, tracks = memory.tensor_split([adapter.state_size, adapter.state_size + self.state_size], 1)
        if self.eyes:
            motion = adapter.motion(readings, carried)
            believed, tracks = self.eyes(readings[IMAGE], motion, tracks, readings.get(SIDE.name))
            readings |= believed
        features, carried = adapter.observe(readings, carried)
        action, state = self.act(readings | features, state, keep=memory.new_ones(()))
        rest = [tracks] if self.eyes else []
        if self.message_size:
            rest.append(adapter.report(readings, carried))
        if self.settings.network.message:
            rest.append(self.students[0].words(features[OWN]))
        command, carried = adapter.command(action, readings, carried)
        return command, torch.cat([carried, state, *rest], -1)

    def example(self) -> dict[str, Tensor]:
        """Features with as many rows in each set as training will have."""
        scenario = self.scenario
        rows = {"teammates": scenario.teams[self.team] - 1, "opponents": scenario.teams[1 - self.team]}
        listed = rows | {
            MESSAGES: rows["teammates"],
            "targets": rows["opponents"],
            "obstacles": scenario.arena.obstacles,
        }
        listed = {name: min(count, scenario.senses.neighbours) for name, count in listed.items()}
        blank = self.blank_readings(1, rows if self.settings.network.encoder in UNORDERED else listed)
        if self.eyes:
            blank |= self.eyes.readings(torch.zeros(1, self.eyes.state_size))
            blank |= {name: blank[name][:, :count] for name, count in rows.items()}
        return self.adapter.features(blank, torch.zeros(1, self.adapter.state_size))

    def _student(self, example: Mapping[str, Tensor]) -> Student:
        legs, network = self.kit[0].legs, self.settings.network
        if self.camera and self.from_pixels:
            sight = partial(Sight, self.scenario, self.team, self.camera, memory=self.settings.sight.memory)
            if legs:
                return LeggedPixelActor(example, network, in_use(legs, self.settings.priors), sight)
            return WheeledPixelActor(example, network, sight)
        if legs:
            return LeggedActor(example, network, in_use(legs, self.settings.priors))
        approach, flees = self.settings.priors.approach, self.team == RED and self.scenario.task.red_flees
        return PlanarActor(example, network, (-1 if flees else 1) * approach.speed if approach else 0.0)
