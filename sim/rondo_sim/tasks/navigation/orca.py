"""The classic baseline: optimal reciprocal collision avoidance (ORCA), behind a planner that knows the floor plan.

It follows van den Berg et al., "Reciprocal n-body collision avoidance". Vectors are in each robot's own frame, and a
half-plane is a unit normal and a bound: a velocity is allowed if normal · velocity ≤ bound.
"""

from collections.abc import Callable

import torch
import warp as wp
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE
from rondo_sim.common.arrays import uniform
from rondo_sim.common.kernels import Kernel, unturned
from rondo_sim.common.walls import towards_wall
from rondo_sim.sensors.sensed_world import SensedWorld

HORIZON, WALL_HORIZON = 4.0, 0.4
"""In seconds."""
MARGIN = 0.012
"""Added to the robot's radius, in metres, for late poses and for the time that it takes to turn."""
JITTER = 0.2
"""On the preferred velocity, as a share of the top speed. Without it, a symmetric scene is a deadlock."""
VEER, PATIENCE = 1.0, 1.0
"""The right-hand rule: a robot that has made no headway for some such seconds bears right by this many radians."""
FIXED_PLANES = 12
BISECTIONS = 10


class Orca:
    """It has motion capture, with the usual noise and delay. A robot that has arrived still makes way."""

    def __init__(self, world: SensedWorld, robot: Robot, route: Callable[[Tensor], tuple[Tensor, Tensor]]) -> None:
        """`route` gives the length that is left from each place, and the way on."""
        self._world, self._robot, self._route = world, robot, route
        robots, rows = world.alive.numel(), FIXED_PLANES + world.scenario.senses.neighbours
        self._planes = torch.empty(robots, rows, 3, device=world.device)
        self._held_up = torch.zeros(world.alive.shape, device=world.device)
        self._solve = Kernel(_orca, robots, world.device, nanoseconds=1000)

    def act(self) -> Tensor:
        world, drive = self._world, self._robot.mover
        tracks, around = world.motion_capture.tracks(True), world.tracked(BLUE)
        left, way = self._route(tracks.position)
        jitter = torch.view_as_complex(JITTER * (2 * uniform(world.generator, *left.shape, 2) - 1))
        headway = (tracks.velocity * way.conj()).real / drive.max_speed
        held_up = (1 - 2 * headway).clamp(0, 1) * (left > drive.max_speed)
        self._held_up = self._held_up.lerp(held_up, min(1.0, world.period / PATIENCE)) * ~world.newcomers
        preferred = (
            (way * torch.exp(-1j * VEER * self._held_up) + jitter).sgn()
            * left.clamp(max=drive.max_speed)
            * (left > MARGIN)
        )
        velocity, shares = torch.empty(2, *left.shape, 2, device=world.device)
        self._solve(
            wp.vec4(self._robot.radius + MARGIN, drive.max_speed, HORIZON, WALL_HORIZON),
            tracks.position,
            tracks.heading,
            tracks.velocity,
            preferred,
            around["teammates"],
            around["obstacles"],
            world.simulation.walls,
            world.size,
            self._planes,
            velocity,
            shares,
        )
        twist = drive.steer(velocity)
        if drive.holonomic:
            return twist
        # While it turns onto that velocity, its speed along its heading keeps to the half-planes too.
        speed = twist[..., :1].maximum(shares[..., :1]).minimum(shares[..., 1:])
        return torch.cat([speed, twist[..., 1:]], -1)


@wp.func
def _against_a_robot(offset: wp.vec2, own: wp.vec2, other: wp.vec2, apart: float, horizon: float) -> wp.vec3:
    """The least change that takes their relative velocity out of the velocity obstacle; each makes half of it."""
    relative, square = own - other, wp.length_sq(offset)
    seconds = wp.where(square > apart * apart, horizon, horizon / 4.0)
    from_cap = relative - offset / seconds
    along = wp.dot(from_cap, offset)
    outwards = wp.normalize(from_cap)
    change = apart / seconds - wp.length(from_cap)
    if square > apart * apart and not (along < 0.0 and along * along > apart * apart * wp.length_sq(from_cap)):
        side = wp.sign(offset[0] * from_cap[1] - offset[1] * from_cap[0])
        outwards = (side * wp.sqrt(square - apart * apart) * wp.vec2(-offset[1], offset[0]) - apart * offset) / square
        change = -wp.dot(relative, outwards)
    return wp.vec3(-outwards[0], -outwards[1], -wp.dot(outwards, own) - change / 2.0)


@wp.func
def _add_fixed(planes: wp.array(dtype=wp.vec3), count: int, offset: wp.vec2, radius: float, limits: wp.vec4) -> int:
    """For the nearest point of something that stands still. Once there is no room, the loosest gives way."""
    bound = wp.max(wp.length(offset) - radius, 0.0) / limits[3]
    if bound >= limits[1]:
        return count
    slot = int(wp.min(count, FIXED_PLANES - 1))
    for index in range(wp.where(count == FIXED_PLANES, FIXED_PLANES, 0)):
        slot = wp.where(planes[index][2] > planes[slot][2], index, slot)
    if count < FIXED_PLANES or bound < planes[slot][2]:
        planes[slot] = wp.vec3(wp.normalize(offset)[0], wp.normalize(offset)[1], bound)
    return wp.min(count + 1, FIXED_PLANES)


@wp.func
def _nearest_allowed(
    planes: wp.array(dtype=wp.vec3), fixed: int, count: int, slack: float, preferred: wp.vec2, top: float
) -> wp.vec3:
    """The velocity, and 1 if there is one: incremental linear programming. All but the `fixed` first have `slack`."""
    best = wp.vec2(preferred)
    for index in range(count):
        normal = wp.vec2(planes[index][0], planes[index][1])
        bound = planes[index][2] + wp.where(index < fixed, 0.0, slack)
        if wp.dot(normal, best) > bound:
            if wp.abs(bound) > top:
                return wp.vec3(0.0)
            foot, tangent = bound * normal, wp.vec2(-normal[1], normal[0])
            high = float(wp.sqrt(top * top - bound * bound))
            low = float(-high)
            for earlier in range(index):
                other = wp.vec2(planes[earlier][0], planes[earlier][1])
                room = planes[earlier][2] + wp.where(earlier < fixed, 0.0, slack) - wp.dot(other, foot) + 1e-6
                slope = wp.dot(other, tangent)
                if slope >= 0.0:
                    high = wp.min(high, room / wp.max(slope, 1e-9))
                else:
                    low = wp.max(low, room / slope)
            if low > high:
                return wp.vec3(0.0)
            best = foot + wp.clamp(wp.dot(preferred, tangent), low, high) * tangent
    return wp.vec3(best[0], best[1], 1.0)


@wp.kernel
def _orca(
    first: int,
    limits: wp.vec4,
    places: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    velocities: wp.array2d(dtype=wp.vec2),
    preferences: wp.array2d(dtype=wp.vec2),
    teammates: wp.array4d(dtype=float),
    obstacles: wp.array4d(dtype=float),
    walls: wp.array2d(dtype=wp.vec4),
    size: wp.array(dtype=wp.vec2),
    all_planes: wp.array2d(dtype=wp.vec3),
    chosen: wp.array2d(dtype=wp.vec2),
    speeds: wp.array2d(dtype=wp.vec2),
) -> None:
    """`limits` are the radius, the top speed and the two horizons. `speeds` gets the range along its heading."""
    world, robot = (first + wp.tid()) // places.shape[1], (first + wp.tid()) % places.shape[1]
    planes, place, heading = all_planes[first + wp.tid()], places[world, robot], headings[world, robot]
    fixed = int(0)
    edges = wp.cw_mul(wp.sign(place), wp.max(size[world] / 2.0 - wp.abs(place), wp.vec2(1e-3)))
    fixed = _add_fixed(planes, fixed, unturned(wp.vec2(edges[0], 0.0), heading), limits[0], limits)
    fixed = _add_fixed(planes, fixed, unturned(wp.vec2(0.0, edges[1]), heading), limits[0], limits)
    for wall in range(walls.shape[1]):
        fixed = _add_fixed(planes, fixed, unturned(towards_wall(place, walls[world, wall]), heading), limits[0], limits)
    for index in range(obstacles.shape[2]):
        row = obstacles[world, robot, index]
        if row[3] > 0.0:
            fixed = _add_fixed(planes, fixed, wp.vec2(row[0], row[1]), limits[0] + row[2], limits)
    count, own = int(fixed), unturned(velocities[world, robot], heading)
    for index in range(teammates.shape[2]):
        row = teammates[world, robot, index]
        if row[4] > 0.0:
            offset = wp.vec2(row[0], row[1])
            planes[count] = _against_a_robot(offset, own, wp.vec2(row[2], row[3]), 2.0 * limits[0], limits[2])
            count += 1

    preferred = unturned(preferences[world, robot], heading)
    best = _nearest_allowed(planes, fixed, count, 0.0, preferred, limits[1])
    too_little = float(0.0)
    slack = float(wp.where(best[2] > 0.0, 0.0, 3.0 * limits[1]))
    for _step in range(wp.where(best[2] > 0.0, 0, BISECTIONS)):  # In a crush, the one that breaks them least.
        trial = _nearest_allowed(planes, fixed, count, (too_little + slack) / 2.0, preferred, limits[1])
        if trial[2] > 0.0:
            slack = (too_little + slack) / 2.0
            best = trial
        else:
            too_little = (too_little + slack) / 2.0
    chosen[world, robot] = wp.vec2(best[0], best[1])

    low = float(-limits[1])
    high = float(limits[1])
    for index in range(count):
        most = (wp.max(planes[index][2], 0.0) + 1e-3) / wp.max(wp.abs(planes[index][0]), 1e-6)
        if planes[index][0] > 0.0:
            high = wp.min(high, most)
        else:
            low = wp.max(low, -most)
    speeds[world, robot] = wp.vec2(low, high)
