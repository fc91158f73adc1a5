"""Soccer: the first goal wins. The rules themselves are `rondo_core.pitch`'s, which a referee on the floor shares."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.log.format import Event
from rondo_core.pitch import StuckClock
from rondo_core.readings import Readings
from rondo_sim.arrays import native, surely_none, tensor
from rondo_sim.games import Figures, Verdict
from rondo_sim.games.kickoff import KickOff
from rondo_sim.rewards import SoccerRewards
from rondo_sim.simulation import Layout, Simulation, State

KICK = 0.1
"""A ball that gains this much speed in a step, in m/s, was kicked by the robot nearest to it."""


class Soccer:
    result_on_time = 0
    removes_robots = False

    def __init__(self, simulation: Simulation) -> None:
        scenario, pitch = simulation.scenario, simulation.scenario.pitch
        assert pitch is not None and isinstance(scenario.rewards, SoccerRewards)
        self._simulation, self._pitch, self._weights, self._teams = simulation, pitch, scenario.rewards, scenario.teams
        self._radius, self._period = simulation.fleet.largest, 1 / simulation.robot.control_rate
        self._kickoff = KickOff(pitch, scenario.teams, self._radius, simulation.generator)
        self._sign = torch.tensor([1.0] * scenario.teams[0] + [-1.0] * scenario.teams[1], device=simulation.device)
        self._spot = torch.zeros(simulation.worlds, dtype=torch.complex64, device=simulation.device)
        self._clock = StuckClock(pitch, native(self._spot))
        self._speed = self._fastest = torch.zeros(simulation.worlds, device=simulation.device)

    def starts(self, worlds: int) -> Layout:
        return self._kickoff.draw(worlds)

    def scatter(self, worlds: int) -> Layout:
        return self._kickoff.scatter(worlds)

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        # Each robot's own view, in which it attacks +x.
        robots, ball = layout.position[:, :-1] * self._sign, layout.position[:, -1:] * self._sign
        net = self._pitch.goal_line + 2 * self._pitch.rules.ball_radius
        soon = ball + self._weights.lookahead * layout.velocity[:, -1:] * self._sign
        advance = ((soon + net).abs() - (soon - net).abs()) / 2
        behind = ball - (net - ball).sgn() * (self._simulation.fleet.radii + self._pitch.rules.ball_radius)
        teams = [team for team in (robots - behind).abs().split(self._teams, 1) if team.shape[1]]
        nearest = torch.cat([team.amin(1, keepdim=True).expand_as(team) for team in teams], 1)
        opening = self._opening(ball) - self._opening(-ball)
        return self._weights.advance * advance + self._weights.opening * opening - self._weights.approach * nearest

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        robots, ball = native(state.position)[:, :-1], native(state.position)[:, -1]
        goal, self._last = self._pitch.goal(ball), (state, fresh)
        self._goal, self._stuck = (
            tensor(goal),
            tensor(self._clock.tick(ball, self._period, native(fresh)) & (goal == 0)),
        )
        if not surely_none(self._stuck):
            self._spot = tensor(self._pitch.restart_spot(ball, robots, self._radius))
        return Verdict(alive, result=self._goal, reward=self._weights.goal * self._goal[:, None] * self._sign)

    def intervene(self) -> Tensor | bool:
        if surely_none(self._stuck):
            return False
        self._simulation.put_ball(self._stuck, self._spot, torch.zeros_like(self._spot))
        return pad(self._stuck[:, None], (len(self._sign), 0))

    def events(self, world: int) -> list[Event]:
        if goal := int(self._goal[world]):
            return [Event(kind="goal", team="blue" if goal > 0 else "red")]
        spot = complex(self._spot[world])
        return [Event(kind="restart", spot=(round(spot.real, 4), round(spot.imag, 4)))] if self._stuck[world] else []

    def readings(self, true: bool) -> Readings:
        return {}

    def figures(self, ended: Tensor) -> Figures:
        """`kick_speed` is the mean over episodes of the fastest that the team sent the ball; 0 if it never did."""
        (state, fresh), ours = self._last, 1 - 2 * self._simulation.scenario.side
        distance, nearest = (state.position[:, :-1] - state.position[:, -1:]).abs().min(1)
        speed = state.velocity[:, -1].abs()
        near = distance < 2 * (self._radius + self._pitch.rules.ball_radius)
        kicked = (speed > self._speed + KICK) & near & (self._sign[nearest] == ours)
        self._speed, self._fastest = speed, torch.maximum(self._fastest * ~fresh, speed * kicked)
        return {"kick_speed": (self._fastest, ended)}

    def _opening(self, ball: Tensor) -> Tensor:
        """The angle between the posts at +x, in half turns. Distance alone would pay for a ball in the side netting."""
        short, post = (self._pitch.goal_line - ball.real).clamp(min=self._pitch.rules.ball_radius), self._pitch.post
        return (((post - ball.imag) / short).atan() + ((post + ball.imag) / short).atan()) / math.pi
