"""Kick: from standing, send a ball that lies before the feet as fast as it will go, the way that is asked."""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from rondo_core.games.skills import KickRules
from rondo_core.readings import AIM, Readings, Signal, moving_bodies
from rondo_core.rules import BALL
from rondo_core.settings import Settings
from rondo_sim.common.arrays import uniform
from rondo_sim.common.delay_line import DelayLine
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.proprioception import GRAVITY
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.football import football
from rondo_sim.tasks.skill import Skill, require_two_legs
from rondo_sim.tasks.task import Figures, Terms, Verdict
from rondo_sim.world.state import Layout, State
from rondo_sim.world.world import pairs

AHEAD, ASIDE = (0.35, 0.65), 0.3
"""Where the near side of the ball lies, and how far to either side its centre, in heights of the stance."""
WIDEST_AIM = 0.4
"""In radians from dead ahead."""
REACTION_SECONDS = 0.15
"""A kick is paid only if the ball has been in sight for this long."""
SOUND_KICK = 0.7
"""It wins by staying up after a kick of this speed along the aim, in units of √(g × the stance's height)."""


class KickRewards(Settings):
    kick: float = 2.0
    """For the gain in the square of the ball's greatest speed along the aim, less half that across, in that unit."""
    stand: float = 1.0
    """For each second of standing."""
    fall: float = 4.0
    """Against a fall, which also ends the episode."""
    reach: float = 1.0
    """For each height of the stance that the nearer foot gains on where the ball lay, until it is kicked."""


class Kick(Skill):
    Rewards = KickRewards
    takes_objects = False

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        super().check(config)
        require_two_legs(config)

    @classmethod
    def sized(cls, radius: float, team_size: int) -> dict[str, Any]:
        return football(radius)

    @classmethod
    def signals(cls, config: WorldConfig, team: int) -> tuple[Signal, ...]:
        return moving_bodies(BALL), AIM

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        assert isinstance(world.scenario.game, KickRules)
        self._ball_radius, self._size = world.scenario.game.ball_radius, self.body.legs.height
        self._unit, sensors = math.sqrt(GRAVITY * self._size), world.scenario.sensors
        zeros = torch.zeros(world.worlds, 1, device=world.device)
        self._aim, self._along, self._fastest, self._askew, self._gap = zeros + 1j, zeros, zeros, zeros, zeros
        least, most = sensors.delay
        self._delays = least + (most - least) * uniform(world.generator, world.worlds, 1, 1)
        self._line = DelayLine(zeros.new_zeros(world.worlds, 1, 4), world.period, most)
        self._paid = zeros
        self._hidden = zeros
        """For how much longer the ball is not sensed. A player comes to it at any phase of its gait clock."""
        self._noise = zeros.new_tensor([1, 1, 10, 10]) * sensors.position_noise

    def reset(self, worlds: int) -> Layout:
        robot = super().reset(worlds)
        ahead, aside = uniform(self.world.generator, 2, worlds, 1)
        place = self._size * torch.complex(AHEAD[0] + ahead * (AHEAD[1] - AHEAD[0]), ASIDE * (2 * aside - 1))
        position = torch.cat([robot.position, (place + self._ball_radius) * robot.heading], 1)
        return replace(robot, position=position, heading=robot.heading.repeat(1, 2), velocity=0 * position)

    def step(self, state: State) -> Verdict:
        world, posture, fresh = self.world, state.posture, self.world.fresh[:, None]
        assert posture is not None
        heading, velocity = state.heading[:, :1], state.velocity[:, 1:]
        turn = torch.exp(1j * WIDEST_AIM * (2 * uniform(world.generator, world.worlds, 1) - 1))
        self._aim = torch.where(fresh, heading * turn, self._aim)
        course, before = velocity * self._aim.conj(), self._along * ~fresh
        self._along = torch.maximum(before, course.real / self._unit)
        self._askew = torch.where(self._along > before, course.angle().abs(), self._askew * ~fresh)
        self._fastest = torch.maximum(self._fastest * ~fresh, velocity.abs())

        place = (state.position[:, 1:] - state.position[:, :1]) * heading.conj()
        gap = (torch.complex(*posture.feet[:, 0, :, :2].unbind(-1)) - place).abs().amin(1, keepdim=True) / self._size
        self._gap = torch.where(self._along > 0.1, self._gap, gap)
        self._ball = torch.cat([pairs(place), pairs(velocity * heading.conj())], -1)
        noise = torch.randn(self._ball.shape, generator=world.generator, device=world.device)
        self._sensed = self._line.pass_through(self._ball, self._delays, fresh[..., None]) + self._noise * noise

        wait = self.body.legs.gait_period * uniform(world.generator, world.worlds, 1)
        self._hidden = torch.where(fresh, wait, self._hidden - world.period)

        paid = self._paid * ~fresh
        self._paid = torch.maximum(paid, (course.real - course.imag.abs() / 2) / self._unit)
        # Every episode begins alike, so a blind swing at once would do nearly as well, and teach a player nothing.
        kick = (self._paid.square() - paid.square()) * (self._hidden <= -REACTION_SECONDS)
        self._fallen = posture.fallen[:, 0]
        rewards = {"kick": kick, "stand": world.period * posture.standing, "fall": -posture.fallen.float()}
        return Verdict(-self._fallen.long(), rewards)

    def potentials(self, layout: Layout, alive: Tensor) -> Terms:
        return {"reach": -self._gap}

    def result_on_time(self) -> Tensor:
        return torch.where(self._along[:, 0] >= SOUND_KICK, 1, -1)

    def readings(self, team: int, noisy: bool) -> Readings:
        ball = torch.nn.functional.pad(self._sensed if noisy else self._ball, (0, 1), value=1)
        return {
            BALL: (ball * (self._hidden[..., None] <= 0))[:, None],
            AIM.name: pairs(self._aim * self.world.state.heading[:, :1].conj()),
        }

    def figures(self, ended: Tensor) -> Figures:
        return {
            "kick_speed": (self._fastest[:, 0], ended),
            "aim_error": (self._askew[:, 0], ended & (self._along[:, 0] >= SOUND_KICK)),
            "fall_rate": (self._fallen, ended),
        }
