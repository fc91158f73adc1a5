"""The collision barrier of a robot that has only its lidar: it is braked before whatever that sees.

Another robot may show it no more than a lidar of its own, so what is narrow gets a wider berth. Tensors are
`[robot, sector]`, and no step has a threshold, so that torch and ONNX Runtime cannot round to different sides of one.
"""

import math

import torch
from torch import Tensor

from rondo_core.guard import CollisionSettings
from rondo_core.robot.spec import Robot
from rondo_core.robot.unicycle import Unicycle

NARROW = 0.12
"""An outline that is shorter than this, in metres, may be another robot's lidar."""
LINK, LINK_GROWTH = 0.03, 0.15
"""Returns in adjoining sectors are of one outline if they are within so many metres, plus that share of their range."""
BLUR = 0.02
WIDEST = math.radians(40)
"""An outline is followed at least this far to either side."""
LIDAR_RADIUS = 0.035
"""A robot's centre is behind its lidar's face by at least this, less the lidar's own distance from it."""


def narrowness(x: Tensor, y: Tensor, distance: Tensor, present: Tensor) -> Tensor:
    """From 0 to 1, for each return."""
    steps = ((x.roll(-1, 1) - x).square() + (y.roll(-1, 1) - y).square()).sqrt()
    links = ((LINK + LINK_GROWTH * distance - steps) / BLUR + 0.5).clamp(0, 1) * present * present.roll(-1, 1)
    extent = 0 * distance
    for way, joined, length in ((-1, links, links * steps), (1, links.roll(1, 1), (links * steps).roll(1, 1))):
        for doubling in range(max(0, math.ceil(math.log2(WIDEST / math.tau * x.shape[1])))):
            shift = way * 2**doubling
            length, joined = torch.addcmul(length, joined, length.roll(shift, 1)), joined * joined.roll(shift, 1)
        extent = extent + length
    return ((NARROW - extent) / BLUR + 0.5).clamp(0, 1) * present


def closing_speeds(distance: Tensor, present: Tensor, narrow: Tensor | float, robot: Robot, margin: float) -> Tensor:
    """The fastest that each return may be approached. It is never more than the collision monitor's default allows."""
    monitor, mount = CollisionSettings(), math.hypot(*robot.lidar.position[:2]) if robot.lidar else 0.0
    wide = robot.radius + monitor.margin
    clearance = wide + narrow * max(2 * robot.radius + max(mount - LIDAR_RADIUS, 0.0) + margin - wide, 0.0)
    most = 2 * robot.drive.max_speed
    return torch.where(present > 0, ((distance - clearance) / monitor.seconds).clamp(0.0, most), most)


def speed_share(velocity: Tensor, scan: Tensor, allowed: Tensor) -> Tensor:
    """How much of a velocity `[robot, 2]` keeps to those speeds, `[robot, 1]`."""
    x, y = scan[..., 0], scan[..., 1]
    closing = (x * velocity[:, :1] + y * velocity[:, 1:]) / (x * x + y * y).sqrt().clamp(min=1e-3)
    return ((allowed + 1e-4) / closing.clamp(min=1e-4)).amin(1, keepdim=True).clamp(max=1)


def braked(twist: Tensor, scan: Tensor, allowed: Tensor, robot: Robot) -> Tensor:
    drive = robot.mover
    if isinstance(drive, Unicycle):
        return drive.braked(twist, speed_share(torch.cat([twist[:, :1], 0 * twist[:, :1]], 1), scan, allowed))
    return twist * speed_share(twist, scan, allowed)
