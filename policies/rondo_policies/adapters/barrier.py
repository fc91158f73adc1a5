"""The collision barrier: the least change to a course that keeps a robot off teammates, walls and obstacles.

It follows the Robotarium's certificate. For each teammate h = |Δp|² − r², and the velocity must satisfy
dh/dt ≥ −γh³. Every such condition is a half-plane, and the nearest point of their intersection is found exactly.

A robot that goes the way it faces needs time to turn onto that course, so its speed along its present heading is held
to the same half-planes. Turning needs no check, because the robot's radius is that of the circle it turns within.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_core.robot.legs import Legs
from rondo_core.robot.spec import Robot
from rondo_core.robot.unicycle import Unicycle
from rondo_policies.common.columns import columns, norm
from rondo_policies.common.constants import constant
from rondo_policies.config.settings import BarrierSettings

GAMMA = 400.0
"""In 1/(m⁴ s). Two Burgers head-on start to brake about 0.15 m short of r."""
GAIN = 2.5
"""Walls and obstacles, which stand still, may be approached at this many times the room that is left, in 1/s."""
RETREAT = 0.04
"""The fastest that a robot is made to back out of the margin, in m/s."""
SLIP = 0.002
"""A speed of approach, in m/s, that is always allowed, or sliding along an edge would need a perfect heading."""
UNBOUNDED = 1e3
WALKING_GAIN = 1.2
"""As `GAIN`, for teammates on legs, which take a few steps to stop."""


def safe_twist(velocity: Tensor, readings: Readings, robot: Robot, settings: BarrierSettings, larger: float) -> Tensor:
    """Steer along `velocity` `[robot, 2]`, in the robot's frame, as far as that is safe.

    A teammate's radius is at most `larger` more than its own.
    """
    normal, bound = half_planes(readings, robot.radius + settings.margin, larger)
    drive = robot.mover
    twist = drive.steer(project(velocity.T.contiguous(), normal, bound).T)
    if not isinstance(drive, Unicycle):
        return twist
    # The share of its speed that each half-plane allows.
    shares = (bound.clamp(min=0) + SLIP) / (normal[0] * twist[:, 0].contiguous()).clamp(min=1e-6)
    return drive.braked(twist, shares.amin(0).clamp(max=1)[:, None])


def safe_pace(pace: Tensor, readings: Readings, legs: Legs, radius: float) -> Tensor:
    """The nearest to `pace` `[robot, 3]` that keeps a robot on legs off its teammates. Its turn stays."""
    top = constant(legs.top_twist[:2], pace)
    mates = columns(pad(readings["teammates"], (0, 0, 0, 1)))  # An absent one more, as `project` needs a half-plane.
    to_mate = norm(mates[:2])[0].clamp(min=1e-4)
    bound = torch.where(mates[4] > 0.5, WALKING_GAIN * (to_mate - 2 * radius), UNBOUNDED)
    # In units of the pace, so that it asks little of a slow side step.
    normal = mates[:2] / to_mate * top[:, None, None]
    scale = norm(normal)[0].clamp(min=1e-4)
    ahead = project(pace[:, :2].T.contiguous(), normal / scale, (bound / scale).clamp(-0.5, UNBOUNDED))
    return torch.cat([ahead.T, pace[:, 2:]], -1)


def half_planes(readings: Readings, radius: float, larger: float = 0) -> tuple[Tensor, Tensor]:
    """Unit normals `[2, half-plane, robot]` and bounds `[half-plane, robot]`: safe is normal · velocity ≤ bound."""
    mates, walls = columns(readings["teammates"]), columns(readings["walls"])
    to_mate = norm(mates[:2])[0].clamp(min=1e-4)
    h = to_mate * to_mate - (2 * radius + larger) ** 2
    # A teammate runs the same barrier, so each takes half of the duty. The cubic is flat around zero, and would
    # leave a robot that noise has carried inside where it is.
    mate_bound = torch.where(h > 0, GAMMA / 4 * h**3, GAIN / 2 * h) / to_mate
    edges, to_edges = [walls[:2]], walls[2]
    if "obstacles" in readings:
        obstacles = columns(readings["obstacles"])
        to_obstacle = norm(obstacles[:2])[0].clamp(min=1e-4)
        edges.insert(0, obstacles[:2] / to_obstacle)
        to_edges = torch.cat([torch.where(obstacles[3] > 0.5, to_obstacle - obstacles[2], UNBOUNDED), to_edges])
    bound = torch.cat([torch.where(mates[4] > 0.5, mate_bound, UNBOUNDED), GAIN * (to_edges - radius)])
    return torch.cat([mates[:2] / to_mate, *edges], 1), bound.clamp(-RETREAT, UNBOUNDED)


def project(point: Tensor, normal: Tensor, bound: Tensor) -> Tensor:
    """The nearest point to `point` `[2, robot]` within all the half-planes; or zero if there is none.

    If `point` is outside, the answer lies on one of the lines. So take each line's best point within the
    stretch that the other half-planes leave it, and keep the nearest.
    """
    x, y = normal.unbind()
    excess = torch.addcmul(x * point[0], y, point[1]) - bound
    foot, tangent = point[:, None] - excess * normal, torch.stack([-y, x])

    def along_normals(vectors: Tensor, start: Tensor) -> Tensor:
        return torch.addcmul(start, x[:, None], vectors[0]).addcmul_(y[:, None], vectors[1])

    # Line i is foot + t · tangent, and half-plane j asks that slope[j, i] · t ≤ room[j, i].
    # The small terms settle parallel lines, and a line asks nothing of itself.
    slack = 1e-6 + torch.eye(bound.shape[0], device=bound.device)[..., None]
    slope, room = along_normals(tangent, constant(1e-6, x)), along_normals(-foot, bound[:, None] + slack)
    limit, open_end = room.div_(slope), slope.sign_().mul_(-UNBOUNDED)
    low, high = torch.minimum(limit, open_end).amax(0), torch.maximum(limit, open_end).amin(0)
    t = torch.minimum(low.clamp(min=0), high)
    least, best = torch.where((low <= high) & (excess > 0), excess * excess + t * t, 1e6).min(0, keepdim=True)
    nearest = torch.where(least < 1e6, (foot + t * tangent).gather(1, best.expand(2, 1, -1))[:, 0], 0.0)
    return torch.where(excess.amax(0) > 0, nearest, point)
