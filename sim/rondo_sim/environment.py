"""A game, played in many worlds: episodes, rewards, and what each team senses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rondo_core.camera import IMAGE, Camera
from rondo_core.readings import Readings
from rondo_core.rules import BLUE, RED, OwnRules, PursuitRules
from rondo_core.surroundings import Inbox, Senses, Viewpoint, surroundings
from rondo_core.tracking import Array, Tracks
from rondo_sim.arrays import native, surely_none, tensor
from rondo_sim.attendance import Attendance, Turnover
from rondo_sim.backends import Compute
from rondo_sim.fleet import Fleet
from rondo_sim.games import Game, Verdict
from rondo_sim.games.getup import GetUp
from rondo_sim.games.own.play import OwnGame
from rondo_sim.games.pursuit import Pursuit
from rondo_sim.games.soccer import Soccer
from rondo_sim.games.tracking import Tracking
from rondo_sim.games.walk import Walk
from rondo_sim.legs.poise import Poise
from rondo_sim.legs.proprioception import Proprioception
from rondo_sim.neighbours import nearest, shortlist
from rondo_sim.placement import GAP, grid
from rondo_sim.scenario import Scenario
from rondo_sim.sensors import SensorRig
from rondo_sim.simulation import Layout, Simulation

GAMES: dict[str, Callable[[Simulation], Game]] = {
    "pursuit": Pursuit,
    "soccer": Soccer,
    "tracking": Tracking,
    "walk": Walk,
    "getup": GetUp,
}
LAYOUT_STEPS = 16
"""Starting layouts are drawn for all worlds at once, this often: one large draw costs about what a small one does."""


def seed_for(purpose: str, *numbers: int) -> int:
    """Independent streams from one user's seed, so that no evaluation ever meets a world that was trained on."""
    return int(np.random.SeedSequence([*purpose.encode(), *numbers]).generate_state(1)[0])


def by_robot(readings: Readings) -> Readings:
    """From `[world, robot, ...]` to one leading axis, as a policy takes them."""
    return {name: values.flatten(0, 1) for name, values in readings.items()}


@dataclass(frozen=True)
class Outcome:
    """What one step brought. Masks are `[world]` unless stated."""

    reward: Tensor
    """`[world, robot]`: for the game's own aim."""
    shaping: Tensor
    """`[world, robot]`: for progress towards it."""
    acted: Tensor
    """`[world, robot]`: its command was played. False for one that is out of play, and in a world that was reset."""
    terminated: Tensor
    """`[world, robot]`: nothing more can come to it in this episode. A time-out or a failure is not this."""
    ended: Tensor
    """The episode is over, whether won or out of time."""
    result: Tensor
    """Where it is over: 1 if blue has won, -1 if red has, and 0 for a draw."""
    diverged: Tensor
    """The physics blew up, and the world was reset."""
    failed: Tensor
    """`[world, robot]`: it has just stopped for good."""


class Environment:
    """An episode's last state stays readable for one step, which is what a time-out is bootstrapped from.

    The step after it ignores that world's commands and resets it.
    """

    def __init__(
        self,
        scenario: Scenario,
        worlds: int,
        seed: int,
        compute: Compute,
        turnover: Turnover | None = None,
        rewarded: bool = True,
    ) -> None:
        """Unless `rewarded`, no shaping is worked out."""
        self.scenario, self.worlds, self._rewarded, rules = scenario, worlds, rewarded, scenario.game
        if isinstance(rules, PursuitRules | OwnRules):
            grid(scenario)  # It refuses a crowd at once, which a model would take minutes to be built for.
        self._removes = isinstance(rules, PursuitRules) and rules.remove_captured
        self.simulation = simulation = Simulation(scenario, worlds, seed, compute)
        self.robot, self.device = simulation.robot, simulation.device
        self.period = 1 / self.robot.control_rate
        self.max_steps = max(1, round(scenario.game.seconds / self.period))
        blues, reds = scenario.teams
        self.teams = (slice(0, blues), slice(blues, blues + reds))
        self.fleets = (Fleet(scenario.robots(BLUE), self.device), Fleet(scenario.robots(RED), self.device))
        blue, red = map(native, torch.arange(blues + reds, device=self.device).split([blues, reds]))
        self._viewpoints = (Viewpoint(blue, blue, red, BLUE), Viewpoint(red, red, blue, RED))
        self._pitch = scenario.pitch
        self.game = GAMES.get(scenario.game.name, OwnGame)(simulation)
        self.starts: Callable[[int], Layout] = self.game.starts
        """Draws where each world's next episode begins. A curriculum puts its own here."""
        self._perfect_senses = scenario.senses.model_copy(update={"occlusion": False, "range": np.inf})
        self._ticks = 0

        self.steps = torch.zeros(worlds, dtype=torch.long, device=self.device)
        """Control steps into each world's episode."""
        self.fresh = torch.ones(worlds, dtype=torch.bool, device=self.device)
        """The worlds whose episode has just begun: players forget what they knew of these."""
        self.alive = torch.ones(worlds, blues + reds, dtype=torch.bool, device=self.device)
        """In play: neither captured, nor broken, nor away."""
        self.broken = self._failed = ~self.alive
        """Robots that have failed. They are still there to be sensed and run into."""
        self.newcomers = self.alive
        """`[world, robot]`: in a fresh world, or it has just joined. It has no past to remember."""
        self._attendance = None
        if scenario.failures or turnover not in (None, Turnover()):
            self._attendance = Attendance(
                scenario, turnover or Turnover(), worlds, self.max_steps, simulation.generator
            )
        self._ended = ~self.fresh
        self._commands = torch.zeros(worlds, blues + reds, len(self.robot.drive.command.columns), device=self.device)
        self._restart()
        delays = scenario.sensor_delays(of_joints=False)
        self._sensors = SensorRig(scenario.sensors, delays, self.period, self.state, simulation.generator)
        self._proprioception = self._poise = None
        if (legs := self.robot.legs) and (posture := self.state.posture):
            own = scenario.sensor_delays(of_joints=True), self.period, posture, simulation.zeros, simulation.generator
            self._proprioception = Proprioception(scenario.sensors, *own)
            self._poise = Poise(legs, scenario.poise, self.period, self._commands)
        self._measure(self.fresh[:, None])
        self._judge()
        self.cameras = None
        """Of the recipe's own team."""
        if scenario.camera:
            from rondo_sim.vision.rig import CameraRig  # It loads Warp, which nothing else on a CPU needs.

            self.cameras = CameraRig(simulation, self.teams[scenario.side], seed_for("cameras", seed))

    def step(self, blue: Tensor, red: Tensor) -> Outcome:
        """Play each team's commands, `[world, robot, ...]`, for one control period.

        Twists are first slowed to what the wheels can follow, as the guard slows them on a robot.
        """
        commands = torch.where(self.alive[..., None], torch.cat([blue, red], 1), 0.0)
        self._commands = self.simulation.fleet.slowed(commands)
        self.simulation.step(self._commands, working=self.alive)
        diverged = self.simulation.diverged()
        self.fresh = self._ended | diverged
        self.steps = self.steps + 1
        acted = self.alive & ~self.fresh[:, None]
        moved = self.game.intervene()
        self._restart()
        self._measure(self._with_ball(self.newcomers, self.fresh[:, None]) | moved)
        if self.cameras:
            self.cameras.follow(self.fresh)

        before = self._potential
        verdict = self._judge()
        reward, decided = verdict.reward, verdict.result != 0
        if self._poise and self.state.posture:
            reward = reward - self._poise.cost(self.state.posture, self._commands, self.fresh)
        self._ended = decided | (self.steps >= self.max_steps)
        return Outcome(
            reward=torch.where(acted, reward, 0.0),
            # The gain in a potential, so it pays for progress and never for circling.
            shaping=torch.where(acted, self._reached - before, 0.0),
            acted=acted,
            terminated=decided[:, None] | self._taken,
            ended=self._ended,
            result=torch.where(decided, verdict.result, self._ended * self.game.result_on_time),
            diverged=diverged,
            failed=self._failed,
        )

    def readings(self, team: int, inbox: Inbox | None = None) -> Readings:
        """What the team's robots really sense, each `[world, robot, ...]`."""
        tracks, senses = self._sensors.tracks, self.scenario.senses
        present = self._present(wrecks=True) & (tracks.stamp >= -senses.timeout)
        around = self._around(team, tracks, present, senses, inbox)
        return self.own_readings(team) | around | self.game.readings(true=False)

    def own_readings(self, team: int) -> Readings:
        """Those of its own body."""
        members = self.teams[team]
        if self._proprioception:
            own = {name: values[:, members] for name, values in self._proprioception.readings.items()}
        elif self.robot.flight:
            own = {"odometry": tensor(self._sensors.tracks.own_velocity()[:, members])}
        else:
            own = {"odometry": self.simulation.fleet.twists(self._sensors.wheel_speeds)[:, members]}
        return own | {"last_command": self._commands[:, members]}

    def seen(self, worlds: int | None = None) -> Readings:
        """All that the recipe's team senses with cameras in place of motion capture, in the first `worlds`."""
        assert self.cameras is not None
        side, state, fleet = self.scenario.side, self.state, self.simulation.fleet
        turn_rate = state.posture.spin[..., 2] if state.posture else fleet.twists(state.wheel_speeds)[..., 1]
        turn_rate = turn_rate[:, self.teams[side]]
        shirts = torch.arange(turn_rate.shape[1], dtype=turn_rate.dtype, device=self.device)
        own = self.own_readings(side) | {"shirt": shirts.expand_as(turn_rate)[..., None]}
        frames = self.cameras.frames(worlds or self.worlds, turn_rate)
        return {name: values[:worlds] for name, values in own.items()} | {IMAGE: frames}

    def senses(self, team: int, camera: Camera | None, inbox: Inbox | None = None) -> Readings:
        """For a policy with that camera, or with none."""
        return self.seen() if camera else self.readings(team, inbox)

    def truth(self, team: int) -> Readings:
        """The same readings from perfect senses, which no real robot has. Legs get the trunk's state instead.

        Broken opponents are left out, since they can do nothing.
        """
        state, members = self.state, self.teams[team]
        tracks = Tracks(native(state.position), native(state.heading), native(state.velocity), stamp=None)
        own = {"last_command": self._commands[:, members]}
        if posture := state.posture:
            own |= {name: values[:, members] for name, values in posture.truth().items()}
            own |= {"payload": self.simulation.payloads[:, members], "zeros": self.simulation.zeros[:, members]}
        elif self.robot.flight:
            own["odometry"] = tensor(tracks.own_velocity()[:, members])
        else:
            own["odometry"] = self.simulation.fleet.twists(native(state.wheel_speeds))[:, members]
        present = self._present(wrecks=team == BLUE)
        return own | self._around(team, tracks, present, self._perfect_senses) | self.game.readings(true=True)

    @property
    def ages(self) -> Tensor:
        """Seconds since each body was last measured, `[world, body]`."""
        return tensor(-self._sensors.tracks.stamp)

    def _present(self, wrecks: bool) -> Array:
        """The mask of bodies that can be sensed, with or without broken robots. Drones fly over one that has landed."""
        robots, flight = self.alive, self.robot.flight
        if wrecks and not surely_none(self.broken):
            robots = robots | (self.broken & ~flight.below(self.state.height) if flight else self.broken)
        return native(self._with_ball(robots, True))

    def _with_ball(self, robots: Tensor, ball: Tensor | bool) -> Tensor:
        """From a mask of robots to one of bodies."""
        if not self.simulation.scene.balls:
            return robots
        return torch.cat([robots, torch.zeros_like(robots[:, :1]) | ball], 1)

    def _judge(self) -> Verdict:
        verdict = self.game.judge(self.state, self.alive, self.fresh)
        self._taken = self.alive & ~verdict.alive
        self._potential = self._potential_among(self.alive)
        # A robot that is taken out forfeits its potential, or it would pay to be caught while things look good.
        self._reached = self._potential * ~self._taken
        if self.game.removes_robots:  # The next step must not be charged for turning to another opponent.
            self._potential = self._potential_among(verdict.alive)
        self.alive = verdict.alive
        return verdict

    def _potential_among(self, alive: Tensor) -> Tensor:
        return (
            self.game.potential(self.state, alive) if self._rewarded else torch.zeros_like(alive, dtype=torch.float32)
        )

    def _measure(self, placed: Tensor) -> None:
        """The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        if not self.scenario.solo:  # Nothing tracks a robot that is alone.
            self._sensors.measure(self.state, placed)
        if self._proprioception and self.state.posture:
            self._proprioception.measure(self.state.posture, self.fresh)

    def _around(
        self, team: int, tracks: Tracks, present: Array, senses: Senses, inbox: Inbox | None = None
    ) -> Readings:
        if self.scenario.solo:
            return {"shirt": torch.zeros_like(self._commands[:, self.teams[team], :1])}
        arena, sides = self.scenario.arena, (self.teams[team], self.teams[1 - team])
        obstacles, viewpoint = native(self.state.obstacles), self._viewpoints[team]
        few = shortlist(tracks.position, present, obstacles, arena.obstacle_radius, sides, senses)
        inbox = inbox and Inbox(native(inbox.words), native(inbox.heard))
        around = surroundings(tracks, present, obstacles, viewpoint, arena, senses, self._pitch, few, inbox)
        return {name: tensor(values) for name, values in around.items()}

    def _restart(self) -> None:
        """Begin a new episode in the fresh worlds, and read the state of all."""
        if self._ticks % LAYOUT_STEPS == 1 or not self._ticks:
            self._layout = self.starts(self.worlds)
            self._beginning = self.simulation.prepare(self._layout)
        self._ticks += 1
        self.simulation.begin(self.fresh, self._beginning)
        self.steps = torch.where(self.fresh, 0, self.steps)
        self._call_roll()
        self.state = self.simulation.read()
        at_rest = self.state.posture.angles - self.simulation.zeros if self.state.posture else 0.0
        self._commands = torch.where(self.fresh[:, None, None], at_rest, self._commands)

    def _call_roll(self) -> None:
        """Settle who is in play, and lift out of the arena whoever has no place in it."""
        self.newcomers, out = self.fresh[:, None].expand_as(self.alive), torch.zeros_like(self.alive)
        if attendance := self._attendance:
            attendance.update(self.fresh, self.steps, self._vacancies() if attendance.admits else False)
            if attendance.admits:
                self.simulation.put(attendance.joined, self._beginning)
            self.newcomers, out = self.newcomers | attendance.joined, attendance.away
            self.broken, self._failed = attendance.broken, attendance.failed
        self.alive = (self.alive | self.newcomers) & ~(out | self.broken)
        if attendance or self._removes:
            self.simulation.chassis.lift(~(self.alive | self.broken) if self._removes else out)

    def _vacancies(self) -> Tensor:
        """The mask of robots whose place in the next layout has nothing near it now."""
        state, rules = self.simulation.read(), self.scenario.game
        room = max(2 * self.simulation.fleet.largest, rules.capture_radius if isinstance(rules, PursuitRules) else 0)
        room = max(room, self.simulation.fleet.largest + self.scenario.arena.obstacle_radius) + 2 * GAP
        return nearest(self._layout.position, torch.cat([state.position, state.obstacles], 1))[1][..., 0] > room
