"""Soccer: the first goal wins. The rules themselves are `rondo_core`'s, which a referee on the floor shares."""

import math
from itertools import compress
from typing import Any, ClassVar

import mujoco
import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.games.soccer import RESTARTS, SoccerRules, StuckClock, last_touch, pitch_of
from rondo_core.guard import fence_margin
from rondo_core.log.format import Event
from rondo_core.robot.spec import Robot
from rondo_core.rules import BALL, BLUE
from rondo_core.settings import Settings, unless_zero
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, surely_none, tensor
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.placement import robot_radius
from rondo_sim.tasks.soccer.footballers import ScriptedFootballers
from rondo_sim.tasks.soccer.kickoff import KickOff
from rondo_sim.tasks.soccer.pitch import SLOPE, add_pitch
from rondo_sim.tasks.style import Style
from rondo_sim.tasks.task import Figures, Player, Task, Terms, Verdict
from rondo_sim.world.state import Layout, State

KICK = 0.1
"""A ball that gains this much speed in a step, in m/s, was kicked by the robot nearest to it."""
ELBOW_ROOM = 7.0
"""Teammates nearer than this, in robot radii, are grouped."""


class SoccerRewards(Settings):
    """Weights of what each robot of a team is paid. `advance`, `opening` and `approach` are shaping."""

    goal: float = 1.0
    """For a goal scored, and against one conceded."""
    draw: float = unless_zero()
    """What both teams are charged over an episode with no goal. Without it, two good teams only defend."""
    grouping: float = unless_zero()
    """What a robot is charged over an episode for each teammate, by how near it keeps; nothing from 7 radii on."""
    kick: float = unless_zero()
    """For each gain in the cube of the ball's speed towards the goal, in m/s."""
    leaving: float = Field(3.0, exclude_if=lambda weight: weight == 3)
    """What a robot is charged for leaving an arena that has no walls. It is then out for the rest of the episode."""
    advance: float = 0.3
    """For each metre that the ball moves from its own goal towards the other."""
    opening: float = 0.6
    """For widening the angle that the goal makes at the ball, less that of its own; 1 is a half turn."""
    approach: float = 0.3
    """For each metre that the team's nearest robot gains on the place from which to push the ball goalwards."""
    lookahead: float = Field(0.0, ge=0, le=10)
    """`advance` counts the ball where it would be in this many seconds, so that a kick is paid at once."""


class Soccer(Task):
    Rewards = SoccerRewards
    defaults: ClassVar[dict[str, Any]] = {"teams": (1, 1), "opponent_speed": 1.0}
    adapter = "soccer"
    sides_alike = SoccerRules.sides_alike
    has_turnover = fits_any_arena = True
    takes_objects = False

    @classmethod
    def sized(cls, radius: float, team_size: int) -> dict[str, Any]:
        """A Burger's pitch is 2.4 × 1.6 m for up to two a side. Beyond that, each player gets as much ground."""
        rules, scale = SoccerRules(), radius / 0.105
        growth = math.sqrt(max(team_size, 2) / 2)
        game = {key: round(getattr(rules, key) * scale, 3) for key in ("goal_width", "border", "ball_radius")}
        size = [round(side * scale * growth + 2 * game["border"], 2) for side in (2.4, 1.6)]
        # Or it would run out before anyone is at the ball.
        game["stuck_seconds"] = round(rules.stuck_seconds * growth, 1)
        return {"game": game, "arena": {"size": size, "obstacles": 0}}

    @classmethod
    def check_playable(cls, config: WorldConfig) -> None:
        if (robot := config.kit(BLUE)[0]).flight:
            raise ValueError(f"soccer needs wheels or legs, and {robot.name} flies")

    @classmethod
    def check_room(cls, config: WorldConfig) -> None:
        KickOff(pitch_of(config.area), config.teams, robot_radius(config, 0), torch.Generator())

    @classmethod
    def build(cls, spec: mujoco.MjSpec, config: WorldConfig) -> None:
        add_pitch(spec, pitch_of(config.area))

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        scenario, simulation = world.scenario, world.simulation
        assert isinstance(scenario.rewards, SoccerRewards)
        self._pitch = pitch_of(scenario.area)
        self._pitches = self._pitch.in_arenas(native(world.size))
        self._goal_line = tensor(self._pitches.goal_line)[:, None]
        self._lookahead, self._teams, self._radius = (
            scenario.rewards.lookahead,
            scenario.teams,
            simulation.fleet.largest,
        )
        self._robots, self._ball = slice(sum(scenario.teams)), simulation.scene.bodies.index(BALL)
        self._kickoff = KickOff(
            pitch_of(simulation.arenas.smallest.area), scenario.teams, self._radius, simulation.generator
        )
        self._sign = torch.tensor([1.0] * scenario.teams[0] + [-1.0] * scenario.teams[1], device=simulation.device)
        self._spot = torch.zeros(simulation.worlds, dtype=torch.complex64, device=simulation.device)
        self._clock = StuckClock(self._pitches, native(self._spot))
        self._speed = self._fastest = torch.zeros(simulation.worlds, device=simulation.device)
        self._power = torch.zeros(simulation.worlds, len(self._sign), device=simulation.device)
        self._touch, self._cause = torch.zeros_like(self._speed), torch.zeros_like(self._speed, dtype=torch.long)
        self._left, self.removes_robots = ~world.alive, not self._pitch.walled
        self._fence_margin = fence_margin(world.robot.drive.limits)
        self._mates = (self._sign[:, None] == self._sign).fill_diagonal_(False)

    def reset(self, worlds: int) -> Layout:
        return self.world.simulation.arenas.stretched(self._kickoff.draw(worlds))

    def scatter(self, worlds: int) -> Layout:
        return self.world.simulation.arenas.stretched(self._kickoff.scatter(worlds))

    def potentials(self, layout: Layout, alive: Tensor) -> Terms:
        # Each robot's own view, in which it attacks +x.
        robots, ball = layout.position[:, self._robots] * self._sign, layout.position[:, self._ball, None] * self._sign
        net = self._goal_line + 2 * self._pitch.rules.ball_radius
        soon = ball + self._lookahead * layout.velocity[:, self._ball, None] * self._sign
        advance = ((soon + net).abs() - (soon - net).abs()) / 2
        behind = ball - (net - ball).sgn() * (self.world.simulation.fleet.radii + self._pitch.rules.ball_radius)
        ways = torch.where(alive, (robots - behind).abs(), 2 * net)
        teams = [team for team in ways.split(self._teams, 1) if team.shape[1]]
        nearest = torch.cat([team.amin(1, keepdim=True).expand_as(team) for team in teams], 1)
        opening = self._opening(ball) - self._opening(-ball)
        return {"advance": advance, "opening": opening, "approach": -nearest}

    def step(self, state: State) -> Verdict:
        robots, ball = native(state.position)[:, self._robots], native(state.position)[:, self._ball]
        goal, fresh = self._pitches.goal(ball), self.world.fresh
        self._goal = tensor(goal)
        self._restart(ball, robots, goal == 0, native(fresh))
        rewards = {"goal": self._goal[:, None] * self._sign}
        share = self.world.period / self.world.scenario.game.seconds
        if self.weight("draw"):  # No robot knows the time, so it is charged as time passes, and not as it runs out.
            rewards["draw"] = torch.full_like(rewards["goal"], -share)
        if self.weight("grouping"):
            rewards["grouping"] = -share * self._grouping(state)
        if self.weight("kick"):
            rewards["kick"] = self._kick(state)
        if self._pitch.walled:
            return Verdict(self._goal, rewards)
        fence = self.world.size[:, None] / 2 - self._fence_margin
        inside = (torch.view_as_real(state.position[:, self._robots]).abs() <= fence).all(-1)
        self._left = self.world.alive & ~inside
        return Verdict(self._goal, rewards | {"leaving": -self._left.float()}, self.world.alive & inside)

    def floor_height(self, places: np.ndarray) -> np.ndarray:
        beyond = np.maximum(abs(places.real) - self._pitch.goal_line, abs(places.imag) - self._pitch.touchline)
        return SLOPE * self._pitch.walled * (beyond - self._pitch.rules.ball_radius).clip(min=0)

    def styled(self, team: int, robot: Robot, style: Style) -> Player:
        return ScriptedFootballers(self.world, team, robot, style)

    def intervene(self) -> Tensor | bool:
        if surely_none(self._stopped):
            return False
        self.world.simulation.put_object(BALL, self._stopped, self._spot, torch.zeros_like(self._spot))
        return pad(self._stopped[:, None], (len(self._sign), 0))

    def events(self, world: int) -> list[Event]:
        if goal := int(self._goal[world]):
            return [Event(kind="goal", team="blue" if goal > 0 else "red")]
        names, spot = self.world.simulation.scene.names, complex(self._spot[world])
        events = [Event(kind="failure", robots=(name,)) for name in compress(names, self._left[world].tolist())]
        if self._stopped[world]:
            place = round(spot.real, 4), round(spot.imag, 4)
            events.append(Event(kind="restart", spot=place, cause=RESTARTS[self._cause[world]]))
        return events

    def figures(self, ended: Tensor) -> Figures:
        """`kick_speed` is the mean over episodes of the fastest that the team sent the ball; 0 if it never did."""
        state, fresh, ours = self.world.state, self.world.fresh, 1 - 2 * self.world.scenario.side
        distance, nearest = (state.position[:, self._robots] - state.position[:, self._ball, None]).abs().min(1)
        speed = state.velocity[:, self._ball].abs()
        near = distance < 2 * (self._radius + self._pitch.rules.ball_radius)
        kicked = (speed > self._speed + KICK) & near & (self._sign[nearest] == ours)
        self._speed, self._fastest = speed, torch.maximum(self._fastest * ~fresh, speed * kicked)
        return {"kick_speed": (self._fastest, ended)}

    def _restart(self, ball: Array, robots: Array, in_play: Array, fresh: Array) -> None:
        """Settle where play has stopped, and where the ball is then to be put."""
        pitches, out = self._pitches, in_play & False
        stuck = self._clock.tick(ball, self.world.period, fresh) & in_play
        if not pitches.walled:
            touch = last_touch(native(self._touch) * ~fresh, pitches, ball, robots, native(self._sign), self._radius)
            (cause, spot), out = pitches.set_play(ball, touch), in_play & ~pitches.holds(ball)
            self._touch, self._cause = tensor(touch * ~(out | stuck)), tensor(cause * out)
            ball = ball + (spot - ball) * out
        self._stopped = tensor(stuck | out)
        if not surely_none(self._stopped):
            self._spot = tensor(pitches.restart_spot(ball, robots, self._radius, out))

    def _grouping(self, state: State) -> Tensor:
        places = state.position[:, self._robots]
        nearness = (1 - (places[:, None] - places[..., None]).abs() / (ELBOW_ROOM * self._radius)).clamp(min=0)
        return (nearness * self._mates * self.world.alive[:, None]).sum(-1)

    def _kick(self, state: State) -> Tensor:
        """A ball rolls as far as the square of its speed, so by the square many taps would earn what one kick does."""
        way = self._goal_line * self._sign - state.position[:, self._ball, None]
        before = self._power
        self._power = (state.velocity[:, self._ball, None] * way.sgn().conj()).real.clamp(min=0) ** 3
        return (self._power - before).clamp(min=0) * ~self.world.fresh[:, None]

    def _opening(self, ball: Tensor) -> Tensor:
        """The angle between the posts at +x, in half turns. Distance alone would pay for a ball in the side netting."""
        short, post = (self._goal_line - ball.real).clamp(min=self._pitch.rules.ball_radius), self._pitch.post
        return (((post - ball.imag) / short).atan() + ((post + ball.imag) / short).atan()) / math.pi
