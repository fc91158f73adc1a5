"""What each camera's frame holds, worked out from the poses at its moment. Nothing is drawn."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from rondo_core.lens import FROM_OPTICAL
from rondo_sim.common.quaternions import product, rotate, unrotate
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.camera.rig import CameraRig

GRID = 16, 12
"""A thing is in view if it is near one of so many rays across the picture, and down it."""


class Sightings(NamedTuple):
    """Of each of `kinds`, the nearest member in view; and the camera's place. Each is `[camera, ...]`."""

    seen: Tensor
    """`[camera, kind]`"""
    point: Tensor
    """`[camera, kind, 3]`: its centre, in the camera's frame, with x forward and z up."""
    pixels: Tensor
    """`[camera, kind]`: how wide it appears."""
    centre: Tensor
    """The arena's, in the level frame that faces where the camera looks."""
    forwards: Tensor
    """The unit vector, in that frame, along which the team plays: +x for blue."""
    horizon: Tensor
    """How far the top of the picture is above the horizon, in radians."""


class Bodies(NamedTuple):
    """Every robot, object, obstacle and goal, in that order, and the camera's place. See `Sightings`."""

    shown: Tensor
    """`[camera, kind, body]`: whether it is of that kind, and in view."""
    point: Tensor
    pixels: Tensor
    centre: Tensor
    forwards: Tensor
    horizon: Tensor


def kinds(config: WorldConfig) -> list[str]:
    area = config.area
    fixed = ["obstacles"] * bool(config.arena.obstacles) + ["goals"] * bool(area.goal_ends)
    return ["teammates", "opponents", *fixed, *(each.name for each in area.movables)]


class Detector:
    def __init__(self, rig: CameraRig, team: int) -> None:
        simulation, self._rig = rig.scenery.simulation, rig
        config, new = simulation.scenario, rig.scenery.history.new_tensor
        area, ends = config.area, [config.area.goal_ends or 0.0, -(config.area.goal_ends or 0.0)]
        sides = ["teammates" if side == team else "opponents" for side in (0, 1) for _ in range(config.teams[side])]
        names = [*sides, *(each.name for each in area.movables), *["obstacles"] * config.arena.obstacles]
        radii = [robot.radius for robot in config.everyone] + [each.reach for each in area.movables]
        self._radii = new(radii + [config.arena.obstacle_radius] * config.arena.obstacles + [0, 0])
        self._goals = new([[end, 0, 0] for end in ends])
        self._members = new([[name == kind for name in (*names, "goals", "goals")] for kind in kinds(config)]) > 0
        self._viewers = torch.arange(rig.members.start, rig.members.stop, device=simulation.device)
        self._others = self._viewers[:, None] != torch.arange(len(self._radii), device=simulation.device)
        rays = rig.lens.resized(*GRID).rays() @ FROM_OPTICAL.T
        self._rays, self._top = new(rays.reshape(-1, 3).T), new(rays[0, GRID[0] // 2])
        self._gap = 0.7 * float(np.linalg.norm(np.diff(rays, axis=1), axis=-1).max())
        self._forwards, self._left = new([1 - 2 * team, 0]), new([0, 1, 0])

    def __call__(self) -> Sightings:
        """For the team's robots, world by world."""
        shown, points, pixels, *place = self.bodies()
        least, nearest = torch.where(shown, points.norm(dim=-1)[:, None], torch.inf).min(-1)
        point = points.take_along_dim(nearest[..., None], 1)
        return Sightings(least.isfinite(), point, pixels.gather(1, nearest), *place)

    def bodies(self) -> Bodies:
        poses, mount = self._rig.moment(slice(None))
        own = poses.take_along_dim(self._viewers[None, :, None, None], 2)[:, :, 0]
        body = normalize(own[..., 3:], dim=-1)
        origin, turn = own[..., :3] + rotate(body, mount[..., :3]), product(body, mount[..., 3:])
        places = torch.cat([poses[:, :, :-1, :3], self._goals.expand(*own.shape[:2], -1, -1)], 2)
        # A robot on wheels has its origin on the floor.
        places = torch.maximum(places, pad(self._radii[:, None] / 2, (2, 0), value=-torch.inf))
        points = unrotate(turn[:, :, None], places - origin[:, :, None])
        ranges = points.norm(dim=-1).clamp(min=1e-3)
        rays, sizes = points / ranges[..., None], (self._radii / ranges).atan() * self._others

        in_view = (rays @ self._rays).amax(-1) > (self._gap + sizes / 2).cos()
        covered = (sizes[..., None, :] - sizes[..., None] / 2).clamp(min=0)
        hidden = (rays @ rays.mT > covered.cos() + 1e-6) & (ranges[..., None, :] < ranges[..., None])
        shown = (in_view & ~hidden.any(-1) & self._others)[:, :, None] & self._members

        left = normalize(rotate(turn, self._left.expand_as(origin))[..., :2], dim=-1)
        level = torch.stack([torch.stack([left[..., 1], -left[..., 0]], -1), left], -2)
        bodies = (
            shown,
            points,
            torch.where(self._radii > 0, 2 * sizes * self._rig.lens.fx, torch.inf),
            -(level * origin[..., None, :2]).sum(-1),
            level @ self._forwards,
            rotate(turn, self._top.expand_as(origin))[..., 2].clamp(-1, 1).asin(),
        )
        return Bodies(*(values.flatten(0, 1) for values in bodies))
