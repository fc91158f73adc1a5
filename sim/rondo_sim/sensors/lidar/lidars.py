"""The lidars of all robots, as they spin."""

import math
from dataclasses import dataclass

import numpy as np
import psutil
import torch
import warp as wp
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.errors import RondoError
from rondo_core.lidar import Lidar
from rondo_sim.common.kernels import Kernel
from rondo_sim.sensors.lidar import kernels
from rondo_sim.sensors.lidar.outlines import Outlines, outlines
from rondo_sim.world.builder import compose
from rondo_sim.world.embodiments.embodiment import LIFT
from rondo_sim.world.world import World

BEAM_NANOSECONDS, BEAM_BYTES = 15, 32


@dataclass(frozen=True)
class Revolution:
    """One lidar's last whole one. Its beams are in the order taken, which is clockwise."""

    lidar: Lidar
    ranges: np.ndarray
    """0 where there was no return."""
    first_angle: float
    """In the lidar's own frame."""
    tick: float
    """Seconds from one beam to the next."""
    age: float
    """Seconds since it ended."""
    number: int


class SimulatedLidars:
    """Each beam is taken from where the robot is at that moment, so a turning robot's scan is bent, as a real one is.

    Poses are `[world, body, 4]`: x, y and the heading as a unit vector.
    """

    def __init__(self, world: World) -> None:
        self._world, device = world, world.device
        self._lidars = lidars = world.scenario.lidars
        heights = sorted({lidar.position[2] for lidar in lidars if lidar})
        self._units = wp.array([_unit(lidar, heights) for lidar in lidars], kernels.Unit, device=str(device))
        cut = outlines(world.simulation.scene, world.scenario, heights)
        self._kinds = torch.tensor(np.column_stack([cut.level, cut.body, cut.round]), dtype=torch.int32, device=device)
        self._places = _places_by_world(world, cut, heights)
        models = [lidar.model for lidar in lidars if lidar]
        shape, beams = world.alive.shape, max(math.ceil(each.beams / (1 - each.wander)) for each in models)
        if (size := BEAM_BYTES * beams * shape.numel()) > psutil.virtual_memory().total / 2:
            raise RondoError(
                f"the scans of {shape.numel():,} lidars would take {size / 1e9:,.1f} GB, over half of this machine's "
                "memory; lower training.worlds, or the lidar's beams"
            )
        errors = torch.tensor([lidar.model.scale_error if lidar else 0.0 for lidar in lidars], device=device)
        self._scales = 1 + errors * (2 * torch.rand(shape, generator=world.generator, device=device) - 1)
        self._revolutions = torch.zeros(*shape, 2, 4, device=device)
        self._laps = torch.zeros(shape, dtype=torch.int32, device=device)
        self._ranges = torch.zeros(*shape, 2, beams, device=device)
        self._returns = torch.zeros(*shape, 2, beams, 2, device=device)
        self._poses = self._true_poses()
        self._sweep, self._gather = (
            Kernel(kernel, shape.numel(), device, BEAM_NANOSECONDS * beams)
            for kernel in (kernels.sweep, kernels.nearest_by_sector)
        )

    def update(self, placed: Tensor, believed: Tensor | None = None) -> None:
        """Once a control step. The mask `placed` `[world, body or 1]` is of bodies just put in place.

        `believed` `[world, robot, 2, 4]` is each robot's pose by its odometry, before and after. `scan` needs it.
        """
        world, after = self._world, self._true_poses()
        (worlds, robots), bodies = world.alive.shape, world.state.position.shape[1]
        placed = pad(placed.expand(worlds, bodies), (0, after.shape[1] - bodies), value=True)
        before, self._poses = torch.where(placed[..., None], after, self._poses), after
        if believed is None:
            believed = torch.stack([before, after], 2)
        present = world.simulation.poses()[..., 2] < LIFT / 2
        seeds = torch.randint(2**31, (worlds, robots), generator=world.generator, device=world.device).int()
        scene = self._units, self._kinds, self._places, world.simulation.walls, before, after, present, believed, placed
        self._sweep(*scene, self._scales, seeds, world.period, *self._pages)

    def scan(self, believed: Tensor, sectors: int) -> Tensor:
        """The reading of that name, from each robot's present pose by its odometry."""
        scan = believed.new_zeros(*self._laps.shape, sectors, 3)
        room = (
            believed.new_empty(*self._laps.shape, size, dtype=torch.long) for size in (self._ranges.shape[-1], sectors)
        )
        self._gather(believed, *self._pages, *room, scan)
        return scan

    def revolution(self, robot: int) -> Revolution | None:
        """In the first world, if that robot has a lidar."""
        if not (lidar := self._lidars[robot]):
            return None
        number = int(self._laps[0, robot])
        page, (_, pace, _, taken) = (number + 1) % 2, self._revolutions[0, robot, number % 2].tolist()
        beams, tick, first_angle, _ = self._revolutions[0, robot, page].tolist()
        ranges = self._ranges[0, robot, page, : int(beams)].cpu().numpy().copy()
        return Revolution(lidar, ranges, first_angle, tick, taken * pace, number)

    @property
    def _pages(self) -> tuple[Tensor, ...]:
        return self._revolutions, self._laps, self._ranges, self._returns

    def _true_poses(self) -> Tensor:
        """Of the bodies, the obstacles and the world."""
        state = self._world.state
        places = pad(torch.cat([state.position, state.obstacles], 1), (0, 1))
        headings = pad(state.heading, (0, state.obstacles.shape[1] + 1), value=1)
        return torch.stack([places.real, places.imag, headings.real, headings.imag], -1)


def _unit(lidar: Lidar | None, heights: list[float]) -> kernels.Unit:
    unit = kernels.Unit()
    if lidar:
        model, (x, y, height) = lidar.model, lidar.position
        unit.beams, unit.timed, unit.level = model.beams, int(model.timed), heights.index(height)
        unit.rate, unit.wander, unit.dropout = model.rate, model.wander, model.dropout
        unit.mount, unit.yaw = wp.vec2(x, y), lidar.yaw
        unit.limits, unit.noise = wp.vec2(model.range_min, model.range_max), wp.vec2(model.noise, model.relative_noise)
    return unit


def _places_by_world(world: World, cut: Outlines, heights: list[float]) -> Tensor:
    """`[world, outline, 4]`. Arenas and balls differ in size."""
    simulation, scene = world.simulation, world.simulation.scene
    table = cut.places[None]
    if simulation.arenas.varied:
        table = simulation.arenas.each(lambda config: outlines(compose(config), config, heights).places)
    places = world.size.new_tensor(table).expand(world.worlds, -1, -1).clone()
    for ball in scene.balls:
        geom = scene.model.geom(ball)
        radius = float(geom.size[0]) * simulation.geom_scales[:, geom.id]
        for row in np.flatnonzero(cut.body == scene.bodies.index(ball)):
            height = heights[cut.level[row]]
            places[:, row, 2] = (height * (2 * radius - height)).clamp(min=0).sqrt()
    return places
