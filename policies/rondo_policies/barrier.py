"""The collision barrier: the least change to a course that keeps a robot off teammates, walls and obstacles.

It follows the Robotarium's certificate. For each teammate h = |Δp|² − r², and the velocity must satisfy
dh/dt ≥ −γh³. Every such condition is a half-plane, and the nearest point of their intersection is found exactly.

A differential drive needs time to turn onto that course, so its speed along its present heading is held to the same
half-planes. Turning needs no check, because the robot's radius is that of the circle it turns within.
"""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.settings import BarrierSettings
from rondo_sim.robot import Robot

GAMMA = 400.0
"""In 1/(m⁴ s). Two Burgers head-on start to brake about 0.15 m short of r."""
GAIN = 2.5
"""Walls and obstacles, which stand still, may be approached at this many times the room that is left, in 1/s."""
RETREAT = 0.04
"""The fastest that a robot is made to back out of the margin, in m/s."""
SLIP = 0.002
"""A speed of approach, in m/s, that is always allowed, or sliding along an edge would need a perfect heading."""
UNBOUNDED = 1e3


def safe_twist(velocity: Tensor, readings: Readings, robot: Robot, settings: BarrierSettings) -> Tensor:
    """Steer along `velocity` `[robot, 2]`, in the robot's frame, as far as that is safe."""
    normal_x, normal_y, bound = half_planes(readings, robot.radius + settings.margin)
    velocity = torch.stack(project(velocity[:, 0], velocity[:, 1], normal_x, normal_y, bound), -1)
    speed, turn = robot.drive.steer(velocity).unbind(-1)
    allowed = bound.clamp(min=0) + SLIP
    forwards, backwards = ((allowed / along.clamp(min=1e-6)).amin(0) for along in (normal_x, -normal_x))
    return torch.stack([speed.clamp(-backwards, forwards), turn], -1)


def half_planes(readings: Readings, radius: float) -> tuple[Tensor, Tensor, Tensor]:
    """Unit normals and bounds, each `[half-plane, robot]`: a velocity is safe if normal · velocity ≤ bound."""
    mates, obstacles, walls = (
        readings[name].permute(2, 1, 0).contiguous() for name in ("teammates", "obstacles", "walls")
    )
    x, y, present = (torch.cat([mates[column], obstacles[column]]) for column in (0, 1, -1))
    distance = (x * x + y * y).sqrt().clamp(min=1e-4)
    to_mate, to_obstacle = distance[: mates.shape[1]], distance[mates.shape[1] :]
    h = to_mate * to_mate - (2 * radius) ** 2
    # A teammate runs the same barrier, so each takes half of the duty. The cubic is flat around zero, and would
    # leave a robot that noise has carried inside where it is.
    mate_bound = torch.where(h > 0, GAMMA * h**3 / 2, GAIN * h) / (2 * to_mate)
    bound = torch.where(present > 0, torch.cat([mate_bound, GAIN * (to_obstacle - obstacles[2] - radius)]), UNBOUNDED)
    bound = torch.cat([bound, GAIN * (walls[2] - radius)]).clamp(-RETREAT, UNBOUNDED)
    return torch.cat([x / distance, walls[0]]), torch.cat([y / distance, walls[1]]), bound


def project(x: Tensor, y: Tensor, normal_x: Tensor, normal_y: Tensor, bound: Tensor) -> tuple[Tensor, Tensor]:
    """The point nearest to (x, y), `[robot]`, with normal · point ≤ bound, `[half-plane, robot]`; or 0 if none.

    If (x, y) is outside, the answer lies on one of the lines. So take each line's best point within the
    stretch that the other half-planes leave it, and keep the nearest.
    """
    excess = normal_x * x + normal_y * y - bound
    # Line i is foot + t · (−normal_y, normal_x), and half-plane j asks that slope[j, i] · t ≤ room[j, i].
    foot_x, foot_y = x - excess * normal_x, y - excess * normal_y
    # The small terms settle parallel lines, and a line against itself.
    slope = normal_y[:, None] * normal_x - normal_x[:, None] * normal_y + 1e-6
    room = bound[:, None] + 1e-6 - normal_x[:, None] * foot_x - normal_y[:, None] * foot_y
    limit, open_end = room / slope, -1e3 * slope.sign()
    low, high = torch.minimum(limit, open_end).amax(0), torch.maximum(limit, open_end).amin(0)
    t = torch.minimum(low.clamp(min=0), high)
    cost = torch.where((low <= high) & (excess > 0), excess * excess + t * t, 1e6)
    least, best = cost.min(0, keepdim=True)

    def pick(wish: Tensor, on_lines: Tensor) -> Tensor:
        nearest = torch.where(least < 1e6, on_lines.gather(0, best), 0.0)[0]
        return torch.where(excess.amax(0) > 0, nearest, wish)

    return pick(x, foot_x - t * normal_y), pick(y, foot_y + t * normal_x)
