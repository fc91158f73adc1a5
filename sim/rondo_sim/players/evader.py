"""The scripted evader. It knows where everyone is, whatever stands in the way."""

from collections.abc import Iterator

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.rules import BLUE, RED, PursuitRules
from rondo_sim.environment import Environment
from rondo_sim.neighbours import gather, nearest
from rondo_sim.players.steering import FAR, Fan, by_column
from rondo_sim.robot import Robot

# These and the weights in `act` come from a cross-entropy search for the longest survival against the
# scripted pursuers.
TIMES = (0.2, 0.4, 0.7, 1.05, 1.45, 1.9)
"""The moments ahead, in seconds, at which a run is checked."""
LEAD = 0.35
"""For how long a pursuer is taken to keep its velocity, in seconds."""
CHASE = 0.85
"""The share of its top speed at which a pursuer is taken to close in."""
SAFE = 0.035
"""A run that keeps this far out of reach, in metres, is as safe as any."""
ROOM = 1.23
"""Walls nearer than this to the end of a run, in metres, count against it."""
FLYING = 0.5
"""A factor on the times, for drones. They are twice as fast, and survive longest looking half as far ahead."""


class ScriptedEvader:
    """Plays a straight run in every direction forward in time, against pursuers that head it off.

    Among the safe runs it takes the one that ends in the open. A run that meets a wall waits there for the
    pursuers, so a corner scores worse than the gap between them, and the evader breaks out.
    """

    def __init__(self, env: Environment, robot: Robot) -> None:
        self._env, self._robot, drive, rules = env, robot, robot.drive, env.scenario.game
        assert isinstance(rules, PursuitRules)
        self._fan = Fan(drive, robot.radius + 0.03, env.device)
        haste = FLYING if robot.flight else 1.0
        times, self._lead = haste * torch.tensor(TIMES, device=env.device)[:, None, None], haste * LEAD
        self._runs = (times - self._fan.turn.abs() / drive.max_turn_rate).clamp(min=0) * drive.max_speed
        chase = CHASE * max(pursuer.drive.max_speed for pursuer in env.fleets[BLUE].kinds)
        self._reach = rules.capture_radius + times * chase

    def act(self) -> Tensor:
        fan, truth = self._fan, self._env.truth(RED)
        free = torch.minimum(fan.to_walls(truth), fan.to_discs(*by_column(truth["obstacles"])))
        for x, y, radius, present in self._in_the_way(truth):
            free = torch.minimum(free, fan.to_discs(x, y, radius, present))
        run = torch.minimum(self._runs, free)  # [time, direction, robot]

        x, y, vx, vy, present = by_column(truth["opponents"])[:, :, None]
        x, y = torch.where(present > 0, x + self._lead * vx, FAR), y + self._lead * vy
        ahead, aside = x * fan.x + y * fan.y - run, x * fan.y - y * fan.x
        margin = torch.addcmul(aside * aside, ahead, ahead).amin(0).sqrt() - self._reach

        towards_x, towards_y, to_walls = by_column(truth["walls"])
        cramped = (ROOM - to_walls + run[-1] * (towards_x * fan.x + towards_y * fan.y)).clamp(min=0).sum(0)
        forwards, sideways = (truth["odometry"].flatten(0, 1) / self._robot.drive.max_speed).T
        onwards = fan.x * forwards + fan.y * sideways * self._robot.holonomic
        score = (
            margin.amin(0).clamp(max=SAFE)
            + 0.14 * margin.mean(0)
            + 0.23 * free.clamp(max=0.56)
            - 0.15 * cramped
            + 0.06 * onwards
            - 0.03 * fan.turn.abs()
        )
        return fan.drive(score).unflatten(0, (self._env.worlds, -1))

    def _in_the_way(self, truth: Readings) -> Iterator[tuple[Tensor, Tensor, float, Tensor]]:
        """Other evaders, and pursuers that have broken down on the floor."""
        env, state = self._env, self._env.state
        if env.scenario.teams[RED] > 1:
            x, y, _, _, present = by_column(truth["teammates"])
            yield x, y, env.fleets[RED].largest, present
        if not self._robot.flight and env.broken.any():
            own, turn = state.position[:, env.teams[RED]], state.heading[:, env.teams[RED], None].conj()
            wrecks, _ = nearest(own, state.position, env.broken, 3)
            offset = (gather(state.position, wrecks) - own[..., None]) * turn
            x, y, present = by_column(torch.stack([offset.real, offset.imag, wrecks >= 0], -1))
            yield x, y, env.fleets[BLUE].largest, present
