"""The collision barrier: the least change to a course that keeps a robot off teammates, walls and obstacles.

It follows the Robotarium's certificate. For each teammate h = |Δp|² − r², and the velocity must satisfy
dh/dt ≥ −γh³. Every such condition is a half-plane, and the nearest point of their intersection is found exactly.

A differential drive needs time to turn onto that course, so its speed along its present heading is held to the same
half-planes. Turning needs no check, because the robot's radius is that of the circle it turns within.
"""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.focus import length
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


def safe_twist(velocity: Tensor, readings: Readings, robot: Robot, settings: BarrierSettings, larger: float) -> Tensor:
    """Steer along `velocity` `[robot, 2]`, in the robot's frame, as far as that is safe.

    A teammate's radius is at most `larger` more than its own.
    """
    normal, bound = half_planes(readings, robot.radius + settings.margin, larger)
    speed, turn = robot.mover.steer(project(velocity, normal, bound)).split(1, -1)
    # The share of its speed that each half-plane allows.
    shares = (bound.clamp(min=0) + SLIP) / (normal[..., :1] * speed[:, None]).clamp(min=1e-6)
    return torch.cat([speed * shares.amin(1).clamp(max=1), turn], -1)


def half_planes(readings: Readings, radius: float, larger: float = 0) -> tuple[Tensor, Tensor]:
    """Unit normals `[robot, half-plane, 2]` and bounds `[robot, half-plane, 1]`: safe is normal · velocity ≤ bound."""
    mate, _, mate_present = readings["teammates"].split([2, 2, 1], -1)
    wall, to_wall = readings["walls"].split([2, 1], -1)
    to_mate = length(mate).clamp(min=1e-4)
    h = to_mate * to_mate - (2 * radius + larger) ** 2
    # A teammate runs the same barrier, so each takes half of the duty. The cubic is flat around zero, and would
    # leave a robot that noise has carried inside where it is.
    mate_bound = torch.where(h > 0, GAMMA / 4 * h**3, GAIN / 2 * h) / to_mate
    edges, to_edges = [wall], to_wall
    if "obstacles" in readings:
        obstacle, size, present = readings["obstacles"].split([2, 1, 1], -1)
        to_obstacle = length(obstacle).clamp(min=1e-4)
        edges = [obstacle / to_obstacle, wall]
        to_edges = torch.cat([torch.where(present > 0.5, to_obstacle - size, UNBOUNDED), to_wall], 1)
    bound = torch.cat([torch.where(mate_present > 0.5, mate_bound, UNBOUNDED), GAIN * (to_edges - radius)], 1)
    return torch.cat([mate / to_mate, *edges], 1), bound.clamp(-RETREAT, UNBOUNDED)


def project(point: Tensor, normal: Tensor, bound: Tensor) -> Tensor:
    """The nearest point to `point` `[robot, 2]` within all the half-planes; or zero if there is none.

    If `point` is outside, the answer lies on one of the lines. So take each line's best point within the
    stretch that the other half-planes leave it, and keep the nearest.
    """
    excess = (normal * point[:, None]).sum(-1, keepdim=True) - bound
    foot, tangent = point[:, None] - excess * normal, normal @ normal.new_tensor([[0, 1], [-1, 0]])
    # Line i is foot + t · tangent, and half-plane j asks that slope[i, j] · t ≤ room[i, j].
    # The small terms settle parallel lines, and a line against itself.
    slope, room = tangent @ normal.mT + 1e-6, bound.mT + 1e-6 - foot @ normal.mT
    limit, open_end = room / slope, -UNBOUNDED * slope.sign()
    low = torch.minimum(limit, open_end).amax(-1, keepdim=True)
    high = torch.maximum(limit, open_end).amin(-1, keepdim=True)
    t = torch.minimum(low.clamp(min=0), high)
    least, best = torch.where((low <= high) & (excess > 0), excess * excess + t * t, 1e6).min(1, keepdim=True)
    nearest = torch.where(least < 1e6, (foot + t * tangent).gather(1, best.expand(-1, 1, 2)), 0.0)[:, 0]
    return torch.where(excess.amax(1) > 0, nearest, point)
