"""The collision barrier: the least change to a twist that keeps a robot off teammates, walls and obstacles.

It follows the Robotarium's certificate. A point just ahead of the axle can move in any direction. For each
neighbour h = |Δp|² − r², and the point's velocity must satisfy dh/dt ≥ −γh³. Every such condition is a
half-plane in that velocity, and the nearest point of their intersection is found exactly.
"""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.settings import BarrierSettings
from rondo_sim.robot import Robot

LOOK_AHEAD = 0.04
"""From the axle to the point, in metres."""
GAMMA = 400.0
"""In 1/(m⁴ s). Two Burgers head-on start to brake about 0.15 m short of r."""
WALL_GAIN = 2.5
"""A wall may be approached at this many times the room that is left, in 1/s."""
RETREAT = 0.04
"""The fastest that a robot is made to back out of the margin, in m/s."""


def barrier(twist: Tensor, readings: Readings, robot: Robot, settings: BarrierSettings) -> Tensor:
    """`twist` is `[robot, 2]`, and readings have the same leading axis."""
    clearance = robot.radius + LOOK_AHEAD + settings.margin

    def discs(x: Tensor, y: Tensor, radius: Tensor | float, present: Tensor, share: float) -> list[Tensor]:
        x = x - LOOK_AHEAD
        distance = (x * x + y * y).sqrt().clamp(min=1e-4)
        h = distance * distance - (clearance + radius) ** 2
        # The cubic is flat around zero, and would leave a robot that noise has carried inside where it is.
        speed = torch.where(h > 0, share * GAMMA * h**3, WALL_GAIN * h) / (2 * distance)
        return [x / distance, y / distance, torch.where(present > 0, speed, 1e3)]

    mate_x, mate_y, _, _, mate_present = readings["teammates"].permute(2, 1, 0).contiguous()
    wall_x, wall_y, to_wall = readings["walls"].permute(2, 1, 0).contiguous()
    x, y, radius, present = readings["obstacles"].permute(2, 1, 0).contiguous()
    half_planes = zip(
        # A teammate runs the same barrier, so each takes half of the duty.
        discs(mate_x, mate_y, robot.radius + settings.margin, mate_present, share=0.5),
        discs(x, y, radius - settings.margin, present, share=8.0),
        [wall_x, wall_y, WALL_GAIN * (to_wall - wall_x * LOOK_AHEAD - clearance + settings.margin)],
        strict=True,
    )
    normal_x, normal_y, bound = (torch.cat(parts) for parts in half_planes)
    vx, vy = project(twist[:, 0], twist[:, 1] * LOOK_AHEAD, normal_x, normal_y, bound.clamp(-RETREAT, 1e3))
    return torch.stack([vx, vy / LOOK_AHEAD], -1)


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
