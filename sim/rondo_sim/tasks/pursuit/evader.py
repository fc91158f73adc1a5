"""The scripted evader. It knows where everyone is, whatever stands in the way."""

from collections.abc import Iterator

import torch
import warp as wp
from torch import Tensor

from rondo_core.games.pursuit import PursuitRules
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_sim.common.arrays import native, surely_none, tensor
from rondo_sim.common.kernels import Kernel, turned, unturned
from rondo_sim.common.neighbours import nearest
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.steering import DIRECTIONS, FAR, Fan
from rondo_sim.tasks.style import Style, Trait

# These and the weights in `_choose` come from a cross-entropy search for the longest survival against the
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

MOMENTS = len(TIMES)
Ways = wp.types.vector(DIRECTIONS, float)


class ScriptedEvader:
    """Plays a straight run in every direction forward in time, against pursuers that head it off.

    Among the safe runs it takes the one that ends in the open. A run that meets a wall waits there for the
    pursuers, so a corner scores worse than the gap between them, and the evader breaks out.
    """

    def __init__(self, env: SensedWorld, robot: Robot, style: Style) -> None:
        self._env, self._robot, drive, rules = env, robot, robot.drive, env.scenario.game
        assert isinstance(rules, PursuitRules)
        self._fan = fan = Fan(drive, robot.radius + 0.03, env.device)
        haste = FLYING if robot.flight else 1.0
        times, turn = haste * torch.tensor(TIMES, device=env.device)[:, None], tensor(fan.turn)[:, 0]
        runs = (times - turn / drive.max_turn_rate).clamp(min=0) * drive.max_speed
        chase = times[:, 0] * max(pursuer.drive.max_speed for pursuer in env.fleets[BLUE].kinds)
        self._fixed = fan.radius, haste, rules.capture_radius, drive.max_speed, tensor(fan.axes), turn, runs, chase
        self._style, evaders = style.values(LEAD, CHASE, SAFE, ROOM), env.worlds * env.scenario.teams[RED]
        self._choose = Kernel(_choose, evaders, env.device, nanoseconds=600)
        self._block = [Kernel(_block, evaders, env.device, nanoseconds=100) for _ in range(3)]

    def act(self) -> Tensor:
        env, fan, state, (blue, red) = self._env, self._fan, self._env.state, self._env.teams
        own = state.position[:, red], state.heading[:, red]
        nearness = torch.zeros(*own[0].shape, DIRECTIONS, device=env.device)
        for block, (places, radius, mask, count) in zip(self._block, self._in_the_way(), strict=False):
            block(
                *own, tensor(fan.axes), places, nearest(own[0], places, mask, count)[0], radius + fan.radius, nearness
            )
        hunters, _ = nearest(own[0], state.position[:, blue], env.alive[:, blue], env.scenario.senses.neighbours)
        pursuers, best = (state.position, state.velocity, hunters), torch.empty_like(own[0], dtype=torch.long)
        self._choose(*self._fixed, self._style, env.size, *own, self._own_velocity(), *pursuers, nearness, best)
        return tensor(fan.twists)[best]

    def _own_velocity(self) -> Tensor:
        """In its own frame."""
        state, own = self._env.state, self._env.teams[RED]
        if self._robot.holonomic:
            return state.velocity[:, own] * state.heading[:, own].conj()
        return tensor(self._robot.mover.twist(native(state.wheel_speeds)[:, own])[..., 0] + 0j)

    def _in_the_way(self) -> Iterator[tuple[Tensor, float, Tensor | None, int]]:
        """Obstacles, other evaders, and pursuers that have broken down on the floor: places, radius, mask and count."""
        env, state, most, own = self._env, self._env.state, self._env.scenario.senses.neighbours, self._env.teams[RED]
        if (arena := env.scenario.arena).obstacles:
            yield state.obstacles, arena.obstacle_radius, None, most
        if env.scenario.teams[RED] > 1:  # It counts itself, which lies ahead in no direction.
            yield state.position[:, own], env.fleets[RED].largest, env.alive[:, own], most + 1
        if not self._robot.flight and not surely_none(env.broken):
            yield state.position, env.fleets[BLUE].largest, env.broken, WRECKS


@wp.kernel
def _block(
    first: int,
    positions: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    axes: wp.array(dtype=wp.vec2),
    discs: wp.array2d(dtype=wp.vec2),
    near: wp.array3d(dtype=wp.int64),
    radius: float,
    nearness: wp.array3d(dtype=float),
) -> None:
    """Raise each direction's nearness to that of the discs which are `near`, as `Fan.discs` has it."""
    thread = first + wp.tid()
    world, own = thread // positions.shape[1], thread % positions.shape[1]
    for rank in range(near.shape[2]):
        if near[world, own, rank] >= wp.int64(0):
            centre = unturned(discs[world, int(near[world, own, rank])] - positions[world, own], headings[world, own])
            product = wp.max(wp.length_sq(centre) - radius * radius, 1e-12)
            grazing = wp.sqrt(product)
            for way in range(DIRECTIONS):
                along = wp.dot(axes[way], centre)
                if along > grazing:
                    further = along + wp.sqrt(wp.abs(along * along - product))
                    nearness[world, own, way] = wp.max(nearness[world, own, way], further / product)


@wp.kernel
def _choose(
    first: int,
    radius: float,
    haste: float,
    capture_radius: float,
    speed: float,
    axes: wp.array(dtype=wp.vec2),
    turns: wp.array(dtype=float),
    runs: wp.array2d(dtype=float),
    chases: wp.array(dtype=float),
    styles: wp.array(dtype=wp.vec4),
    sizes: wp.array(dtype=wp.vec2),
    positions: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    own_velocities: wp.array2d(dtype=wp.vec2),
    places: wp.array2d(dtype=wp.vec2),
    velocities: wp.array2d(dtype=wp.vec2),
    hunters: wp.array3d(dtype=wp.int64),
    nearness: wp.array3d(dtype=float),
    best: wp.array2d(dtype=wp.int64),
) -> None:
    """`runs` `[time, direction]` is how far it would have come, and `chases` how far a pursuer."""
    thread = first + wp.tid()
    world, own = thread // positions.shape[1], thread % positions.shape[1]
    position, heading, half, style = positions[world, own], headings[world, own], sizes[world] / 2.0, styles[world]
    ahead = wp.max(half - wp.vec2(radius) - position, wp.vec2(1e-3))
    behind = wp.max(half - wp.vec2(radius) + position, wp.vec2(1e-3))
    x, y, free, score = Ways(), Ways(), Ways(), Ways()
    for way in range(DIRECTIONS):
        direction = turned(axes[way], heading)
        walls = wp.max(wp.max(wp.cw_div(direction, ahead), wp.cw_div(-direction, behind)))
        x[way] = direction[0]
        y[way] = direction[1]
        free[way] = 1.0 / wp.max(wp.max(walls, nearness[world, own, way]), 1.0 / FAR)
        end = wp.abs(position + wp.min(runs[MOMENTS - 1, way], free[way]) * direction)
        cramped = wp.max(end - half + wp.vec2(style[3]), wp.vec2(0.0))
        cramped += wp.max(wp.vec2(style[3]) - half - end, wp.vec2(0.0))
        habit = 0.06 / speed * wp.dot(axes[way], own_velocities[world, own]) - 0.03 * turns[way]
        score[way] = 0.23 * wp.min(free[way], 0.56) - 0.15 * (cramped[0] + cramped[1]) + habit

    safety = Ways(style[2])
    for moment in range(MOMENTS):
        run, squares = Ways(), Ways(FAR * FAR)
        for way in range(DIRECTIONS):
            run[way] = wp.min(runs[moment, way], free[way])
        for rank in range(hunters.shape[2]):
            hunter = int(hunters[world, own, rank])
            if hunter >= 0:
                offset = places[world, hunter] + haste * style[0] * velocities[world, hunter] - position
                dx, dy = wp.cw_mul(run, x) - Ways(offset[0]), wp.cw_mul(run, y) - Ways(offset[1])
                squares = wp.min(squares, wp.cw_mul(dx, dx) + wp.cw_mul(dy, dy))
        reach = capture_radius + style[1] * chases[moment]
        for way in range(DIRECTIONS):
            margin = wp.sqrt(squares[way]) - reach
            safety[way] = wp.min(safety[way], margin)
            score[way] += 0.14 / float(MOMENTS) * margin
    best[world, own] = wp.int64(wp.argmax(score + safety))
