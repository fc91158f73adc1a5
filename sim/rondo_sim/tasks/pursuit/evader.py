"""The scripted evader. It knows where everyone is, whatever stands in the way."""

from collections.abc import Iterator

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.games.pursuit import PursuitRules
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, surely_none, tensor
from rondo_sim.common.neighbours import gather, nearest
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.steering import FAR, Fan
from rondo_sim.tasks.style import Style, Trait

# These and the weights in `act` come from a cross-entropy search for the longest survival against the
# scripted pursuers.
TIMES = (0.2, 0.4, 0.7, 1.05, 1.45, 1.9)
"""The moments ahead, in seconds, at which a run is checked."""
LEAD = Trait(0.35, 0.0, 1.0)
"""For how long a pursuer is taken to keep its velocity, in seconds."""
CHASE = Trait(0.85, 0.5, 1.3)
"""The share of its top speed at which a pursuer is taken to close in."""
SAFE = Trait(0.035, 0.0, 0.3)
"""A run that keeps this far out of reach, in metres, is as safe as any."""
ROOM = Trait(1.23, 0.2, 1.6)
"""Walls nearer than this to the end of a run, in metres, count against it."""
FLYING = 0.5
"""A factor on the times, for drones. They are twice as fast, and survive longest looking half as far ahead."""
WRECKS = 3
"""It steers round this many of the nearest broken pursuers."""


class ScriptedEvader:
    """Plays a straight run in every direction forward in time, against pursuers that head it off.

    Among the safe runs it takes the one that ends in the open. A run that meets a wall waits there for the
    pursuers, so a corner scores worse than the gap between them, and the evader breaks out.
    """

    def __init__(self, env: SensedWorld, robot: Robot, style: Style) -> None:
        self._env, self._robot, drive, rules = env, robot, robot.drive, env.scenario.game
        assert isinstance(rules, PursuitRules)
        self._fan = Fan(drive, robot.radius + 0.03, env.device)
        self._style, self._halves = style.values(LEAD, CHASE, SAFE, ROOM), self._of_each(env.size / 2)
        haste = FLYING if robot.flight else 1.0
        times, self._haste = native(haste * torch.tensor(TIMES, device=env.device)[:, None, None]), haste
        self._runs = (times - self._fan.turn / drive.max_turn_rate).clip(min=0) * drive.max_speed
        self._chase = times * max(pursuer.drive.max_speed for pursuer in env.fleets[BLUE].kinds)
        self._capture_radius, self._xp = rules.capture_radius, array_namespace(times)

    def act(self) -> Tensor:
        fan, env, xp, state = self._fan, self._env, self._xp, self._env.state
        position, heading = (_by_robot(native(each)[:, env.teams[RED]]) for each in (state.position, state.heading))
        directions, turn = fan.in_arena(heading), heading.conj()
        lead, chase, safe, room = self._of_each(self._style)
        nearness = fan.walls(position, directions, self._halves)
        for places, radius, mask, count in self._in_the_way():
            centres, present = self._nearest(count, mask, places)
            nearness = xp.maximum(nearness, fan.discs((centres - position) * turn, radius, present))
        free = fan.free(nearness)
        run = xp.minimum(self._runs, free)  # [time, direction, robot]

        hunters = (native(each)[:, env.teams[BLUE]] for each in (env.alive, state.position, state.velocity))
        places, velocity, present = self._nearest(env.scenario.senses.neighbours, *hunters)
        ahead = places + self._haste * lead * velocity
        margin = self._margin(xp.where(present, (ahead - position) * turn, FAR), run)
        margin -= self._capture_radius + chase * self._chase
        score = xp.minimum(xp.min(margin, axis=0).clip(-FAR, FAR), safe) + 0.14 / len(TIMES) * margin.sum(0)
        score += 0.23 * free.clip(0, 0.56)
        for half, place, rate in zip(self._halves, (position.real, position.imag), directions, strict=True):
            end, spare = place + run[-1] * rate, half - room
            score -= 0.15 * ((end - spare).clip(0, FAR) + (-spare - end).clip(0, FAR))
        score += fan.along(0.06 / self._robot.drive.max_speed * self._own_velocity(turn)) - 0.03 * fan.turn
        return tensor(fan.drive(score).reshape(-1, env.worlds, 2).swapaxes(0, 1))

    def _margin(self, pursuers: Array, run: Array) -> Array:
        """How far each run is from the nearest at each time. It works in place, as these arrays are the largest."""
        xp, squares, alongs = self._xp, abs(pursuers) ** 2, self._fan.along(-2 * pursuers)
        least = run * alongs[0]
        least += squares[0]
        for square, along in zip(squares[1:], alongs[1:], strict=True):
            each = run * along
            each += square
            xp.minimum(least, each, out=least)
        least += run * run
        return xp.sqrt(xp.abs(least, out=least), out=least)

    def _of_each(self, values: Tensor) -> Array:
        """From `[world, column]` to `[column, robot]`."""
        return native(values.T.repeat(1, self._env.scenario.teams[RED]))

    def _own_velocity(self, turn: Array) -> Array:
        state, own = self._env.state, self._env.teams[RED]
        if self._robot.holonomic:
            return _by_robot(native(state.velocity)[:, own]) * turn
        return self._robot.mover.twist(native(state.wheel_speeds)[:, own])[..., 0].T.flatten() + 0j

    def _in_the_way(self) -> Iterator[tuple[Array, float, Array, int]]:
        """Obstacles, other evaders, and pursuers that have broken down on the floor: places, radius, mask and count."""
        env, state, most = self._env, self._env.state, self._env.scenario.senses.neighbours
        position, obstacles, own = native(state.position), native(state.obstacles), env.teams[RED]
        if (arena := env.scenario.arena).obstacles:
            yield obstacles, arena.obstacle_radius, self._xp.ones_like(obstacles, dtype=self._xp.bool), most
        if env.scenario.teams[RED] > 1:  # It counts itself, which lies ahead in no direction.
            yield position[:, own], env.fleets[RED].largest, native(env.alive)[:, own], most + 1
        if not self._robot.flight and not surely_none(env.broken):
            yield position, env.fleets[BLUE].largest, native(env.broken), WRECKS

    def _nearest(self, count: int, mask: Array, places: Array, *more: Array) -> list[Array]:
        """From `[world, place]` to `[place, robot]`, in any order: the places, what `more` there is, and the mask."""
        own, arrays = native(self._env.state.position)[:, self._env.teams[RED]], (places, *more)
        if places.shape[1] <= count:
            return [self._xp.concat([each.T] * own.shape[1], axis=1) for each in (*arrays, mask)]
        index, _ = nearest(own, places, mask, count)
        return [_by_robot(each) for each in (*(gather(each, index) for each in arrays), index >= 0)]


def _by_robot(values: Array) -> Array:
    """From `[world, robot]` or `[world, robot, place]` to `[place, robot × world]`."""
    array = values.swapaxes(0, -1)
    return array.reshape(*array.shape[:-2], -1)
